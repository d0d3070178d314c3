/* Padding for every family, at any bit length, by the rules of gateware/padding.py. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hash_padding {
    uint8_t marker; /* The byte after a message of whole bytes. */
    uint8_t length_bytes, after_length, constant_bytes;
    uint16_t least_bits; /* The least that padding adds. */
    uint32_t constant;   /* Its first byte is the lowest. */
    bool big_endian, counts_blocks;
    uint8_t bit_marker; /* The bits after a partial byte. */
    uint8_t order;      /* Of the bits in a partial byte: one of BIT_ORDER_*. */
};

/* The end of a message in memory: byte i is `ring[(start + i) & mask]`. `mask` + 1 is a power of
 * two, or 0 for memory that does not wrap. */
struct hash_tail {
    volatile uint8_t *ring;
    uint32_t start, mask;
    uint32_t bits;   /* Of the message, from byte 0 on. */
    uint64_t before; /* Bits of the message before byte 0: whole blocks. */
};

/* The size in bytes of `bits` bits with their padding. */
static inline uint32_t hash_padded_size(const struct hash_padding *rule, uint32_t block_bytes,
                                        uint32_t bits) {
    uint32_t bytes = (bits + rule->least_bits + 7) / 8;
    if (bytes <= block_bytes)
        return block_bytes;
    uint32_t end = bytes + block_bytes - 1; /* A division takes 35 cycles, so avoid it. */
    return end - (block_bytes & (block_bytes - 1) ? end % block_bytes : end & (block_bytes - 1));
}

/* Pads the tail in place. Returns its new size in bytes. */
uint32_t hash_pad_tail(const struct hash_padding *rule, uint32_t block_bytes,
                       const struct hash_tail *tail);

/* The same for whole bytes: `tail` holds the last `held` bytes of a message, and `sent` bytes came
 * before them. Returns the number of blocks in `tail`. */
uint32_t hash_pad(const struct hash_padding *rule, uint32_t block_bytes, uint8_t *tail,
                  uint32_t held, uint64_t sent);
