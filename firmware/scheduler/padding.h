/* Padding in the message buffer. */
#pragma once

#include "catalogue.h"
#include "drivers/buffer.h"
#include "scheduler/piece.h"

/* Pads the last piece of a message in place. `before` bits of the message precede it. Returns the
 * padded size in bytes. */
static inline uint32_t padding_append_by(const struct hash_padding *rule, uint32_t block_bytes,
                                         const struct piece *piece, uint64_t before) {
    uint32_t mask = (1u << piece->ring) - 1;
    const struct hash_tail tail = {buffer_bytes(piece->address & ~mask), piece->address & mask,
                                   mask, piece->bits, before};
    return hash_pad_tail(rule, block_bytes, &tail);
}

/* The same, by the algorithm's own rule. */
static inline uint32_t padding_append(const struct hash_algorithm *algorithm,
                                      const struct piece *piece, uint64_t before) {
    return padding_append_by(&algorithm->padding, algorithm->block_bytes, piece, before);
}

/* A message's length, and its `size` and `tail` as a `dma_batch` has them. */
struct padded {
    uint32_t bytes, size, tail;
};

/* Writes the padding of a message of `bytes` at `address`, apart from the message, and laid out
 * like its last blocks. A prefix of `before` bytes, whole blocks, counts towards its length. */
static inline struct padded padding_write_by(const struct hash_padding *rule,
                                             const struct hash_algorithm *algorithm,
                                             uint32_t address, uint64_t before, uint32_t bytes) {
    uint32_t rest = hash_past_blocks(algorithm, bytes), whole = bytes - rest;
    if (whole && !rest && !rule->least_bits)
        return (struct padded){bytes, bytes, 0};
    const struct hash_tail tail = {buffer_bytes(address), 0, UINT32_MAX, 8 * rest,
                                   8 * (before + whole)};
    uint32_t size = hash_pad_tail(rule, algorithm->block_bytes, &tail);
    return (struct padded){bytes, whole + size, address - whole};
}

/* The same, by the algorithm's own rule. */
static inline struct padded padding_write(const struct hash_algorithm *algorithm, uint32_t address,
                                          uint32_t before, uint32_t bytes) {
    return padding_write_by(&algorithm->padding, algorithm, address, before, bytes);
}
