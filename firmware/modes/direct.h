/* The short way for a single message that lies whole in the buffer: straight to a lane, with no
 * stages and no scheduler. It is for whole bytes of a `plain` algorithm, and gives one result,
 * on a SoC with DMA_HAS_BATCHES. The caller owns the lanes, and takes their completions itself: one
 * for each message.
 *
 * The padding goes into the lane's workspace. A message of the same length as the lane's last one
 * reuses it, and is one descriptor. Otherwise the engine starts on the whole blocks first, so that
 * the padding is written while it works. */
#pragma once

#include "scheduler/lane.h"

/* What the messages have in common. */
struct direct {
    const struct algorithm *algorithm;
    uint32_t head; /* Bytes of zeros ahead of each message: an empty salt, or the IV's blocks. */
    uint8_t ring;  /* Reading wraps within the aligned 2^ring bytes that hold a message's start. */
    bool load;
};

/* The state of one lane. */
struct direct_lane {
    struct lane *lane;
    uint32_t bytes, size, tail; /* What the padding in the workspace is for; as in a `dma_batch`. */
    uint32_t address, result;   /* Of the message that waits for `direct_finish`. */
    uint32_t queued;            /* Its bytes that have been queued. */
    bool unfinished;
};

struct direct direct_settings(const struct engine *engine, const struct algorithm *algorithm,
                              uint8_t ring);

static inline struct direct_lane direct_lane(struct lane *lane) {
    return (struct direct_lane){.lane = lane, .bytes = UINT32_MAX};
}

/* Starts a message of fewer than DMA_MAX_BYTES - SLACK bytes, whose digest will go to `result`.
 * Returns false, and does nothing, if the lane cannot take it now. Does not block. */
bool direct_start(const struct direct *direct, struct direct_lane *state, uint32_t address,
                  uint32_t bytes, uint32_t result);

/* Pads and queues what is left of the lane's message, if anything is. Does not block. */
void direct_finish(const struct direct *direct, struct direct_lane *state);
