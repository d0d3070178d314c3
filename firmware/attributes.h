/* Hints to the compiler. Code runs from the ROM without a cache, so its order does not matter. */
#pragma once

#include "config.h"

/* For every message or event: inlines every callee that is not marked noinline. */
#ifdef FOR_SIZE
#define HOT __attribute__((noinline))
#else
#define HOT __attribute__((noinline, flatten))
#endif
/* Kept out of the HOT functions, so that they stay small. */
#define COLD __attribute__((noinline))
/* For faults and for the console: compiled for size. */
#define RARE __attribute__((noinline, cold))

/* HOT where the ROM has room, as flattening makes it several times larger. */
#if HAS_SMALL_ROM
#define WARM RARE
#else
#define WARM HOT
#endif

/* Keeps the address of an array's element in a register. GCC would compute it for each member. */
static inline void *in_register(void *element) {
    __asm__("" : "+r"(element));
    return element;
}

/* Words in one pass of the loops that copy replies. */
#define UNROLLED_WORDS (HAS_SMALL_ROM ? 2 : 16)

/* The data cache maps 4 KiB directly, so the tables with a row for each lane lie side by side. */
#define HOT_DATA(order) __attribute__((section(".bss.hot." #order)))
