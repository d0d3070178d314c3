/* Finding the lane that hangs.
 *
 * An engine's lanes share one queue of words, so a lane that takes no more holds up the others, and
 * only a reset of the DMA and of every engine frees them. */
#pragma once

#include "scheduler/lane.h"

/* Far longer than any block and its finalisation, even on a clock a hundred times slower. */
#define WATCHDOG_CYCLES (1u << 20)

struct hang {
    const struct hash_engine *engine;
    struct lane *lane; /* None, if it could be any of several. */
    bool holds_dma;    /* Its jobs have not all been read. */
};

/* Work that has not moved for a long time, or none. Call it often, when no event waits. */
const struct hang *watchdog_poll(void);

/* Resets the hardware, then runs zeros through each of the engine's lanes by itself, and disables
 * those that give no result. Blocks. */
void watchdog_try_lanes(const struct hash_engine *engine);

/* If set, `watchdog_try_lanes` calls it while it waits, and ignores its result. */
extern bool (*watchdog_while_waiting)(void);
