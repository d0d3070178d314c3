#include "hash_strings.h"

static void start_blocks(struct hash_context *context, const uint8_t *data, uint32_t blocks,
                         uint32_t flags) {
    uint32_t size = context->algorithm->block_bytes;
    hash_start_job(context, data, blocks, context->sent + size,
                   flags | (context->sent ? 0 : HASH_FIRST));
    context->sent += (uint64_t)blocks * size;
}

void hash_send_block(struct hash_context *context, const void *data, uint32_t size,
                     uint32_t flags) {
    hash_wipe(context->tail, context->algorithm->block_bytes);
    hash_copy_bytes(context->tail, data, size);
    hash_start_job(context, context->tail, 1, 0, flags);
    hash_wait(context->engine);
}

HASH_INLINE void hold(struct hash_context *context, const uint8_t *data, size_t size) {
    hash_copy_bytes(context->tail + context->held, data, size);
    context->held += size;
}

/* A block is held back until a byte follows it, because Skein must know which is the last. */
void hash_string_add(struct hash_context *context, const void *input, size_t size, uint32_t flags) {
    const uint8_t *data = input;
    if (hash_is_blake3(context)) {
        hash_blake3_add(context, data, size);
        hash_start_job(context, data, 0, 0, flags);
        return;
    }
    uint32_t block = context->algorithm->block_bytes, room = block - context->held;
    if (context->held && size > room) {
        hold(context, data, room);
        data += room, size -= room;
        start_blocks(context, context->tail, 1, 0);
        hash_wait(context->engine);
        context->held = 0;
    }
    size_t blocks = size > block ? (size - 1) / block : 0;
    hold(context, data + blocks * block, size - blocks * block);
    if (blocks || flags)
        start_blocks(context, data, blocks, flags);
}

void hash_string_end(struct hash_context *context) {
    uint32_t size = context->algorithm->block_bytes, held = context->held;
    uint64_t sent = context->sent, count = held ? sent + held : 0;
    const struct hash_tail tail = {context->tail, 0, UINT32_MAX, 8 * held, 8 * sent};
    const uint8_t *end = context->tail + hash_pad_tail(context->padding, size, &tail);
    uint32_t first = sent ? 0 : HASH_FIRST;
    for (const uint8_t *block = context->tail; block != end; block += size, count = first = 0)
        hash_start_job(context, block, 1, count, first | (block + size == end ? HASH_LAST : 0));
    hash_wait(context->engine);
}
