/* A stretch of a message that lies in the buffer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct piece {
    struct piece *next;
    uint32_t address;
    uint32_t bits; /* Whole blocks, unless it `ends`. */
    uint8_t ring;  /* It wraps within the aligned 2^ring bytes that hold `address`. */
    uint8_t users; /* Its space is free once nothing uses it. */
    bool ends;     /* The last piece of its string, with SLACK bytes of room behind it. */
};

static inline uint32_t piece_address(const struct piece *piece, uint32_t offset) {
    uint32_t mask = (1u << piece->ring) - 1;
    return (piece->address & ~mask) | ((piece->address + offset) & mask);
}
