#include "program/events.h"

#include "drivers/system.h"
#include "hash_library.h"
#include "program/staging.h"
#include "scheduler/watchdog.h"

struct events events;

void events_clear_lanes(void) {
    for (const struct hash_engine *engine = engines; engine < engines + ENGINE_COUNT; engine++)
        for (uint32_t i = engine->first_lane; i < engine->first_lane + engine->lanes; i++) {
            bool broken = hash_has_failed(engine) || lane_is_disabled(&lanes[i]);
            hash_lane_table[i] = (struct hash_lane){0, broken ? HASH_BROKEN : HASH_FREE};
        }
    hash_new_serial();
    hash_forget_names();
}

RARE enum hash_status events_fail(const struct hash_engine *hung) {
    if (hung)
        health[hung->index].disabled = true;
    lanes_abort();
    buffer_clear(ZEROS, BUFFER_BYTES - ZEROS); /* This also mends any damaged byte there. */
    hash_wipe(&staging, sizeof staging);
    events.unreported |= events.finished != events.started;
    events.lost = events.finished = events.started;
    events.resets++;
    if (HASH_HAS_TREES)
        messages_drop();
    events_clear_lanes();
    return HASH_ENGINE_FAILED;
}

/* Work hangs if neither it nor any engine has moved between two checks. */
COLD bool events_check(const struct hash_engine *awaited) {
    static uint32_t checked_at, progress;
    bool hangs = false;
    if (system_ticks() - checked_at >= WATCHDOG_CYCLES) {
        uint32_t now = hash_latest_serial + events.started + events.finished + events.resets;
        for (uint32_t i = 0; i < ENGINE_COUNT; i++)
            now += engine_blocks(&engines[i]);
        hangs = now == progress;
        progress = now;
        checked_at = system_ticks();
    }
    bool has_fault = dma_has_fault();
    if (has_fault || hangs)
        events_fail(has_fault ? NULL : awaited);
    return !has_fault && !hangs;
}

COLD bool events_await_slowly(const struct hash_engine *awaited) {
    hash_new_serial(); /* `events_check` must see that this is new work. */
    for (struct dma_event event; !dma_next_event(&event);)
        if (!events_check(awaited))
            return false;
    return true;
}

HOT void events_await_batches(uint32_t count) {
    for (uint32_t polls = 0; !events_have_reached(count);)
        if (!events_take() && HASH_UNLIKELY(!(uint8_t)++polls))
            events_check(events_oldest_engine());
}

HOT uint64_t hash_cycles(void) {
    return system_cycles();
}
