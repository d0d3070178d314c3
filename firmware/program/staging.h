/* The message buffer as programs see it. HASH_MEMORY lies in the ring, which no link uses here. */
#pragma once

#include "drivers/buffer.h"
#include "hash_support.h"

#define STAGING_BYTES (RING_BYTES > 8192 ? 2048 : 1024)

/* Data that the DMA cannot read where it lies is copied here. Each area has room for padding. */
extern struct __attribute__((aligned(128))) staging_area {
    uint8_t bytes[STAGING_BYTES + SLACK];
} staging[2];

static inline uint32_t dma_address(const void *pointer) {
    return (uint32_t)((uintptr_t)pointer - (uintptr_t)buffer_memory);
}

/* Whether these bytes are HASH_MEMORY, and start at a multiple of `alignment`. */
static inline bool dma_reaches(const void *pointer, size_t size, uint32_t alignment) {
    uint32_t address = dma_address(pointer);
    return address < RING_BYTES && size <= RING_BYTES - address && !(address & (alignment - 1));
}

static inline size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}
