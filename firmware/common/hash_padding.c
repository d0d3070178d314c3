#include "hash_padding.h"

uint32_t hash_pad(const struct hash_padding *rule, uint32_t block_bytes, uint8_t *tail,
                  uint32_t held, uint64_t sent) {
    uint32_t blocks = 1;
    while (8 * blocks * block_bytes < 8 * held + rule->least_bits)
        blocks++;
    uint32_t size = blocks * block_bytes;
    for (uint32_t at = held; at < size; at++)
        tail[at] = at == held ? rule->marker : 0;

    uint8_t *field = tail + size - rule->after_length - rule->length_bytes;
    for (uint32_t i = 0; i < rule->constant_bytes; i++)
        (field - rule->constant_bytes)[i] |= (uint8_t)(rule->constant >> 8 * i);

    uint64_t length = rule->counts_blocks ? sent / block_bytes + blocks : 8 * (sent + held);
    for (uint32_t i = 0; i < rule->length_bytes; i++, length >>= 8)
        field[rule->big_endian ? rule->length_bytes - 1 - i : i] = (uint8_t)length;
    return blocks;
}
