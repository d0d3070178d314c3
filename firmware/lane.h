/* Lanes, and the descriptors that they have in flight. */
#pragma once

#include "catalogue.h"
#include "drivers/dma.h"
#include "piece.h"

struct message;

struct job {
    struct piece *piece; /* In use until the DMA has read it; or none. */
    uint32_t weight;     /* Of its CRC in the message's checksum; 0 if it is no part of that. */
};

struct lane {
    struct message *owner;
    struct job jobs[DMA_QUEUE_DEPTH];
    bool *flags[DMA_QUEUE_DEPTH];
    uint32_t workspace; /* Its own bytes of the buffer. */
    uint8_t number;
    uint8_t submitted, read; /* Counts of jobs, which wrap. */
    uint8_t results_asked, results_come;
};

/* What an event adds to the account of its lane's owner. */
struct receipt {
    struct lane *lane;
    bool result;
    uint32_t length, checksum;
};

/* Drops every job, and frees every lane. */
void lanes_reset(void);

/* Drops every job, but leaves the lanes to their owners. */
void lanes_abort(void);

/* The engine's next lane in turn that has no owner or, if `count` says so, all its lanes; or none.
 */
struct lane *lanes_acquire(const struct engine *engine, uint32_t count, struct message *owner);

static inline bool lane_has_room(const struct lane *lane) {
    return (uint8_t)(lane->submitted - lane->read) < DMA_QUEUE_DEPTH &&
           (uint8_t)(lane->results_asked - lane->results_come) < DMA_QUEUE_DEPTH;
}

static inline bool lane_expects_result(const struct lane *lane) {
    return lane->results_asked != lane->results_come;
}

static inline bool lane_is_idle(const struct lane *lane) {
    return !lane_expects_result(lane) && lane->submitted == lane->read;
}

/* The lane must have room. `flag`, if there is one, is set when the result has been stored. */
void lane_submit(struct lane *lane, const struct dma_descriptor *descriptor, struct job job,
                 bool *flag);

/* Books the DMA's next event, if there is one. */
bool lanes_next_receipt(struct receipt *receipt);

bool lanes_busy(void);

/* An engine that has work and has done nothing for a long time, or none. Call it often. */
const struct engine *lanes_find_hung(void);
