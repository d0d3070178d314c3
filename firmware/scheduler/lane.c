#include "scheduler/lane.h"

#include <stddef.h>

#include "hot.h"

HOT_DATA(1) struct lane lanes[LANE_COUNT];
struct lane no_lane;
static struct lane *next_lanes[ENGINE_COUNT];
static uint32_t events_due;

/* Returns its multiplier. */
static inline uint32_t end_job(struct lane *lane) {
    struct job *job = &lane->jobs[lane->read++ % DMA_QUEUE_DEPTH];
    if (job->piece)
        job->piece->users--;
    return job->multiplier;
}

void lanes_abort(void) {
    dma_reset();
    events_due = 0;
    for (struct lane *lane = lanes; lane < lanes + LANE_COUNT; lane++) {
        lane->results_stored = lane->results_requested;
        while (lane->read != lane->submitted)
            end_job(lane);
    }
}

void lanes_reset(void) {
    lanes_abort();
    for (const struct engine *engine = engines; engine < engines + ENGINE_COUNT; engine++) {
        next_lanes[engine->index] = &lanes[engine->first_lane];
        for (uint8_t i = 0, number = engine->first_lane; i < engine->lanes; i++, number++)
            if (!lane_is_disabled(&lanes[number]))
                lanes[number] = (struct lane){
                    .number = number, .workspace = engine->workspace + i * engine->workspace_bytes};
    }
}

static COLD struct lane *acquire_all(struct lane *first, uint32_t count, struct message *owner) {
    for (uint32_t i = 0; i < count; i++)
        if (first[i].owner)
            return NULL;
    for (uint32_t i = 0; i < count; i++)
        first[i].owner = owner;
    return first;
}

struct lane *lanes_acquire(const struct engine *engine, uint32_t count, struct message *owner) {
    struct lane *first = &lanes[engine->first_lane], *end = first + engine->lanes;
    if (count > 1)
        return acquire_all(first, count, owner);
    struct lane *start = next_lanes[engine->index], *next = start;
    do {
        struct lane *lane = next++;
        next = next == end ? first : next;
        if (!lane->owner) {
            lane->owner = owner;
            next_lanes[engine->index] = next;
            return lane;
        }
    } while (next != start);
    return NULL;
}

/* Inlined, so that the descriptor goes to the registers without passing through memory. */
inline __attribute__((always_inline)) void lane_submit(struct lane *lane,
                                                       const struct dma_descriptor *descriptor,
                                                       struct job job, bool *flag) {
    dma_push(lane->number, descriptor);
    lane->jobs[lane->submitted++ % DMA_QUEUE_DEPTH] = job;
    if (descriptor->last)
        lane->flags[lane->results_requested++ % DMA_QUEUE_DEPTH] = flag;
    events_due += 1 + descriptor->last;
    if (job.piece)
        job.piece->users++;
}

/* A tree controller takes this as the sign to wipe itself. */
COLD void lane_submit_zeros(struct lane *lane, const struct engine *engine,
                            const struct algorithm *algorithm) {
    uint32_t bytes = (DMA_FIFO_WORDS + 1) * engine->port_bytes;
    uint32_t size = (bytes / algorithm->block_bytes + 1) * algorithm->block_bytes;
    struct dma_descriptor zeros = {
        .address = ZEROS,
        .ring = ZEROS_LOG2,
        .size = size,
        .bits = 8 * size,
        .mode = algorithm->mode,
        .first = true,
        .last = true,
        .load = engine->loads,
        .chain = ZEROS,
        .result = DISCARD,
    };
    lane_submit(lane, &zeros, (struct job){0}, NULL);
}

bool lanes_next_completion(struct completion *completion) {
    struct dma_event event;
    if (!dma_next_event(&event))
        return false;
    struct lane *lane = &lanes[event.lane];
    *completion = (struct completion){.lane = lane, .result = event.result};

    if (event.result) {
        /* A broken engine may give a result that nobody asked for. */
        if (event.lane >= LANE_COUNT || !lane_expects_result(lane))
            return false;
        bool *flag = lane->flags[lane->results_stored++ % DMA_QUEUE_DEPTH];
        if (flag)
            *flag = true;
    } else {
        uint32_t multiplier = end_job(lane);
        completion->length = multiplier ? event.length : 0;
        completion->checksum = multiplier * event.checksum;
    }
    events_due--;
    return true;
}

bool lanes_busy(void) {
    return events_due;
}

COLD void lane_disable(struct lane *lane) {
    events_due -= (uint8_t)(lane->results_requested - lane->results_stored);
    lane->results_stored = lane->results_requested;
    lane->owner = DISABLED_OWNER;
}

COLD uint32_t lanes_working(const struct engine *engine) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < engine->lanes; i++)
        count += !lane_is_disabled(&lanes[engine->first_lane + i]);
    return count;
}
