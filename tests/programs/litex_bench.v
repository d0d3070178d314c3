// Runs the Verilog of examples/litex, and prints the first line that its serial port sends.
// The two ECP5 cells in it have stand-ins: the PLL passes its input clock on.
module bench;
    localparam CYCLES_PER_BIT = 48_000_000 / 115_200;
    reg clock = 0, running = 0;
    reg [7:0] character;
    wire tx;
    always #1 clock = !clock;
    lattice_ecp5_evn soc (.clk12(clock), .rst_n(running), .serial_rx(1'b1), .serial_tx(tx));

    initial #2_000_000 $fatal(1, "no whole line");
    initial begin
        repeat (20) @(negedge clock);
        running = 1;
        do begin
            @(negedge tx) repeat (CYCLES_PER_BIT / 2) @(posedge clock);
            repeat (8) begin
                repeat (CYCLES_PER_BIT) @(posedge clock);
                character = {tx, character[7:1]};
            end
            $write("%c", character);
        end while (character != "\n");
        $finish;
    end
endmodule

module EHXPLLL (input CLKI, RST, STDBY, output CLKOP, CLKOS, LOCK);
    parameter CLKI_DIV = 1, CLKFB_DIV = 1, FEEDBK_PATH = "";
    parameter CLKOP_ENABLE = "", CLKOP_DIV = 1, CLKOP_CPHASE = 0, CLKOP_FPHASE = 0;
    parameter CLKOS_ENABLE = "", CLKOS_DIV = 1, CLKOS_CPHASE = 0, CLKOS_FPHASE = 0;
    assign CLKOP = CLKI, LOCK = !RST;
endmodule

module FD1S3BX (input D, CK, PD, output reg Q);
    always @(posedge CK) Q <= D || PD;
endmodule
