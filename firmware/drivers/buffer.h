/* The message buffer, uncached. Addresses count bytes from its start; words are aligned. */
#pragma once

#include <stdint.h>

#include "config.h"

extern volatile uint32_t buffer_memory[BUFFER_BYTES / 4];

static inline uint32_t buffer_word(uint32_t address) {
    return buffer_memory[address / 4];
}

static inline void buffer_set_word(uint32_t address, uint32_t word) {
    buffer_memory[address / 4] = word;
}

static inline uint8_t buffer_byte(uint32_t address) {
    return ((volatile uint8_t *)buffer_memory)[address];
}

static inline void buffer_set_byte(uint32_t address, uint8_t byte) {
    ((volatile uint8_t *)buffer_memory)[address] = byte;
}
