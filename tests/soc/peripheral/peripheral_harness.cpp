// Runs the SoC of test_peripheral.py until its program prints a zero byte.

#include <cstdio>

#include "Vtop.h"

int main() {
    Vtop top;
    for (unsigned time = 0; time < 40'000'000; time++) {
        top.reset = time < 40;
        top.clock_sys = time % 2;
        top.clock_slow = time % 5 < 2;
        top.eval();
        if (top.clock_sys && top.written) {
            if (!top.character)
                return 0;
            putchar(top.character);
        }
    }
    return 1;
}
