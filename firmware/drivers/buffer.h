/* The message buffer, uncached. Addresses count bytes from its start; words are aligned. */
#pragma once

#include <stdint.h>

#include "attributes.h"
#include "common/hash_bytes.h"
#include "config.h"

extern volatile uint32_t buffer_memory[BUFFER_BYTES / 4];

static inline uint32_t buffer_word(uint32_t address) {
    return buffer_memory[address / 4];
}

static inline void buffer_set_word(uint32_t address, uint32_t word) {
    buffer_memory[address / 4] = word;
}

static inline void buffer_clear(uint32_t address, uint32_t bytes) {
    hash_wipe((void *)&buffer_memory[address / 4], bytes);
}

static inline void buffer_read(uint32_t *to, uint32_t address, uint32_t words) {
    volatile uint32_t *from = &buffer_memory[address / 4];
    uint32_t *end = to + words;
    for (; end - to >= UNROLLED_WORDS; to += UNROLLED_WORDS, from += UNROLLED_WORDS)
#pragma GCC unroll 16
        for (int i = 0; i < UNROLLED_WORDS; i += 2) {
            uint32_t a = from[i], b = from[i + 1]; /* Two at a time, as a load's result is late. */
            to[i] = a, to[i + 1] = b;
        }
    while (to != end)
        *to++ = *from++;
}

static inline void buffer_copy(uint32_t to, uint32_t from, uint32_t bytes) {
    volatile uint32_t *target = &buffer_memory[to / 4], *source = &buffer_memory[from / 4];
    volatile uint32_t *end = target + (bytes + 3) / 4;
    for (; end - target >= 4; target += 4, source += 4) {
        uint32_t a = source[0], b = source[1], c = source[2], d = source[3];
        target[0] = a, target[1] = b, target[2] = c, target[3] = d;
    }
    while (target != end)
        *target++ = *source++;
}

static inline volatile uint8_t *buffer_bytes(uint32_t address) {
    return (volatile uint8_t *)buffer_memory + address;
}

static inline uint8_t buffer_byte(uint32_t address) {
    return *buffer_bytes(address);
}
