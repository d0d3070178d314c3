#include "padding.h"

#include "drivers/buffer.h"

static void merge_byte(const struct piece *tail, uint32_t offset, uint32_t byte) {
    uint32_t address = piece_address(tail, offset);
    if (byte & 0xff)
        buffer_set_byte(address, (uint8_t)(buffer_byte(address) | byte));
}

static void clear(const struct piece *tail, uint32_t from, uint32_t to) {
    for (; from % 4; from++)
        buffer_set_byte(piece_address(tail, from), 0);
    for (; from < to; from += 4)
        buffer_set_word(piece_address(tail, from), 0);
}

/* The message's partial byte with the marker behind it: two bytes, the first one low. */
static uint32_t marked(const struct padding *rule, uint32_t partial, uint32_t bits) {
    if (rule->order == BIT_ORDER_HIGH_TO_LOW)
        partial >>= 8 - bits;
    if (rule->order != BIT_ORDER_HIGH)
        return (partial & ((1u << bits) - 1)) | (uint32_t)rule->marker << bits;

    uint32_t bytes = partial & 0xff00u >> bits;
    for (uint32_t i = 0; i < rule->marker_bits; i++)
        bytes |= (rule->marker >> i & 1u) << ((bits + i) ^ 7);
    return bytes;
}

uint32_t padding_append(const struct algorithm *algorithm, const struct piece *tail,
                        uint64_t message_bits) {
    const struct padding *rule = &algorithm->padding;
    uint32_t block_bits = 8u * algorithm->block_bytes;
    uint32_t blocks =
        (tail->bits + rule->marker_bits + rule->trailer_bits + block_bits - 1) / block_bits;
    uint32_t size = (blocks ? blocks : 1) * algorithm->block_bytes;

    uint32_t whole = tail->bits / 8, odd = tail->bits % 8;
    uint32_t marker = marked(rule, odd ? buffer_byte(piece_address(tail, whole)) : 0, odd);
    clear(tail, whole, size);
    merge_byte(tail, whole, marker);
    merge_byte(tail, whole + 1, marker >> 8);

    uint32_t field = size - rule->after_length - rule->length_bytes;
    for (uint32_t i = 0; i < rule->constant_bytes; i++)
        merge_byte(tail, field - rule->constant_bytes + i, rule->constant >> 8 * i);

    uint64_t length = message_bits;
    if (rule->counts_blocks)
        length = (message_bits - tail->bits) / block_bits + blocks;
    for (uint32_t i = 0; i < rule->length_bytes && length; i++, length >>= 8)
        merge_byte(tail, field + (rule->big_endian ? rule->length_bytes - 1 - i : i),
                   (uint8_t)length);
    return size;
}
