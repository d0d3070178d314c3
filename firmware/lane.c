#include "lane.h"

#include <stddef.h>

#include "drivers/system.h"

/* Far longer than any block and its finalisation, even on a clock a hundred times slower. */
#define PATIENCE_CYCLES (1u << 20)

static struct lane lanes[LANE_COUNT];
static uint32_t jobs_in_flight;

static struct {
    uint32_t time;
    uint32_t blocks[ENGINE_COUNT];
    bool busy[ENGINE_COUNT];
} last_check;

void lanes_reset(void) {
    dma_reset();
    jobs_in_flight = 0;
    for (const struct engine *engine = engines; engine < engines + ENGINE_COUNT; engine++) {
        last_check.busy[engine->index] = false;
        for (uint8_t i = 0, number = engine->first_lane; i < engine->lanes; i++, number++)
            lanes[number] = (struct lane){
                .number = number, .workspace = engine->workspace + i * engine->workspace_bytes};
    }
}

struct lane *lane_acquire(const struct engine *engine, struct message *owner) {
    struct lane *lane = &lanes[engine->first_lane], *end = lane + engine->lanes;
    for (; lane < end; lane++)
        if (!lane->owner) {
            lane->owner = owner;
            return lane;
        }
    return NULL;
}

void lane_release(struct lane *lane) {
    lane->owner = NULL;
}

static struct job *job_at(struct lane *lane, uint32_t age) {
    return &lane->jobs[(lane->oldest + age) % DMA_QUEUE_DEPTH];
}

void lane_submit(struct lane *lane, const struct dma_descriptor *descriptor, struct piece *piece,
                 uint32_t weight) {
    dma_push(lane->number, descriptor);
    *job_at(lane, lane->job_count++) = (struct job){piece, weight, true, descriptor->last};
    jobs_in_flight++;
    if (piece)
        piece->users++;
}

bool lanes_next_receipt(struct receipt *receipt) {
    struct dma_event event;
    /* A broken engine may give a result that nobody asked for; its self-test deals with that. */
    if (!dma_next_event(&event) || event.lane >= LANE_COUNT || !lanes[event.lane].job_count)
        return false;
    struct lane *lane = &lanes[event.lane];
    *receipt = (struct receipt){.message = lane->owner};

    for (uint32_t age = 0; age < lane->job_count; age++) {
        struct job *job = job_at(lane, age);
        if (event.result && job->awaits_result) {
            job->awaits_result = false;
            break;
        }
        if (!event.result && job->unread) {
            job->unread = false;
            receipt->length = job->weight ? event.length : 0;
            receipt->checksum = job->weight * event.checksum;
            if (job->piece)
                job->piece->users--;
            break;
        }
    }
    while (lane->job_count && !job_at(lane, 0)->unread && !job_at(lane, 0)->awaits_result) {
        lane->oldest++;
        lane->job_count--;
        jobs_in_flight--;
    }
    return true;
}

bool lanes_busy(void) {
    return jobs_in_flight;
}

static bool has_jobs(const struct engine *engine) {
    for (uint32_t i = 0; i < engine->lanes; i++)
        if (lanes[engine->first_lane + i].job_count)
            return true;
    return false;
}

const struct engine *lanes_find_hung(void) {
    uint32_t now = system_ticks();
    if (now - last_check.time < PATIENCE_CYCLES)
        return NULL;
    last_check.time = now;

    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        uint32_t blocks = dma_counters(i).blocks;
        bool busy = has_jobs(&engines[i]);
        if (busy && last_check.busy[i] && blocks == last_check.blocks[i])
            return &engines[i];
        last_check.busy[i] = busy;
        last_check.blocks[i] = blocks;
    }
    return NULL;
}
