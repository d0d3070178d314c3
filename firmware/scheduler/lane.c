#include "scheduler/lane.h"

#include <stddef.h>

#include "attributes.h"

HOT_DATA(1) struct lane lanes[LANE_COUNT];
struct lane no_lane;
uint8_t lanes_reserved[ENGINE_COUNT];
static struct lane *next_lanes[ENGINE_COUNT];
static uint32_t events_due;
static bool failed, any_disabled;

static struct group {
    struct lane *lane;
    struct job job;
} groups[MAX_GROUPS];
static uint8_t groups_queued, groups_finished;

/* Releases the job's input, and returns its checksum multiplier. */
static inline uint32_t retire(const struct job *job) {
    if (job->piece)
        job->piece->users--;
    return job->multiplier;
}

static inline uint32_t retire_descriptor(struct lane *lane) {
    return retire(&lane->jobs[lane->read++ % DMA_QUEUE_DEPTH]);
}

static inline uint32_t retire_group(void) {
    const struct group *group = &groups[groups_finished++ % MAX_GROUPS];
    group->lane->groups--;
    return retire(&group->job);
}

void lanes_abort(void) {
    dma_reset();
    events_due = failed = 0;
    while (DMA_HAS_BATCHES && groups_finished != groups_queued)
        retire_group();
    for (struct lane *lane = lanes; lane < lanes + LANE_COUNT; lane++) {
        lane->results_stored = lane->results_requested;
        lane->silent = lane->groups = 0;
        while (lane->read != lane->submitted)
            retire_descriptor(lane);
    }
}

void lanes_reset(void) {
    lanes_abort();
    for (const struct hash_engine *engine = engines; engine < engines + ENGINE_COUNT; engine++) {
        next_lanes[engine->index] = &lanes[engine->first_lane];
        for (uint8_t i = 0, number = engine->first_lane; i < engine->lanes; i++, number++)
            if (!lane_is_disabled(&lanes[number]))
                lanes[number] = (struct lane){
                    .number = number, .workspace = engine->workspace + i * engine->workspace_bytes};
    }
}

static inline void give(struct lane *lane, struct message *owner) {
    lane->owner = owner;
    if (HAS_PREPARED_LANES)
        lane->kept /= 2;
}

static COLD struct lane *acquire_all(struct lane *first, uint32_t count, struct message *owner) {
    for (uint32_t i = 0; i < count; i++)
        if (first[i].owner)
            return NULL;
    for (uint32_t i = 0; i < count; i++)
        give(&first[i], owner);
    return first;
}

struct lane *lanes_acquire(const struct hash_engine *engine, uint32_t count,
                           struct message *owner) {
    struct lane *first = &lanes[engine->first_lane], *end = first + engine->lanes;
    if (count > 1)
        return acquire_all(first, count, owner);
    struct lane *start = next_lanes[engine->index], *next = start;
    do {
        struct lane *lane = next++;
        next = next == end ? first : next;
        if (!lane->owner) {
            give(lane, owner);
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
    struct dma_descriptor copy = *descriptor;
    copy.checked |= job.multiplier != 0;
    dma_push(lane->number, &copy);
    lane->jobs[lane->submitted++ % DMA_QUEUE_DEPTH] = job;
    if (descriptor->last)
        lane->flags[lane->results_requested++ % DMA_QUEUE_DEPTH] = flag;
    lane->silent += descriptor->silent;
    events_due += !descriptor->silent + descriptor->last;
    if (job.piece)
        job.piece->users++;
}

struct dma_descriptor wiping_descriptor(const struct hash_engine *engine,
                                        const struct hash_algorithm *algorithm) {
    uint32_t bytes = (DMA_FIFO_WORDS + 2) * engine->port_bytes;
    uint32_t size = (bytes / algorithm->block_bytes + 1) * algorithm->block_bytes;
    return (struct dma_descriptor){
        .address = ZEROS,
        .ring = ZEROS_LOG2,
        .size = size,
        .bits = 8 * size,
        .mode = algorithm->mode,
        .first = true,
        .last = true,
        .load = engine->loads,
        .head = engine->loads ? algorithm->block_bytes : 0,
        .chain = ZEROS,
        .result = DISCARD,
        .checked = true, /* So that the checksum's FIFO is overwritten too. */
    };
}

COLD void lane_submit_zeros(struct lane *lane, const struct hash_engine *engine,
                            const struct hash_algorithm *algorithm) {
    const struct dma_descriptor zeros = wiping_descriptor(engine, algorithm);
    lane_submit(lane, &zeros, (struct job){0}, NULL);
}

bool lanes_have_room_for_group(uint32_t batches) {
    return (uint8_t)(groups_queued - groups_finished) < MAX_GROUPS && dma_batch_room() >= batches;
}

void lane_note_group(struct lane *lane, struct job job) {
    groups[groups_queued++ % MAX_GROUPS] = (struct group){lane, job};
    lane->groups++;
    events_due++;
    if (job.piece)
        job.piece->users++;
}

const struct lane *lanes_oldest_group(void) {
    bool any = DMA_HAS_BATCHES && groups_finished != groups_queued;
    return any ? groups[groups_finished % MAX_GROUPS].lane : NULL;
}

uint32_t lanes_groups_finished(void) {
    return groups_finished;
}

bool lanes_next_completion(struct completion *completion) {
    struct dma_event event;
    if (!dma_next_event(&event))
        return false;
    struct lane *lane = in_register(&lanes[event.lane]);
    *completion = (struct completion){.lane = lane, .result = event.kind == DMA_RESULT};

    if (event.kind == DMA_RESULT) {
        /* A lane that was disabled as hung may still give its result. */
        if (!lane_expects_result(lane))
            return false;
        bool *flag = lane->flags[lane->results_stored++ % DMA_QUEUE_DEPTH];
        if (flag)
            *flag = true;
        /* Silent descriptors are the lane's newest, and their jobs are empty. */
        if (DMA_HAS_BATCHES &&
            lane->silent > (uint8_t)(lane->results_requested - lane->results_stored)) {
            lane->silent--;
            lane->submitted--;
        }
    } else if (DMA_HAS_BATCHES && event.kind == DMA_BATCH) {
        completion->checksum = retire_group() * event.checksum;
    } else {
        uint32_t multiplier = retire_descriptor(lane);
        completion->length = multiplier ? event.length : 0;
        completion->checksum = multiplier * event.checksum;
    }
    events_due--;
    return true;
}

bool lanes_busy(void) {
    return events_due;
}

RARE void lane_fail(struct lane *lane) {
    lane->groups++;
    events_due++;
    failed = true;
}

bool lanes_have_fault(void) {
    return dma_has_fault() || (DMA_HAS_BATCHES && failed);
}

COLD void lane_disable(struct lane *lane) {
    events_due -= (uint8_t)(lane->results_requested - lane->results_stored);
    lane->results_stored = lane->results_requested;
    lane->owner = DISABLED_OWNER;
    any_disabled = true;
}

COLD uint32_t lanes_working(const struct hash_engine *engine) {
    if (!HAS_SMALL_ROM && !any_disabled)
        return engine->lanes;
    uint32_t count = 0;
    for (uint32_t i = 0; i < engine->lanes; i++)
        count += !lane_is_disabled(&lanes[engine->first_lane + i]);
    return count;
}

COLD uint32_t engine_blocks(const struct hash_engine *engine) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < engine->ports; i++)
        sum += dma_blocks(engine->first_port + i);
    return sum;
}
