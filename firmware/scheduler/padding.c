#include "scheduler/padding.h"

#include "drivers/buffer.h"
#include "hot.h"

/* From a word boundary to the end of a block, in two stretches if the ring ends between. */
static void clear(const struct piece *tail, uint32_t from, uint32_t to) {
    while (from < to) {
        uint32_t address = piece_address(tail, from);
        uint32_t to_ring_end = (~address & ((1u << tail->ring) - 1)) + 1;
        uint32_t stretch = to - from < to_ring_end ? to - from : to_ring_end;
        buffer_clear(address, stretch);
        from += stretch;
    }
}

/* The message's partial byte with the marker behind it: two bytes, the first one low. */
static COLD uint32_t marked(const struct padding *rule, uint32_t partial, uint32_t bits) {
    if (rule->order == BIT_ORDER_HIGH)
        return (partial & 0xff00u >> bits) | rule->marker >> bits;
    if (rule->order == BIT_ORDER_HIGH_TO_LOW)
        partial >>= 8 - bits;
    return (partial & ((1u << bits) - 1)) | (uint32_t)rule->marker << bits;
}

static COLD void merge(const struct piece *tail, uint32_t offset, uint32_t bytes) {
    for (; bytes; bytes >>= 8, offset++) {
        uint32_t address = piece_address(tail, offset);
        buffer_set_byte(address, (uint8_t)(buffer_byte(address) | bytes));
    }
}

static COLD uint64_t count_blocks(const struct algorithm *algorithm, uint64_t bits,
                                  uint32_t bytes) {
    return (bits / 8 + bytes) / algorithm->block_bytes;
}

uint32_t padding_append(const struct algorithm *algorithm, const struct piece *piece,
                        uint64_t message_bits) {
    const struct padding *rule = &algorithm->padding;
    const struct piece tail = {.address = piece->address, .ring = piece->ring};
    uint32_t bits = piece->bits, whole = bits / 8, size = algorithm->block_bytes;
    if (bits + rule->least_bits > 8 * size)
        size *= (bits + rule->least_bits + 8 * size - 1) / (8 * size);

    /* The word that holds the end of the message, and the first bits of the padding. */
    if (whole < size) {
        uint32_t address = piece_address(&tail, whole & ~3u), shift = 8 * (whole % 4);
        uint32_t word = buffer_word(address);
        uint32_t marker = bits % 8 ? marked(rule, word >> shift & 0xff, bits % 8)
                                   : rule->marker * rule->marks_whole_bytes;
        buffer_set_word(address, (word & ((1u << shift) - 1)) | (marker & 0xff) << shift);
        clear(&tail, (whole & ~3u) + 4, size);
        if (marker >> 8)
            merge(piece, whole + 1, marker >> 8);
    }

    uint32_t field = size - rule->after_length - rule->length_bytes;
    if (rule->constant)
        merge(piece, field - rule->constant_bytes, rule->constant);

    uint64_t length = rule->length_bytes ? message_bits : 0;
    if (rule->counts_blocks)
        length = count_blocks(algorithm, message_bits - bits, size);
    uint32_t step = rule->big_endian ? -1u : 1;
    field += rule->big_endian ? rule->length_bytes - 1 : 0;
    for (; length; length >>= 8, field += step)
        buffer_set_byte(piece_address(&tail, field), (uint8_t)length);
    return size;
}
