#include "lane.h"

#include <stddef.h>

#include "drivers/system.h"
#include "hot.h"

/* Far longer than any block and its finalisation, even on a clock a hundred times slower. */
#define PATIENCE_CYCLES (1u << 20)

static HOT_DATA(1) struct lane lanes[LANE_COUNT];
static struct lane *next_lanes[ENGINE_COUNT];
static uint32_t events_due;

static struct {
    uint32_t time;
    uint32_t tally[ENGINE_COUNT];
} last_check;

/* Returns its weight. */
static inline uint32_t end_job(struct lane *lane) {
    struct job *job = &lane->jobs[lane->read++ % DMA_QUEUE_DEPTH];
    if (job->piece)
        job->piece->users--;
    return job->weight;
}

void lanes_abort(void) {
    dma_reset();
    events_due = 0;
    for (struct lane *lane = lanes; lane < lanes + LANE_COUNT; lane++) {
        lane->results_come = lane->results_asked;
        while (lane->read != lane->submitted)
            end_job(lane);
    }
}

void lanes_reset(void) {
    lanes_abort();
    for (const struct engine *engine = engines; engine < engines + ENGINE_COUNT; engine++) {
        next_lanes[engine->index] = &lanes[engine->first_lane];
        for (uint8_t i = 0, number = engine->first_lane; i < engine->lanes; i++, number++)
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
        lane->flags[lane->results_asked++ % DMA_QUEUE_DEPTH] = flag;
    events_due += 1 + descriptor->last;
    if (job.piece)
        job.piece->users++;
}

bool lanes_next_receipt(struct receipt *receipt) {
    struct dma_event event;
    if (!dma_next_event(&event))
        return false;
    struct lane *lane = &lanes[event.lane];
    *receipt = (struct receipt){.lane = lane, .result = event.result};

    if (event.result) {
        /* A broken engine may give a result that nobody asked for. */
        if (event.lane >= LANE_COUNT || !lane_expects_result(lane))
            return false;
        bool *flag = lane->flags[lane->results_come++ % DMA_QUEUE_DEPTH];
        if (flag)
            *flag = true;
    } else {
        uint32_t weight = end_job(lane);
        receipt->length = weight ? event.length : 0;
        receipt->checksum = weight * event.checksum;
    }
    events_due--;
    return true;
}

bool lanes_busy(void) {
    return events_due;
}

/* Any block read, job begun or result stored changes an engine's tally. */
static COLD const struct engine *check_progress(void) {
    last_check.time = system_ticks();
    for (const struct engine *engine = engines; engine < engines + ENGINE_COUNT; engine++) {
        uint32_t tally = dma_counters(engine->index).blocks;
        bool busy = false;
        for (uint32_t i = 0; i < engine->lanes; i++) {
            const struct lane *lane = &lanes[engine->first_lane + i];
            tally += (uint32_t)lane->submitted << 16 | (uint32_t)lane->results_come << 24;
            busy |= !lane_is_idle(lane);
        }
        if (busy && tally == last_check.tally[engine->index])
            return engine;
        last_check.tally[engine->index] = tally;
    }
    return NULL;
}

const struct engine *lanes_find_hung(void) {
    return system_ticks() - last_check.time < PATIENCE_CYCLES ? NULL : check_progress();
}
