// A self-checking test bench for ${engine}. It ends with PASS, or with FAIL and an error status.
// Run it in this folder, as it reads the two .hex files.
//
// There are four runs, each from reset:
//   0     known answers on every lane, with random stalls on both sides
//   1, 2  a message on every lane, the second time ${extra_blocks} blocks longer: cycles per block
//   3     one message of ${short_bytes} bytes: latency

`timescale 1ns / 1ps

module ${module}_tb;
    localparam LANES = ${lanes}, WORDS = ${words}, RESULTS = ${results}, RUNS = 4;
    localparam BYTES = ${result_bytes}, BITS = 8 * BYTES;  // Of a result word.
    localparam TIMEOUT = ${timeout};  // Cycles without a transfer.
    localparam WIPE = ${wipe};  // Cycles from a reset until the core is ready.

    reg clk = 0;
    always #5 clk = ~clk;

    reg [${word_bits}-1:0] stimulus [0:WORDS];
    reg [BITS+27:0] expected [0:RESULTS-1];
    integer place [0:LANES-1];  // Where the search for each lane's next `expected` word starts.
    integer due [0:RUNS-1];  // Result words to the end of each run.
    integer took [0:RUNS-1];
    integer lane;
    initial begin
        $$readmemh("${module}_stimulus.hex", stimulus);
        $$readmemh("${module}_results.hex", expected);
        for (lane = 0; lane < LANES; lane = lane + 1) place[lane] = 0;
        ${due}
    end

    reg rst = 1, sink_valid = 0, source_ready = 0;
    integer run = 0, sent = 0, received = 0, cycle = -WIPE, idle = 0;
    reg [15:0] noise = 1;
    wire [${word_bits}-1:0] word = stimulus[sent];
    wire sink_ready, source_valid, source_last;
    wire [BITS-1:0] source_data;
    wire [BYTES-1:0] source_keep;
    wire [${lane_bits}-1:0] source_lane;

    ${ties}
    ${module} core (
        ${connections}
    );

    task fail(input [8*40-1:0] cause);
        begin
            $$display("FAIL: %0s, in cycle %0d of run %0d", cause, cycle, run);
            $$fatal;
        end
    endtask

    // An entry of `expected` is: lane (8 bits), last (4), bytes (8), known bytes (8), data.
    reg [BITS+27:0] entry;
    reg [7:0] from;
    integer at;
    task check;
        begin
            from = 0;
            from[${lane_bits}-1:0] = source_lane;
            at = place[source_lane];
            while (at < due[run] && expected[at][BITS+20+:8] != from) at = at + 1;
            if (at < due[run]) entry = expected[at];
            else fail("a result that is not due");
            if (^source_data === 1'bx
                || ((source_data ^ entry[BITS-1:0]) & ~({BITS{1'b1}} << 8 * entry[BITS+:8])) !== 0
            ) begin
                $$display("result word %0d is %h, not %h", at, source_data, entry[BITS-1:0]);
                fail("a wrong digest");
            end
            if ({source_last, source_keep} !== {entry[BITS+16], ~({BYTES{1'b1}} << entry[BITS+8+:8])})
                fail("a result of the wrong length");
            place[source_lane] = at + 1;
        end
    endtask

    wire taken = sink_valid && sink_ready, given = source_valid && source_ready;
    wire [31:0] next = taken ? sent + 1 : sent;
    // The top digit of a word of `stimulus` is the number of its run.
    wire more = cycle >= 0 && stimulus[next][${word_bits}-1-:4] == run[3:0];

    always @(posedge clk) begin
        noise <= {noise[14:0], noise[15] ^ noise[13] ^ noise[12] ^ noise[10]};
        rst <= 0;
        if (run == RUNS) begin
            $$display("cycles_per_block %0.2f", (took[2] - took[1]) / ${extra_blocks}.0);
            $$display("latency_cycles %0d", took[3]);
            $$display("PASS: ${answers} known answers");
            $$finish;
        end else if (!rst) begin
            if (^{sink_ready, source_valid} === 1'bx) fail("an undefined handshake");
            if (idle == TIMEOUT) fail("no progress");
            if (given) check;
            if (!sink_valid || taken) sink_valid <= more && (run != 0 || noise[1:0] != 0);
            source_ready <= run != 0 || noise[8];
            sent <= next;
            received <= given ? received + 1 : received;
            idle <= taken || given ? 0 : idle + 1;
            cycle <= cycle + 1;
            if (received == due[run]) begin
                took[run] <= cycle - 1;  // No word is offered in cycle 0.
                {rst, source_ready} <= 2'b10;
                cycle <= -WIPE;
                run <= run + 1;
            end
        end
    end
endmodule
