/* A message's short arguments, and what its construction makes of them.
 *
 * The lane's workspace holds, in this order:
 *
 *   `copy_blocks`  the copied arguments, a salt first; at the end, the output
 *   a block        a call's prefix, which may go on into the rest
 *   the rest       the value: the result of the latest call, or a chaining value to load */
#pragma once

#include "constructions/hash_construction.h"
#include "scheduler/stages.h"

static inline uint32_t prefix_address(const struct message *message) {
    const struct hash_algorithm *algorithm = message->parameters->algorithm;
    return message->lane->workspace + algorithm->takes->copy_blocks * algorithm->block_bytes;
}

static inline uint32_t value_address(const struct message *message) {
    return prefix_address(message) + message->parameters->algorithm->block_bytes;
}

/* Copies the arguments that are declared as `copied`. Returns false while some have not come, or if
 * one has the wrong size, in which case the message has failed. `step` is 0 before and after. */
bool frames_take_arguments(struct message *message);

/* Keeps the start of `key`, up to a block, for a construction that `shortens_key`. */
void frames_keep_key(const struct message *message, const struct piece *key);

/* Writes what the call puts round its input, with its prefix at `address`. */
void frames_write(const struct message *message, const struct hash_call *call, uint32_t address,
                  struct hash_frame *frame);
