/* Lanes, and the DMA's unfinished work on each: single descriptors, and groups of batches. */
#pragma once

#include "catalogue.h"
#include "drivers/dma.h"
#include "scheduler/piece.h"

/* The most groups of batches that can be unfinished, on all engines together. */
#define MAX_GROUPS 4

/* Whether a lane keeps anything from one message for the next; see modes/prepared.h. */
#define HAS_PREPARED_LANES (HAS_CHAINED_CALLS && !HAS_SMALL_ROM && !FOR_PROGRAM)

struct message;

/* What the firmware keeps of a descriptor, or of a group of batches, until its completion. */
struct job {
    struct piece *piece; /* Its input, which stays in use until then; or NULL. */
    uint32_t multiplier; /* Of its CRC in the message's checksum; 0 to leave it out. */
};

struct lane {
    struct message *owner;
    struct job jobs[DMA_QUEUE_DEPTH];
    bool *flags[DMA_QUEUE_DEPTH]; /* To set as each requested result is stored. */
    uint32_t workspace;           /* The address of its own bytes of the buffer. */
    uint8_t number;
    uint8_t submitted, read; /* Counts of descriptors. These and the next two wrap. */
    uint8_t results_requested, results_stored;
    uint8_t silent; /* Descriptors that only their result will retire. */
    uint8_t groups; /* Unfinished groups of batches whose first lane this is. */
    uint8_t kept;   /* Halved for each new owner; see `lane_keep_workspace`. */
};

/* A DMA event, with what it adds to the length and the checksum of its lane's message. */
struct completion {
    struct lane *lane;
    bool result;
    uint32_t length, checksum;
};

extern struct lane lanes[LANE_COUNT];
/* For each engine, the lanes that open messages need, plus the disabled ones. */
extern uint8_t lanes_reserved[ENGINE_COUNT];

/* Sentinel: the owner of a disabled lane, so that no message is given it. */
#define DISABLED_OWNER ((struct message *)lanes)

/* Sentinel: the lane of a message that has lost its own, and has only its refusal left to send. */
extern struct lane no_lane;

/* Resets the DMA, drops every job, and frees every lane that is not disabled. */
void lanes_reset(void);

/* Resets the DMA and drops every job, but leaves the lanes to their owners. */
void lanes_abort(void);

/* Takes the engine's next free lane or, if `count` is more than 1, all its lanes. Returns the first
 * of them, or NULL if they are not free. */
struct lane *lanes_acquire(const struct hash_engine *engine, uint32_t count, struct message *owner);

/* For an owner that has ended well: tells the next one, and no later one, that the workspace is as
 * this one left it. */
static inline void lane_keep_workspace(struct lane *lane) {
    lane->kept = 2;
}

static inline bool lane_has_kept_workspace(const struct lane *lane) {
    return lane->kept;
}

/* This and `lane_is_idle` have one branch, as the CPU would wait for a load before each. */
static inline bool lane_has_room(const struct lane *lane) {
    _Static_assert(!(DMA_QUEUE_DEPTH & (DMA_QUEUE_DEPTH - 1)), "a power of two");
    uint8_t unread = lane->submitted - lane->read;
    uint8_t unstored = lane->results_requested - lane->results_stored;
    return (unread | unstored) < DMA_QUEUE_DEPTH;
}

static inline bool lane_expects_result(const struct lane *lane) {
    return lane->results_requested != lane->results_stored;
}

static inline bool lane_is_idle(const struct lane *lane) {
    return !((lane->results_requested ^ lane->results_stored) | (lane->submitted ^ lane->read) |
             (DMA_HAS_BATCHES ? lane->groups : 0));
}

/* The lane must have room. `flag`, if there is one, is set when the result has been stored. A
 * `silent` descriptor must be `last` and have an empty job. Until its result, only silent ones
 * may follow. */
void lane_submit(struct lane *lane, const struct dma_descriptor *descriptor, struct job job,
                 bool *flag);

/* A message of zeros, long enough to overwrite the DMA's FIFO too. A tree controller takes
 * it as the sign to wipe itself. */
struct dma_descriptor wiping_descriptor(const struct hash_engine *engine,
                                        const struct hash_algorithm *algorithm);

/* Queues that. */
void lane_submit_zeros(struct lane *lane, const struct hash_engine *engine,
                       const struct hash_algorithm *algorithm);

/* Whether a group of so many batches can be queued now. */
bool lanes_have_room_for_group(uint32_t batches);

/* Records the group of batches that has just been queued, with `lane` as its first lane. Groups
 * finish in the order in which they were queued. */
void lane_note_group(struct lane *lane, struct job job);

/* The first lane of the oldest unfinished group, or NULL. */
const struct lane *lanes_oldest_group(void);

/* How many groups have finished, modulo 256. */
uint32_t lanes_groups_finished(void);

/* Takes the DMA's next event, if there is one, and retires its job. */
bool lanes_next_completion(struct completion *completion);

bool lanes_busy(void);

/* Sets a fault. Until `lanes_abort` the lane is never idle, so its message gives no digest. */
void lane_fail(struct lane *lane);

/* That fault, or the DMA's. */
bool lanes_have_fault(void);

/* Disables it until the next reset. The DMA must have read its descriptors, or be reset before the
 * next poll. */
void lane_disable(struct lane *lane);

static inline bool lane_is_disabled(const struct lane *lane) {
    return lane->owner == DISABLED_OWNER;
}

/* How many of the engine's lanes are not disabled. */
uint32_t lanes_working(const struct hash_engine *engine);

/* `dma_blocks`, summed over the engine's ports. */
uint32_t engine_blocks(const struct hash_engine *engine);
