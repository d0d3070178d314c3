/* BLAKE3's tree. `values` is the specification's stack of chaining values. Every job gives a
 * chaining value, so the context needs no lane between jobs. The core takes a block's length and
 * its chunk's number from the count; see gateware/cores/blake3/. */

#include "hash_library.h"

#define BLOCK BLAKE3_BLOCK_BYTES
#define CHUNK BLAKE3_CHUNK_BYTES
#define VALUE BLAKE3_VALUE_BYTES
/* The most chunks that go to the lanes as one batch. */
#define MOST_CHUNKS 32

/* The next job starts a chunk or a parent: from the key, or else from the IV. */
static void begin_node(struct hash_context *context) {
    bool keyed = context->blake3.flags & (BLAKE3_KEYED_HASH | BLAKE3_DERIVE_KEY_MATERIAL);
    context->chain_bytes = keyed ? VALUE : 0;
    hash_copy_bytes(context->chain, context->key, context->chain_bytes);
}

static void compress(struct hash_context *context, size_t held, const void *data, size_t size,
                     uint32_t flags, void *value) {
    context->tweak = context->blake3.flags | flags;
    context->serial = 0;
    hash_run(context, held, data, size,
             (context->chain_bytes ? 0 : HASH_FIRST) | HASH_PAD | HASH_LAST, value, VALUE);
}

static void merge_top_two(struct hash_context *context) {
    uint64_t sent = context->sent;
    uint32_t *left = context->blake3.values[--context->blake3.depth - 1];
    context->sent = 0;
    begin_node(context);
    compress(context, 0, left, BLOCK, BLAKE3_PARENT, left);
    context->sent = sent;
}

/* Hashes a whole subtree on all the free lanes, a batch for each level, into `value`. Returns its
 * chunks, or 0 if the back end has no batches for this data. */
static size_t hash_subtree(struct hash_context *context, struct hash_input input, void *value) {
    static HASH_MEMORY uint8_t levels[2 * MOST_CHUNKS][VALUE];
    uint64_t sent = context->sent;
    size_t chunks = MOST_CHUNKS;
    while (chunks > 1 && (chunks * CHUNK >= input.size || (size_t)sent & (chunks * CHUNK - 1)))
        chunks /= 2;
    context->tweak = context->blake3.flags | BLAKE3_CHUNK_END;
    if (chunks == 1 || !hash_send_many(context, input.data, CHUNK, chunks, levels[chunks], true))
        return 0;
    context->tweak = context->blake3.flags | BLAKE3_PARENT;
    context->sent = 0;
    for (size_t nodes = chunks / 2; nodes; nodes /= 2)
        hash_send_many(context, levels[2 * nodes], BLOCK, nodes, levels[nodes], false);
    context->sent = sent;
    hash_receive_many(context, value, levels[1], VALUE);
    hash_wipe(levels, 2 * chunks * VALUE);
    return chunks;
}

/* The last block stays held, as it may be the root's. */
void hash_blake3_flush(struct hash_context *context, const uint8_t *data, size_t size) {
    struct hash_input input = {data, size};
    while (context->held + input.size > BLOCK) {
        uint32_t *top = context->blake3.values[context->blake3.depth];
        size_t room = CHUNK - context->sent % CHUNK, chunks = 0;
        size_t bytes = hash_least(room, (context->held + input.size - 1) / BLOCK * BLOCK);
        if (HASH_HAS_BATCHES && room == CHUNK && !context->held &&
            (chunks = hash_subtree(context, input, top))) {
            bytes = chunks * CHUNK;
        } else {
            size_t held = hash_least(context->held, bytes);
            chunks = bytes == room;
            compress(context, held, input.data, bytes - held, chunks ? BLAKE3_CHUNK_END : 0,
                     chunks ? top : context->chain);
            context->chain_bytes = VALUE;
        }
        hash_consume(context, &input, bytes);
        if (!chunks)
            continue;
        context->blake3.depth++;
        for (uint64_t done = context->sent / CHUNK; !(done & chunks); chunks *= 2)
            merge_top_two(context);
        begin_node(context);
    }
    hash_copy_bytes(context->pending + context->held, input.data, input.size);
    context->held += input.size;
}

/* Leaves the root's last block held, with its `chain`, its flags, and its place in its chunk. */
void hash_blake3_end(struct hash_context *context, const uint8_t *data, size_t size) {
    hash_blake3_flush(context, data, size);
    context->blake3.squeezed = 0;
    if (context->blake3.depth) {
        compress(context, context->held, NULL, 0, BLAKE3_CHUNK_END,
                 context->blake3.values[context->blake3.depth++]);
        while (context->blake3.depth > 2)
            merge_top_two(context);
        hash_copy_bytes(context->pending, context->blake3.values, context->held = BLOCK);
        begin_node(context);
        context->sent = 0;
        context->blake3.flags |= BLAKE3_ROOT | BLAKE3_PARENT;
    } else {
        context->blake3.flags |= BLAKE3_ROOT | BLAKE3_CHUNK_END;
    }
    if (!context->held) { /* A block with no bytes has no count, and the counter is part of that. */
        context->blake3.flags |= BLAKE3_EMPTY;
        context->pending[context->held++] = 0;
    }
}

/* Block t of the output is the root again, with t chunks more in its count. */
void hash_blake3_squeeze(struct hash_context *context, uint8_t *output, size_t size) {
    uint32_t *value = context->blake3.values[0];
    for (size_t taken; size; output += taken, size -= taken) {
        uint64_t at = context->blake3.squeezed;
        context->sent = at / BLOCK * CHUNK + context->sent % CHUNK;
        if (at % VALUE == 0)
            compress(context, 0, context->pending, context->held,
                     at % BLOCK ? BLAKE3_UPPER_HALF : 0, value);
        taken = hash_least(size, VALUE - at % VALUE);
        hash_copy_bytes(output, (uint8_t *)value + at % VALUE, taken);
        context->blake3.squeezed += taken;
    }
}

/* To derive a key, the context string is hashed first, and its digest takes the key's place. */
void hash_blake3_begin(struct hash_context *context, const struct hash_request *request) {
    const struct hash_string *key = &request->strings[ARGUMENT_KEY];
    const struct hash_string *string = &request->strings[ARGUMENT_CUSTOMIZATION];
    context->blake3.depth = 0;
    context->blake3.flags = key->data ? BLAKE3_KEYED_HASH : 0;
    hash_copy_bytes(context->key, key->data, key->size);
    if (string->data) {
        context->secret = true;
        context->blake3.flags = BLAKE3_DERIVE_KEY_CONTEXT;
        hash_blake3_end(context, string->data, string->size);
        hash_blake3_squeeze(context, (uint8_t *)context->key, VALUE);
        context->blake3.flags = BLAKE3_DERIVE_KEY_MATERIAL;
        context->sent = context->held = context->blake3.depth = 0;
    }
    begin_node(context);
}
