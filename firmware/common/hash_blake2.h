/* BLAKE2's parameter block, for sequential hashing. It is half a message block: 32 bytes for
 * BLAKE2s, and 64 for BLAKE2b. So are the longest key and the longest digest.
 *
 * Start from zeros, set the first word, and put in any salt and personalisation. */
#pragma once

#include <stdint.h>

/* The most bytes of a salt, and also of a personalisation. */
static inline uint32_t blake2_salt_bytes(uint32_t block_bytes) {
    return block_bytes / 8;
}

static inline uint32_t blake2_salt_offset(uint32_t block_bytes) {
    return 2 * blake2_salt_bytes(block_bytes);
}

static inline uint32_t blake2_person_offset(uint32_t block_bytes) {
    return 3 * blake2_salt_bytes(block_bytes);
}

/* The two lengths, and a fan-out and a depth of 1. */
static inline uint32_t blake2_first_word(uint32_t output_bytes, uint32_t key_bytes) {
    return 0x01010000 | key_bytes << 8 | output_bytes;
}

/* Turns a parameter block into the chaining value that a `load` block starts with. */
static inline void blake2_make_chain(volatile uint32_t *words, uint32_t block_bytes) {
    /* BLAKE2b's IV, each word's low half first. BLAKE2s has the high halves. */
    static const uint32_t iv[16] = {0xf3bcc908, 0x6a09e667, 0x84caa73b, 0xbb67ae85,
                                    0xfe94f82b, 0x3c6ef372, 0x5f1d36f1, 0xa54ff53a,
                                    0xade682d1, 0x510e527f, 0x2b3e6c1f, 0x9b05688c,
                                    0xfb41bd6b, 0x1f83d9ab, 0x137e2179, 0x5be0cd19};
    for (uint32_t i = 0; i < block_bytes / 8; i++)
        words[i] ^= iv[block_bytes == 64 ? 2 * i + 1 : i];
}
