/* The CPU's instruction cache maps 4 KiB directly, and a miss costs about fifteen cycles. So the
 * linker lays the code that decides speed side by side, in the order below. Any three neighbours
 * together fit the cache. */
#pragma once

/* Inlines every callee that is not marked noinline. */
#define IN_SECTION(name) __attribute__((section(".text.hot." name), noinline, flatten))

#define HOT_LEAF IN_SECTION("leaf")       /* Runs for every leaf of a tree. */
#define HOT_PATTERN IN_SECTION("pattern") /* Feeds the self-test and the benchmark. */
#define HOT IN_SECTION("event")           /* For every event. */
#define HOT_MESSAGE IN_SECTION("message") /* For every plain message, or piece of one. */
#define HOT_FRAME IN_SECTION("frame")     /* For every frame of data from the host. */
/* For the parents of a tree. It comes last, so that it shares the cache with HOT_PATTERN and not
 * with HOT_LEAF. */
#define WARM_PARENTS __attribute__((section(".text.hot.parents"), noinline))
#define COLD __attribute__((noinline))
/* For faults and for the console: compiled for size. */
#define RARE __attribute__((noinline, cold))

/* The data cache is of the same kind, so the tables with a row for each lane lie side by side. */
#define HOT_DATA(order) __attribute__((section(".bss.hot." #order)))
