/* Padding in the message buffer. */
#pragma once

#include "catalogue.h"
#include "drivers/buffer.h"
#include "scheduler/piece.h"

/* Pads the last piece of a message in place. `before` bits of the message precede it. Returns the
 * padded size in bytes. */
static inline uint32_t padding_append(const struct algorithm *algorithm, const struct piece *piece,
                                      uint64_t before) {
    uint32_t mask = (1u << piece->ring) - 1;
    const struct hash_tail tail = {buffer_bytes(piece->address & ~mask), piece->address & mask,
                                   mask, piece->bits, before};
    return hash_pad_tail(&algorithm->padding, algorithm->block_bytes, &tail);
}
