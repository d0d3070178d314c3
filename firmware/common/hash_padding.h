/* Padding for every family, at any bit length, by the rules of gateware/padding.py. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hash_bytes.h"
#include "hash_constants.h"

struct hash_padding {
    uint8_t marker; /* The byte after a message of whole bytes. */
    /* How far before the end the length's lowest byte lies, or 0 with no length; and the constant.
     */
    uint8_t length_at, constant_at;
    int8_t length_step;  /* From a byte of the length to the next higher one. */
    uint32_t constant;   /* Its first byte is the lowest. */
    uint16_t least_bits; /* The least that padding adds. */
    bool counts_blocks : 1;
    uint8_t order : 2;  /* Of the bits in a partial byte: one of BIT_ORDER_*. */
    uint8_t bit_marker; /* The bits after a partial byte. */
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
    if (HASH_LIKELY(bytes <= block_bytes))
        return block_bytes;
    uint32_t end = bytes + block_bytes - 1; /* A division takes 35 cycles, so avoid it. */
    return end - (block_bytes & (block_bytes - 1) ? end % block_bytes : end & (block_bytes - 1));
}

/* Pads the tail in place. Returns its new size in bytes. */
uint32_t hash_pad_tail(const struct hash_padding *rule, uint32_t block_bytes,
                       const struct hash_tail *tail);

static inline volatile uint8_t *hash_tail_byte(const struct hash_tail *tail, uint32_t offset) {
    return tail->ring + ((tail->start + offset) & tail->mask);
}

/* A partial byte of `bits` bits with the marker after it: two bytes, the first one low. */
static inline uint32_t hash_marked(const struct hash_padding *rule, uint32_t partial,
                                   uint32_t bits) {
    if (rule->order == BIT_ORDER_HIGH)
        return (partial & 0xff00u >> bits) | rule->bit_marker >> bits;
    if (rule->order == BIT_ORDER_HIGH_TO_LOW)
        partial >>= 8 - bits;
    return (partial & ((1u << bits) - 1)) | (uint32_t)rule->bit_marker << bits;
}

/* ORs up to four bytes in, the lowest first. */
static inline void hash_tail_merge(const struct hash_tail *tail, uint32_t offset, uint32_t bytes) {
    for (; HASH_UNLIKELY(bytes); bytes >>= 8, offset++)
        *hash_tail_byte(tail, offset) |= (uint8_t)bytes;
}

/* As `hash_pad_tail`, where zeros follow the message up to its `hash_padded_size`, `size`. */
static inline void hash_pad_zeros(const struct hash_padding *rule, uint32_t block_bytes,
                                  const struct hash_tail *tail, uint32_t size) {
    uint32_t whole = tail->bits / 8, odd = tail->bits % 8;
    if (HASH_LIKELY(whole < size)) {
        uint32_t marker = odd ? hash_marked(rule, *hash_tail_byte(tail, whole), odd) : rule->marker;
        *hash_tail_byte(tail, whole) = (uint8_t)marker;
        hash_tail_merge(tail, whole + 1, marker >> 8);
    }
    hash_tail_merge(tail, size - rule->constant_at, rule->constant);
    if (HASH_UNLIKELY(!rule->length_at))
        return;

    uint64_t length = tail->before + tail->bits;
    uint32_t at = size - rule->length_at, step = (uint32_t)rule->length_step;
    if (HASH_LIKELY(length <= UINT16_MAX && !rule->counts_blocks)) {
        *hash_tail_byte(tail, at) = (uint8_t)length;
        *hash_tail_byte(tail, at + step) = (uint8_t)(length >> 8);
        return;
    }
    if (rule->counts_blocks) { /* Such a block is a power of two. */
        length = tail->before / 8 + size;
        for (uint32_t rest = block_bytes; rest > 1; rest /= 2)
            length /= 2;
    }
    for (; length; length >>= 8, at += step)
        *hash_tail_byte(tail, at) = (uint8_t)length;
}
