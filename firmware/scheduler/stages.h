/* The parts from which constructions are made. None of them blocks. */
#pragma once

#include "scheduler/batch.h"
#include "scheduler/message.h"

#define NO_CHAIN 0
/* As a `ring`: too large to wrap. */
#define NO_RING 31
/* As a checksum multiplier: the firmware wrote the piece, so the host's checksum leaves it out. */
#define NOT_INPUT 0

static inline enum progress continue_with(struct message *message, stage *next) {
    message->stage = next;
    return next(message);
}

static inline void drop_piece(struct message *message) {
    message->oldest->users--;
    message->oldest = message->oldest->next;
}

static inline void close_input(struct message *message) {
    lanes_reserved[message->engine_index] -= message->lane_count;
    message->open = false;
}

/* The multiplier in the checksum of the CRC of the next `bits` of input: odd, and different at
 * every position. */
static inline uint32_t next_multiplier(struct message *message, uint32_t bits) {
    uint32_t position = message->position;
    message->position = position + bits / 8;
    return 2 * position + 1;
}

/* A message starts with a string that has no chain and no tweak, and its result at the
 * start of the workspace. */
static inline void begin_string(struct message *message, uint32_t chain, uint32_t tweak,
                                uint32_t result) {
    message->string = (struct string){
        .chain = chain, .tweak = tweak, .result_offset = result - message->lane->workspace};
}

static inline uint32_t result_address(const struct message *message) {
    return message->lane->workspace + message->string.result_offset;
}

/* Queues a piece of the string on the message's lane, which must have room; pads it if it is the
 * last. A piece that is not input has the `multiplier` 0, and need not outlive the call. */
void absorb_piece(struct message *message, struct piece *piece, uint32_t multiplier);

/* As `batch_submit`. A mode's batch is never wrong, so a refusal counts as a fault. */
static inline void submit_batch(const struct message *message, const struct batch_format *format,
                                const struct dma_batch *batch, struct job job) {
    if (batch_submit(format, batch, job))
        lane_fail(message->lane);
}

/* Queues what has come of the string. Returns true once its last piece is queued. */
bool absorb(struct message *message);

/* Copies the next argument to `address`, filled with zeros to whole words, and returns its size.
 * Returns -1 while some of it has not come, or if it has not `least` to `most` bytes, in which case
 * the message has failed. The algorithm must declare the argument as `copied`, as the DMA's
 * checksum leaves it out. */
int32_t take_argument(struct message *message, uint32_t address, uint32_t least, uint32_t most);

/* The same for an argument of exactly `bytes`. Returns whether it has been taken. */
static inline bool take_whole_argument(struct message *message, uint32_t address, uint32_t bytes) {
    return take_argument(message, address, bytes, bytes) >= 0;
}

/* What a stage returns if it could not take an argument. After a refusal no event will come, so the
 * scheduler must call again by itself. */
static inline enum progress without_argument(const struct message *message) {
    return message->refusal ? PROGRESS_AGAIN : PROGRESS_WAITING;
}

bool is_idle(const struct message *message);

/* Once the lane is idle, gives the result at `address` as the next part of the output. If more is
 * wanted, calls `more` to queue the job for it. */
enum progress give_output(struct message *message, uint32_t address,
                          void (*more)(struct message *message));

/* Ends with this output, by way of `wipe_and_deliver`. */
enum progress end_with_output(struct message *message, uint32_t address, uint32_t bytes);

/* Clears the message's own bytes of the buffer, but for its final output. */
void wipe_workspaces(const struct message *message);

/* The last stage: wipes what a key has touched, then gives the final output or the refusal. */
stage wipe_and_deliver;

/* As `message_abandon`, from within a stage, which returns what this does. */
enum progress message_fail(struct message *message, enum refusal refusal);
