/* Waiting for the DMA. Batches, a context's jobs and a tree's are never in it together: a call that
 * hashes first waits for all batches, and returns only when its own jobs have ended. */
#pragma once

#include "attributes.h"
#include "hashsoc.h"
#include "scheduler/lane.h"

extern struct events {
    uint32_t started, finished; /* Counts of batches. They finish in order. */
    uint32_t lost;              /* `started` as it was at the latest failure. */
    uint32_t resets;
    bool unreported; /* A batch was lost, and the program has not been told. */
    const struct hash_engine *engines[MAX_GROUPS]; /* Of each unfinished batch, by its count. */
} events;

/* Makes the library's table of lanes say that none holds a state, and which are disabled. */
void events_clear_lanes(void);

/* Resets the hardware, and disables the engine if one is given. All unfinished batches count as
 * finished and lost, and every message that needs its lane loses it. Returns
 * HASH_ENGINE_FAILED. */
enum hash_status events_fail(const struct hash_engine *hung);

/* Looks for a fault, or a hang of the engine that is awaited, and after one calls `events_fail`.
 * Returns whether all is well. */
bool events_check(const struct hash_engine *awaited);

/* Takes the event of the next batch, if that has finished. */
static inline bool events_take(void) {
    struct dma_event event;
    if (!dma_next_event(&event))
        return false;
    events.finished++;
    return true;
}

/* Blocks until the DMA has an event, and drops it. Returns false if the hardware has failed. */
bool events_await_slowly(const struct hash_engine *awaited);

static inline bool events_have_reached(uint32_t count) {
    return (int32_t)(events.finished - count) >= 0;
}

static inline const struct hash_engine *events_oldest_engine(void) {
    return events.engines[events.finished % MAX_GROUPS];
}

/* Blocks until `finished` has reached `count`. */
void events_await_batches(uint32_t count);
