/* The CPU's instruction cache maps 4 KiB directly. What runs for every piece of every message is
 * marked, so that the linker keeps it together and it does not evict itself; its rarer branches are
 * kept out of it. */
#pragma once

#define HOT __attribute__((hot, noinline))
#define COLD __attribute__((noinline))
