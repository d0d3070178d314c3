#include "hash_padding.h"

#include "hash_bytes.h"

static void clear_bytes(volatile uint8_t *at, volatile uint8_t *end) {
    while ((uintptr_t)at % 4 && at != end)
        *at++ = 0;
    hash_wipe((void *)at, (size_t)(end - at)); /* Blocks and rings are whole words. */
}

/* It clears in two runs if the ring wraps. */
uint32_t hash_pad_tail(const struct hash_padding *rule, uint32_t block_bytes,
                       const struct hash_tail *tail) {
    uint32_t size = hash_padded_size(rule, block_bytes, tail->bits);
    for (uint32_t from = (tail->bits + 7) / 8; from < size;) {
        uint32_t to_ring_end = ~(tail->start + from) & tail->mask;
        uint32_t run = size - from <= to_ring_end ? size - from : to_ring_end + 1;
        clear_bytes(hash_tail_byte(tail, from), hash_tail_byte(tail, from) + run);
        from += run;
    }
    hash_pad_zeros(rule, block_bytes, tail, size);
    return size;
}
