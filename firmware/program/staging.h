/* The message buffer as programs see it. HASH_MEMORY lies in the ring, which no link uses here. */
#pragma once

#include "drivers/buffer.h"
#include "hash_library.h"

#define STAGING_BYTES 1024
/* Fewer bytes than this are quicker to copy than to send as a piece of their own. */
#define LEAST_IN_PLACE 256
#define LONGEST_PIECE (DMA_MAX_BYTES / 2)

/* What the DMA cannot read where it lies is copied here. Once no message is open, it is zeros. */
extern struct __attribute__((aligned(128))) staging {
    uint8_t areas[2][(STAGING_BYTES + SLACK + 127) / 128 * 128]; /* With room for padding. */
    uint8_t chain[2 * HASH_MAX_BLOCK_BYTES];
} staging;

static inline uint32_t dma_address(const void *pointer) {
    return (uint32_t)((uintptr_t)pointer - (uintptr_t)buffer_memory);
}

/* The buffer lies in the upper half of the address space, and no other memory does. */
static inline bool is_in_buffer(const void *pointer) {
    return (intptr_t)pointer < 0;
}

/* Whether these bytes are HASH_MEMORY, and start at a multiple of `alignment`. */
static inline bool dma_reaches(const void *pointer, size_t size, uint32_t alignment) {
    uint32_t address = dma_address(pointer);
    return address < RING_BYTES && size <= RING_BYTES - address && !(address & (alignment - 1));
}

/* The whole blocks that hold the context's `chain`. */
static inline uint32_t staging_load_bytes(const struct hash_context *context) {
    uint32_t bytes = 0;
    while (bytes < context->chain_bytes)
        bytes += context->algorithm->block_bytes;
    return bytes;
}

/* How many of the `held` bytes and the data's make the next piece: all, or else whole blocks. It
 * can be read in place, or fits an area. Unless it `may_end_in_place`, the last piece fits one. */
size_t staging_next_piece(const struct hash_context *context, size_t held, const uint8_t *data,
                          size_t size, bool may_end_in_place);

/* Copies a piece into the area. */
static inline void staging_fill(uint8_t *area, const struct hash_context *context, size_t held,
                                const uint8_t *data, size_t size) {
    if (HASH_LIKELY(held))
        hash_copy_bytes(area, context->pending, held);
    if (size)
        hash_copy_bytes(area + held, data, size);
}
