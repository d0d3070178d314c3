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
static inline uint32_t padding_append(const struct algorithm *algorithm, const struct piece *piece,
                                      uint64_t before) {
    return padding_append_by(&algorithm->padding, algorithm->block_bytes, piece, before);
}

/* `bytes` modulo the size of a block. A division takes 35 cycles, so it is avoided if possible. */
static inline uint32_t bytes_past_blocks(const struct algorithm *algorithm, uint32_t bytes) {
    uint32_t block = algorithm->block_bytes;
    return block & (block - 1) ? bytes % block : bytes & (block - 1);
}

/* A message's length, and its `size` and `tail` as a `dma_batch` has them. */
struct padded {
    uint32_t bytes, size, tail;
};

/* Writes the padding of a message of `bytes` at `address`, apart from the message, and laid out
 * like its last blocks. A prefix of `before` bytes, whole blocks, counts towards its length. */
static inline struct padded padding_write(const struct algorithm *algorithm, uint32_t address,
                                          uint32_t before, uint32_t bytes) {
    uint32_t rest = bytes_past_blocks(algorithm, bytes), whole = bytes - rest;
    if (whole && !rest && !algorithm->padding.least_bits)
        return (struct padded){bytes, bytes, 0};
    const struct hash_tail tail = {buffer_bytes(address), 0, UINT32_MAX, 8 * rest,
                                   8 * (before + whole)};
    uint32_t size = hash_pad_tail(&algorithm->padding, algorithm->block_bytes, &tail);
    return (struct padded){bytes, whole + size, address - whole};
}
