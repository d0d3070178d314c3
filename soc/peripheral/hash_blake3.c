/* BLAKE3's tree, on one lane. `values` is the specification's stack of chaining values. The core
 * takes a block's length and its chunk's number from the count; see gateware/cores/blake3/. */

#include "hash_strings.h"

#define BLOCK BLAKE3_BLOCK_BYTES
#define CHUNK BLAKE3_CHUNK_BYTES
#define VALUE BLAKE3_VALUE_BYTES

/* Sentinel for a chaining value: go on from the lane's own. NULL stands for the IV. */
#define IN_LANE(context) ((context)->tail)

static const uint8_t *key_of(const struct hash_context *context) {
    return context->blake3_flags & (BLAKE3_KEYED_HASH | BLAKE3_DERIVE_KEY_MATERIAL) ? context->key
                                                                                    : NULL;
}

/* For a long output from one chunk: the chaining value before its last block. */
static uint8_t *saved_chain(struct hash_context *context) {
    return context->key + BLOCK;
}

static const uint8_t *chain_of_next_block(const struct hash_context *context) {
    return context->sent % CHUNK ? IN_LANE(context) : key_of(context);
}

/* `count` is as for a job. With `result`, the first `size` bytes of the output go there. Blocks. */
static void compress(struct hash_context *context, const uint8_t *chain, const void *data,
                     uint32_t blocks, uint64_t count, uint32_t flags, void *result, size_t size) {
    context->tweak = context->blake3_flags | flags;
    if (chain && chain != IN_LANE(context))
        hash_start_job(context, chain, 1, 0, HASH_LOAD);
    hash_start_job(context, data, blocks, count,
                   (chain ? 0 : HASH_FIRST) | (result ? HASH_LAST : 0));
    hash_wait(context->engine);
    if (result)
        hash_read_result(context->engine, result, size);
}

static void merge_top_two(struct hash_context *context) {
    uint8_t *left = context->values[--context->depth - 1];
    compress(context, key_of(context), left, 1, BLOCK, BLAKE3_PARENT, left, VALUE);
}

/* Sends whole blocks of one chunk. More input follows, so no node here is the root. */
static void send_blocks(struct hash_context *context, const uint8_t *data, uint32_t blocks) {
    uint64_t end = context->sent + blocks * BLOCK;
    bool ends_chunk = end % CHUNK == 0, saves = end < CHUNK && context->output_bytes > VALUE;
    uint8_t *result = ends_chunk ? context->values[context->depth++]
                      : saves    ? saved_chain(context)
                                 : NULL;
    compress(context, chain_of_next_block(context), data, blocks, context->sent + BLOCK,
             ends_chunk ? BLAKE3_CHUNK_END : 0, result, VALUE);
    context->sent = end;
    for (uint64_t chunks = end / CHUNK; ends_chunk && chunks % 2 == 0; chunks /= 2)
        merge_top_two(context);
}

void hash_blake3_add(struct hash_context *context, const uint8_t *data, size_t size) {
    for (size_t taken; size; data += taken, size -= taken) {
        if (context->held == BLOCK) {
            send_blocks(context, context->tail, 1);
            context->held = 0;
        }
        bool whole = !context->held && size > BLOCK;
        size_t room = whole ? CHUNK - context->sent % CHUNK : BLOCK - context->held;
        taken = whole ? (size - 1) / BLOCK * BLOCK : size;
        taken = taken < room ? taken : room;
        if (whole) {
            send_blocks(context, data, taken / BLOCK);
        } else {
            hash_copy_bytes(context->tail + context->held, data, taken);
            context->held += taken;
        }
    }
}

void hash_blake3_end(struct hash_context *context, uint8_t *digest, size_t size) {
    const uint8_t *root = context->tail, *chain = chain_of_next_block(context);
    uint64_t count = context->sent + (context->held ? context->held : 1);
    uint32_t flags = BLAKE3_CHUNK_END | (context->held ? 0 : BLAKE3_EMPTY);
    for (volatile uint8_t *end = context->tail + context->held; end != context->tail + BLOCK;)
        *end++ = 0;
    if (context->depth) {
        compress(context, chain, root, 1, count, flags, context->values[context->depth++], VALUE);
        while (context->depth > 2)
            merge_top_two(context);
        root = context->values[0], chain = key_of(context), count = BLOCK, flags = BLAKE3_PARENT;
    } else if (context->sent && size > VALUE) {
        chain = saved_chain(context);
    }
    for (size_t at = 0; at < size; at += VALUE)
        compress(context, chain, root, 1, (uint64_t)(at / BLOCK) * CHUNK + count,
                 flags | BLAKE3_ROOT | (at % BLOCK ? BLAKE3_UPPER_HALF : 0), digest + at,
                 size - at < VALUE ? size - at : VALUE);
}

void hash_blake3_begin(struct hash_context *context, const struct hash_options *options) {
    context->depth = 0;
    context->blake3_flags = options->key ? BLAKE3_KEYED_HASH : 0;
    hash_copy_bytes(context->key, options->key, options->key_bytes);
    if (options->customization) {
        context->blake3_flags = BLAKE3_DERIVE_KEY_CONTEXT;
        hash_blake3_add(context, options->customization, options->customization_bytes);
        hash_blake3_end(context, context->key, VALUE);
        context->blake3_flags = BLAKE3_DERIVE_KEY_MATERIAL;
        context->sent = context->held = context->depth = 0;
    }
}
