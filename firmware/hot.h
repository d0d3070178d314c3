/* The CPU's instruction cache maps 4 KiB directly. What runs for every piece of every message is
 * marked, so that the linker keeps it together and it does not evict itself; its rarer branches are
 * kept out of it. */
#pragma once

/* With its own copy of all that it calls, but for what is HOT or COLD itself. */
#define HOT __attribute__((hot, noinline, flatten))
#define COLD __attribute__((noinline))
