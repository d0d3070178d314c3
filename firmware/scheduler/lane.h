/* Lanes, and the descriptors that they have in flight. */
#pragma once

#include "catalogue.h"
#include "drivers/dma.h"
#include "scheduler/piece.h"

/* Three results of any size overwrite all that the DMA's result queue held. */
#define WIPING_MESSAGES 3

struct message;

struct job {
    struct piece *piece; /* In use until the DMA has read it; or none. */
    uint32_t multiplier; /* Of its CRC in the message's checksum; 0 if it is no part of that. */
};

struct lane {
    struct message *owner;
    struct job jobs[DMA_QUEUE_DEPTH];
    bool *flags[DMA_QUEUE_DEPTH];
    uint32_t workspace; /* Its own bytes of the buffer. */
    uint8_t number;
    uint8_t submitted, read; /* Counts of jobs, which wrap. */
    uint8_t results_requested, results_stored;
};

/* What an event adds to the account of its lane's owner. */
struct completion {
    struct lane *lane;
    bool result;
    uint32_t length, checksum;
};

extern struct lane lanes[LANE_COUNT];

/* The owner of a disabled lane, so that no message is given it. */
#define DISABLED_OWNER ((struct message *)lanes)

/* For a message that has lost its lanes, and has only its refusal left to give. */
extern struct lane no_lane;

/* Drops every job, and frees every lane that is not disabled. */
void lanes_reset(void);

/* Drops every job, but leaves the lanes to their owners. */
void lanes_abort(void);

/* The engine's next lane in turn that has no owner or, if `count` says so, all its lanes; or none.
 */
struct lane *lanes_acquire(const struct engine *engine, uint32_t count, struct message *owner);

static inline bool lane_has_room(const struct lane *lane) {
    return (uint8_t)(lane->submitted - lane->read) < DMA_QUEUE_DEPTH &&
           (uint8_t)(lane->results_requested - lane->results_stored) < DMA_QUEUE_DEPTH;
}

static inline bool lane_expects_result(const struct lane *lane) {
    return lane->results_requested != lane->results_stored;
}

static inline bool lane_is_idle(const struct lane *lane) {
    return !lane_expects_result(lane) && lane->submitted == lane->read;
}

/* The lane must have room. `flag`, if there is one, is set when the result has been stored. */
void lane_submit(struct lane *lane, const struct dma_descriptor *descriptor, struct job job,
                 bool *flag);

/* Queues a message of zeros, long enough to overwrite the DMA's queues too. */
void lane_submit_zeros(struct lane *lane, const struct engine *engine,
                       const struct algorithm *algorithm);

/* Books the DMA's next event, if there is one. */
bool lanes_next_completion(struct completion *completion);

bool lanes_busy(void);

/* For good. Forgets its jobs, so the DMA must have read them, or be reset before the next poll. */
void lane_disable(struct lane *lane);

static inline bool lane_is_disabled(const struct lane *lane) {
    return lane->owner == DISABLED_OWNER;
}

/* How many of the engine's are not disabled. */
uint32_t lanes_working(const struct engine *engine);
