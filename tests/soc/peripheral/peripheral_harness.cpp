// Runs the SoC of test_peripheral.py until its program prints a zero byte. Then writes every
// register and RAM to the file "remains".

#include <cstdio>
#include <fstream>

#include "Vtop.h"
#include "Vtop__Syms.h"

int main() {
    Vtop top;
    for (unsigned time = 0; time < 80'000'000; time++) {
        top.reset = time < 40;
        top.clock_sys = time % 2;
        top.clock_slow = time % 5 < 2;
        top.eval();
        if (top.clock_sys && top.written) {
            if (!top.character) {
                std::ofstream("remains").write(reinterpret_cast<char *>(top.rootp->vlSymsp),
                                               sizeof(Vtop__Syms));
                return 0;
            }
            putchar(top.character);
        }
    }
    return 1;
}
