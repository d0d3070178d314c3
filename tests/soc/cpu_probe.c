/* Runs in place of the firmware, and prints what test_cpu.py checks: a name and a number a line. */

#include "config.h"
#include "drivers/registers.h"
#include "drivers/terminal.h"

extern char buffer_memory[], stack_top[];
static volatile uint32_t words[2048];

static void report(const char *name, uint32_t value) {
    while (*name)
        terminal_print(*name++);
    terminal_print(' ');
    for (int shift = 28; shift >= 0; shift -= 4)
        terminal_print("0123456789abcdef"[value >> shift & 15]);
    terminal_print('\n');
}

/* The cycles of `count` copies of `code`, in which %2 is `address`. The last of two runs counts. */
#define CYCLES(count, code, address)                                                               \
    ({                                                                                             \
        uint32_t start, end;                                                                       \
        __asm__ volatile("li t1, 2; 1: lw %0, 0(%3); .rept " #count ";" code "; .endr;"            \
                         "lw %1, 0(%3); addi t1, t1, -1; bnez t1, 1b"                              \
                         : "=&r"(start), "=&r"(end)                                                \
                         : "r"(address), "r"(&REGISTER_LOW(SYSTEM_CYCLES))                         \
                         : "t0", "t1", "memory");                                                  \
        end - start;                                                                               \
    })
#define COST(code, address) ((CYCLES(48, code, address) - CYCLES(16, code, address)) / 32)

/* `first` and `rival` would share a line of a 4 KiB cache, and `first` and `neighbour` would not.
 */
__asm__(".text; .balign 4096; first: jr t0; .balign 32; neighbour: jr t0;"
        ".balign 4096; rival: jr t0");

/* Runs `code`, in which %1 is `address`. Gives the cause of its trap, or 0. */
#define CAUSE(code, address)                                                                       \
    ({                                                                                             \
        uint32_t cause;                                                                            \
        __asm__ volatile(".option arch, +zicsr; la %0, 1f; csrw mtvec, %0;" code                   \
                         "; li %0, 0; j 2f; 1: csrr %0, mcause; 2:"                                \
                         : "=&r"(cause)                                                            \
                         : "r"(address)                                                            \
                         : "t0", "memory");                                                        \
        cause;                                                                                     \
    })

/* Jumps to `address`, and returns the cause of the trap. */
static uint32_t trap_at(uint32_t address) {
    uint32_t cause;
    __asm__ volatile(".option arch, +zicsr; la %0, 1f; csrw mtvec, %0; jr %1; 1: csrr %0, mcause"
                     : "=&r"(cause)
                     : "r"(address));
    return cause;
}

/* Each load misses the data cache straight after an odd or an even number of stores. */
static uint32_t wrong_words(void) {
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < 1024; i += 2) {
        words[i] = i;
        words[i + 1] = ~i;
        words[i + 1024] = 3 * i;
        wrong += words[i] != i;
        words[i + 1025] = 5 * i;
        words[i] = i;
        wrong += words[i + 1024] != 3 * i;
        wrong += words[i + 1] != ~i;
        wrong += words[i + 1025] != 5 * i;
    }
    return wrong;
}

int main(void) {
    report("sram_store", COST("sw zero, 0(%2)", words));
    report("sram_load", COST("lw t0, 0(%2)", words));
    report("csr_store", COST("sw zero, 0(%2)", CSR_SYSTEM_SHOW_ADDR));
    report("csr_load", COST("lw t0, 0(%2)", CSR_SYSTEM_SHOW_ADDR));
    report("buffer_store", COST("sw zero, 0(%2)", buffer_memory));
    report("buffer_load", COST("lw t0, 0(%2)", buffer_memory));
    report("near_calls", COST("jal t0, first; jal t0, neighbour", 0));
    report("far_calls", COST("jal t0, first; jal t0, rival", 0));
    report("wrong_words", wrong_words());
    report("load_null", CAUSE("lw t0, 0(%1)", 252));
    report("load_rom", CAUSE("lw t0, 0(%1)", 256));
    report("load_below_sram", CAUSE("lw t0, -4(%1)", 0x10000000));
    report("load_past_buffer", CAUSE("lw t0, 0(%1)", buffer_memory + BUFFER_BYTES));
    report("store_buffer_end", CAUSE("sw zero, -4(%1)", buffer_memory + BUFFER_BYTES));
    report("store_rom", CAUSE("sw zero, 0(%1)", 256));
    report("store_past_sram", CAUSE("sw zero, 0(%1)", stack_top));
    report("past_rom", trap_at(ROM_BYTES));
    report("in_sram", trap_at((uint32_t)words));
    terminal_print('\n');
    for (;;) {
    }
}
