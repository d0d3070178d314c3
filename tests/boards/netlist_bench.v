// A ULX3S around the synthesised SoC, and the two cells that Yosys has no model of.
// The ports are those that soc/harness/ drives; only the last two reach the SoC as they are.
module bench (
    input clock_sys,  // Times the far end of the serial line.
    input clock_dma,  // Stands in for the PLL's oscillator.
    input reset, skip_millisecond,
    output idle,
    input rx_pin,
    output tx_pin
);
    assign idle = 0;
    netlist soc (.clk25(1'b0), .rst(reset), .serial_rx(rx_pin), .serial_tx(tx_pin));
endmodule

// Dividers behind an oscillator of 550 MHz, which locks only if the settings would give that.
module EHXPLLL (input CLKI, RST, STDBY, output reg CLKOP, CLKOS, LOCK, output CLKOS2);
    parameter CLKI_DIV = 1, CLKFB_DIV = 1, FEEDBK_PATH = "";
    parameter CLKOP_ENABLE = "", CLKOP_DIV = 1, CLKOP_CPHASE = 0, CLKOP_FPHASE = 0;
    parameter CLKOS_ENABLE = "", CLKOS_DIV = 1, CLKOS_CPHASE = 0, CLKOS_FPHASE = 0;
    parameter CLKOS2_ENABLE = "", CLKOS2_DIV = 1, CLKOS2_CPHASE = 0, CLKOS2_FPHASE = 0;
    localparam FEEDBACK_DIV = FEEDBK_PATH == "INT_OS2" ? CLKOS2_DIV
        : FEEDBK_PATH == "INT_OS" ? CLKOS_DIV : 0;
    localparam RIGHT = 25 * CLKFB_DIV * FEEDBACK_DIV == 550 * CLKI_DIV && 550 <= 400 * FEEDBACK_DIV;

    integer p = 0, s = 0, settling = 0;
    always @(posedge bench.clock_dma) begin
        p <= (p + 1) % CLKOP_DIV;
        s <= (s + 1) % CLKOS_DIV;
        CLKOP <= p < CLKOP_DIV / 2;
        CLKOS <= s < CLKOS_DIV / 2;
        settling <= RST ? 0 : settling + !LOCK;
        LOCK <= RIGHT && !RST && settling > 200;
    end
endmodule

// A DP16KD as Yosys uses it: unregistered, reading the old word, 9, 18 or 36 bits wide.
// It holds bytes of 9 bits. The low bits of a wide port's address are its byte enables, and a port
// of 36 bits takes the data pins of both: A then only writes, and B only reads.
module block_ram (
    input CLKA, CEA, WEA, RSTA, CLKB, CEB, WEB, RSTB,
    input [13:0] ADA, ADB,
    input [17:0] DIA, DIB,
    output [17:0] DOA, DOB
);
    parameter WIDTH_A = 18, WIDTH_B = 18;
    parameter [64*320-1:0] INIT = 0;
    localparam A = WIDTH_A / 9, B = WIDTH_B / 9;

    reg [8:0] bytes[0:2047];
    reg [64*320-1:0] contents = INIT;
    initial for (integer i = 0; i < 2048; i++) bytes[i] = contents[20*(i/2) + 9*(i%2) +: 9];

    reg [35:0] out_a = 0, out_b = 0;
    wire [35:0] in_a = {DIB, DIA};
    wire [10:0] at_a = ADA[13:3] & -A, at_b = ADB[13:3] & -B;
    assign {DOB, DOA} = WIDTH_B == 36 ? out_b : {out_b[17:0], out_a[17:0]};

    always @(posedge CLKA) if (CEA) for (integer i = 0; i < A; i++) begin
        out_a[9*i +: 9] <= bytes[at_a + i];
        if (WEA && (A == 1 || ADA[i])) bytes[at_a + i] <= in_a[9*i +: 9];
    end
    always @(posedge CLKB) if (CEB) for (integer i = 0; i < B; i++) begin
        out_b[9*i +: 9] <= bytes[at_b + i];
        if (WEB) $fatal(1, "this model does not write through port B");
    end
    always @(posedge CLKA) if (RSTA || RSTB || A == 0 || B == 0) $fatal(1, "not modelled");
endmodule
