// Sets the design's `inputs` from standard input, and answers with its `outputs`; see bench.py.
// Both are wider than 64 bits. A byte ahead of the inputs says which clocks then rise.

#include <cstdio>

#include "Vtop.h"

int main() {
    Vtop top;
    for (int rising; (rising = getchar()) != EOF;) {
        if (fread(&top.inputs, sizeof top.inputs, 1, stdin) != 1)
            return 1;
        top.sys_clk = top.dma_clk = top.engine_clk = 0;
        top.eval();
        fwrite(&top.outputs, sizeof top.outputs, 1, stdout);
        fflush(stdout);
        top.sys_clk = rising & 1, top.dma_clk = rising >> 1 & 1, top.engine_clk = rising >> 2 & 1;
        top.eval();
    }
}
