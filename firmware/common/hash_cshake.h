/* The encodings of NIST SP 800-185. Each function writes to `to`, and returns the number of bytes.
 *
 *   cSHAKE   header, customisation string, zeros to a whole block; message
 *   KMAC     the same; key header, key, zeros to a whole block; message; trailer
 *
 * Both end with `cshake_padding`. With an empty customisation string, cSHAKE is plain SHAKE. */
#pragma once

#include "hash_constants.h"
#include "hash_padding.h"

/* For a string of fewer than 8 KiB. */
#define CSHAKE_MAX_HEADER_BYTES 11
#define KMAC_MAX_TRAILER_BYTES 5

/* The suffix 00, a 1, zeros, and a closing 1. */
static const struct hash_padding cshake_padding = {.marker = 0x04,
                                                   .bit_marker = 0x04,
                                                   .constant = 0x80,
                                                   .constant_bytes = 1,
                                                   .least_bits = 4,
                                                   .order = BIT_ORDER_LOW};

/* The fewest big-endian bytes that hold `value`, and at least one. */
static __attribute__((noinline, unused)) uint32_t cshake_digits(uint8_t *to, uint32_t value) {
    uint32_t count = 1;
    while (count < 4 && value >> 8 * count)
        count++;
    for (uint32_t i = 0; i < count; i++)
        to[i] = (uint8_t)(value >> 8 * (count - 1 - i));
    return count;
}

static inline uint32_t cshake_left_encode(uint8_t *to, uint32_t value) {
    to[0] = (uint8_t)cshake_digits(to + 1, value);
    return 1u + to[0];
}

/* The function name is "KMAC", or else empty. */
static inline uint32_t cshake_header(uint8_t *to, uint32_t block_bytes, bool kmac,
                                     uint32_t customization_bytes) {
    uint32_t size = cshake_left_encode(to, block_bytes), name_bytes = kmac ? 4 : 0;
    size += cshake_left_encode(to + size, 8 * name_bytes);
    for (uint32_t i = 0; i < name_bytes; i++)
        to[size++] = (uint8_t)("KMAC"[i]);
    return size + cshake_left_encode(to + size, 8 * customization_bytes);
}

static inline uint32_t kmac_key_header(uint8_t *to, uint32_t block_bytes, uint32_t key_bytes) {
    uint32_t size = cshake_left_encode(to, block_bytes);
    return size + cshake_left_encode(to + size, 8 * key_bytes);
}

/* This is right_encode. For KMACXOF, `output_bits` is 0. */
static inline uint32_t kmac_trailer(uint8_t *to, uint32_t output_bits) {
    uint32_t count = cshake_digits(to, output_bits);
    to[count] = (uint8_t)count;
    return count + 1;
}
