/* BLAKE3: a binary tree over chunks of 1,024 bytes. A message has all the lanes of its engine.
 *
 * A key is copied to the workspace, from where every chunk and parent loads it. To derive a key,
 * the context is hashed first, as a tree of its own, and its digest takes the key's place. */

#include "modes/blake3/blake3.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "modes/blake3/blake3_state.h"
#include "modes/records.h"

static struct chunked trees[ENGINE_COUNT];

static struct chunked *tree_of(const struct message *message) {
    return &trees[message->parameters->engine->index];
}

/* Queues the compression of the root that gives the output from byte `message->done_bytes` on. */
static COLD void compress_root(struct message *message) {
    const struct root *root = &tree_of(message)->root;
    struct dma_descriptor descriptor = starting_from(root->chain);
    descriptor.address = root->address;
    descriptor.ring = NO_RING;
    descriptor.size = BLAKE3_BLOCK_BYTES;
    /* The DMA gives no count for a block without bits, and the counter is part of the count. */
    descriptor.bits = root->bits ? root->bits : 8;
    descriptor.count =
        (uint64_t)(message->done_bytes / BLAKE3_BLOCK_BYTES) * CHUNK_BITS + root->count;
    descriptor.tweak = root->tweak | (root->bits ? 0 : BLAKE3_EMPTY) |
                       (message->done_bytes % BLAKE3_BLOCK_BYTES ? BLAKE3_UPPER_HALF : 0);
    descriptor.last = true;
    descriptor.result = place_address(message, PLACE_OUTPUT);
    lane_submit(message->lane, &descriptor, (struct job){0}, NULL);
}

static enum progress output(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    return give_output(message, place_address(message, PLACE_OUTPUT), compress_root);
}

static stage absorbing;

static enum progress start_string(struct message *message, uint32_t key, uint32_t flags) {
    const struct parameters *parameters = message->parameters;
    if (wants_records(parameters) && flags != BLAKE3_DERIVE_KEY_CONTEXT) {
        const struct dma_descriptor start = starting_from(key);
        const struct records_pass pass = {.chain = start.chain,
                                          .head = start.head,
                                          .tweak = flags | BLAKE3_CHUNK_END | BLAKE3_ROOT,
                                          .load = start.load,
                                          .resumes = start.load};
        return records_start(message, pass, RECORDS_ONE_PASS, pass);
    }
    struct chunked *tree = tree_of(message);
    tree->position = tree->nodes = tree->piece_offset = 0;
    tree->key = key;
    tree->flags = flags;
    tree->ended = tree->in_batches = false;
    tree->long_output =
        flags != BLAKE3_DERIVE_KEY_CONTEXT && parameters->output_bits > 8 * BLAKE3_VALUE_BYTES;
    if (!tree->next_lane) /* Else it goes on from the last message, so all lanes get used. */
        tree->next_lane = message->lane;
    return continue_with(message, absorbing);
}

static enum progress take_derived_key(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    uint32_t key = place_address(message, PLACE_KEY);
    buffer_copy(key, place_address(message, PLACE_OUTPUT), BLAKE3_VALUE_BYTES);
    return start_string(message, key, BLAKE3_DERIVE_KEY_MATERIAL);
}

/* A root that is a chunk has been queued with its input. */
static enum progress end_string(struct message *message) {
    const struct chunked *tree = tree_of(message);
    if (tree->position > CHUNK_BITS) {
        if (!is_idle(message))
            return PROGRESS_WAITING;
        compress_root(message);
    }
    return continue_with(message,
                         tree->flags == BLAKE3_DERIVE_KEY_CONTEXT ? take_derived_key : output);
}

/* A block must be known to be the last when it is queued, so only an empty string may end with an
 * empty piece. A string has whole bytes, and fewer than 2^64 bits. */
static bool is_next_piece(const struct chunked *tree, const struct piece *piece) {
    if (tree->position + piece->bits < tree->position)
        return false;
    return piece->ends ? !(piece->bits % 8) && (piece->bits || !tree->position)
                       : piece->bits && !(piece->bits % BLOCK_BITS);
}

static HOT enum progress absorbing(struct message *message) {
    struct chunked *tree = tree_of(message);
    while (!tree->nodes || blake3_feed_parents(message, tree)) {
        if (tree->ended)
            return continue_with(message, end_string);
        if (!message->oldest)
            return PROGRESS_WAITING;
        if (!tree->piece_offset && !is_next_piece(tree, message->oldest))
            return message_fail(message, REFUSAL_BAD_LENGTH);
        if (!blake3_feed_chunks(message, tree))
            break;
    }
    /* If other engines' batches fill the DMA's queue, no event of this message will come. */
    bool blocked = DMA_HAS_BATCHES && tree->in_batches && !message->lane->groups;
    return blocked ? PROGRESS_AGAIN : PROGRESS_WAITING;
}

static enum progress start_keyed(struct message *message) {
    uint32_t key = place_address(message, PLACE_KEY);
    if (!take_whole_argument(message, key, BLAKE3_VALUE_BYTES))
        return without_argument(message);
    return start_string(message, key, BLAKE3_KEYED_HASH);
}

static enum progress start_unkeyed(struct message *message) {
    bool derives = message->parameters->derives_key;
    return start_string(message, NO_CHAIN, derives ? BLAKE3_DERIVE_KEY_CONTEXT : 0);
}

void blake3_complete(struct parameters *parameters) {
    parameters->start = parameters_have(parameters, ARGUMENT_KEY) ? start_keyed : start_unkeyed;
    parameters->all_lanes = true;
    parameters->derives_key = parameters_have(parameters, ARGUMENT_CUSTOMIZATION);
}
