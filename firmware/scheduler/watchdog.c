#include "scheduler/watchdog.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/system.h"

/* Sentinel: real checksum multipliers are odd or zero. */
#define MARK 2

bool (*watchdog_while_waiting)(void);

static uint32_t checked_at;
static struct { uint32_t blocks, jobs; } last_check[ENGINE_COUNT];

/* Whether the lane has only been waiting for a result since the last check. Its 8-bit counts wrap
 * too soon to show that, so MARK is written into the slot that its next job would overwrite. */
static bool is_overdue(struct lane *lane) {
    if (lane->submitted != lane->read)
        return false;
    struct job *next = &lane->jobs[lane->submitted % DMA_QUEUE_DEPTH];
    bool marked = next->multiplier == MARK;
    next->multiplier = MARK;
    return marked;
}

static COLD const struct hang *check(void) {
    static struct hang hang;
    checked_at = system_ticks();
    for (uint32_t index = 0; index < ENGINE_COUNT; index++) {
        const struct hash_engine *engine = &engines[index];
        struct lane *lane = &lanes[engine->first_lane], *overdue = NULL, *at_work = NULL;
        uint32_t jobs = 0, busy = 0;
        for (const struct lane *end = lane + engine->lanes; lane < end; lane++) {
            jobs += lane->submitted | (uint32_t)lane->results_stored << 16;
            /* Batches start in order, so any but the oldest may be waiting for another engine. */
            bool singles = lane_expects_result(lane) || lane->submitted != lane->read;
            if (lane == lanes_oldest_group()) {
                busy += engine->lanes;
                /* A group that has become the oldest since the last check is not yet late. */
                jobs += (1 + lanes_groups_finished()) << 8;
            }
            if (!singles)
                continue;
            busy++;
            at_work = lane;
            if (is_overdue(lane))
                overdue = lane;
        }

        uint32_t blocks = engine_blocks(engine);
        uint32_t blocks_since = blocks - last_check[index].blocks;
        bool stalled = busy && !blocks_since && jobs == last_check[index].jobs;
        last_check[index].blocks = blocks;
        last_check[index].jobs = jobs;
        /* The engine takes other lanes' blocks, so this lane alone has hung. */
        bool overtaken = overdue && blocks_since > DMA_FIFO_WORDS;
        if (overtaken || stalled) {
            hang = (struct hang){engine,
                                 overtaken   ? overdue
                                 : busy == 1 ? at_work
                                             : NULL,
                                 !overdue};
            return &hang;
        }
    }
    return NULL;
}

const struct hang *watchdog_poll(void) {
    return system_ticks() - checked_at < WATCHDOG_CYCLES ? NULL : check();
}

static bool becomes_idle(const struct lane *lane) {
    uint32_t began = system_ticks();
    for (struct completion completion; !lane_is_idle(lane); lanes_next_completion(&completion)) {
        if (system_ticks() - began > WATCHDOG_CYCLES)
            return false;
        if (watchdog_while_waiting)
            watchdog_while_waiting();
    }
    return true;
}

RARE void watchdog_try_lanes(const struct hash_engine *engine) {
    struct lane *lane = &lanes[engine->first_lane];
    lanes_abort();
    for (const struct lane *end = lane + engine->lanes; lane < end; lane++)
        for (uint32_t i = 0; i < WIPING_MESSAGES && !lane_is_disabled(lane); i++) {
            lane_submit_zeros(lane, engine, engine->algorithms);
            if (!becomes_idle(lane)) {
                lane_disable(lane);
                lanes_abort();
            }
        }
}
