/* Padding for messages of whole bytes, by the rules of gateware/padding.py. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hash_padding {
    uint8_t marker; /* The byte after the message. */
    uint8_t length_bytes, after_length, constant_bytes;
    uint16_t least_bits;
    uint32_t constant; /* Its first byte is the lowest. */
    bool big_endian, counts_blocks;
};

/* `tail` holds the last `held` bytes of a message, at most a block; `sent` bytes, whole blocks,
 * came before them. Pads it in place, and returns how many blocks that makes. */
uint32_t hash_pad(const struct hash_padding *rule, uint32_t block_bytes, uint8_t *tail,
                  uint32_t held, uint64_t sent);
