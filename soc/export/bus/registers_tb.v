// A self-checking test bench for ${engine}. It ends with PASS, or with FAIL and an error status.
// Run it in this folder, as it reads its steps from the .hex file.

`timescale 1ns / 1ps

module ${module}_tb;
    localparam STEPS = ${steps}, ADDRESS_BITS = ${address_bits};
    localparam TIMEOUT = ${timeout};  // Cycles for one step.
    localparam WRITE = 0, READ = 1, AWAIT_IRQ = 2;

    reg clk = 0;
    always #5 clk = ~clk;

    reg [51:0] steps [0:STEPS-1];
    initial $$readmemh("${module}_stimulus.hex", steps);

    reg rst = 1;
    integer at = 0, idle = 0;
    wire [51:0] step = at < STEPS ? steps[at] : ~52'd0;
    wire [ADDRESS_BITS-1:0] address = step[32+:ADDRESS_BITS];
    wire [31:0] data = step[31:0];
    wire write = !rst && step[51:48] == WRITE, read = !rst && step[51:48] == READ;
    wire done, irq;
    wire [31:0] read_data;

${master}

    task fail(input [8*40-1:0] cause);
        begin
            $$display("FAIL: %0s, in step %0d", cause, at);
            $$fatal;
        end
    endtask

    always @(posedge clk) begin
        rst <= 0;
        if (at == STEPS) begin
            $$display("PASS: ${answers} known answers");
            $$finish;
        end else if (!rst) begin
            if (^{done, irq} === 1'bx) fail("an undefined handshake");
            if (idle == TIMEOUT) fail("no progress");
            if (done && read && read_data !== data) begin
                $$display("address %h reads %h, not %h", address, read_data, data);
                fail("a wrong value");
            end
            idle <= idle + 1;
            if (step[51:48] == AWAIT_IRQ ? irq == data[0] : done) begin
                at <= at + 1;
                idle <= 0;
            end
        end
    end
endmodule
