/* The CPU's instruction cache maps 4 KiB directly, and a miss costs about fifteen cycles. So the
 * linker lays the code that decides speed side by side: HOT_LEAF, HOT, HOT_MESSAGE. The first two
 * together fit the cache, and so do the last two. */
#pragma once

/* Such a function has its own copy of all that it calls, but for what is marked here itself. */
#define IN_SECTION(name) __attribute__((section(".text.hot." name), noinline, flatten))

#define HOT_LEAF IN_SECTION("leaf")       /* Runs for every leaf of a tree. */
#define HOT IN_SECTION("event")           /* For every event. */
#define HOT_MESSAGE IN_SECTION("message") /* For every plain message, or piece of one. */
#define COLD __attribute__((noinline))

/* The data cache is of the same kind, so the tables with a row for each lane lie side by side. */
#define HOT_DATA(order) __attribute__((section(".bss.hot." #order)))
