/* Cuts a tree's input into leaves. */

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "modes/tree/tree_state.h"
#include "scheduler/padding.h"

/* The end of the input. One chaining value by itself is the root already. */
static COLD enum refusal take_tail(struct message *message, struct tree *tree) {
    const struct piece *tail = message->oldest;
    uint32_t block_bits = 8u << tree->block_log2;
    if ((tree->base > 1 && tail->bits % block_bits) ||
        (!tail->bits && (tree->position || tree->base > 1)))
        return REFUSAL_BAD_LENGTH;
    tree->lone_value = tree->base > 1 && !message->parameters->tree.to && !tree->position &&
                       tail->bits == block_bits;
    for (uint32_t at = 0; tree->lone_value && 8 * at < block_bits; at += 4)
        buffer_set_word(tree->levels[0].parent + at, buffer_word(piece_address(tail, at)));
    padding_append(message->parameters->algorithm, tail, 0);
    return REFUSAL_NONE;
}

/* Moves past `bits` of the oldest piece, which have been queued. */
static void consume(struct message *message, struct tree *tree, uint32_t bits) {
    bool all = 8 * tree->piece_offset + bits == message->oldest->bits;
    tree->position += bits;
    tree->piece_offset = all ? 0 : tree->piece_offset + bits / 8;
    tree->levels[0].closed = all && message->oldest->ends;
    if (all)
        drop_piece(message);
}

/* Queues as much of the oldest piece as belongs to one leaf. Returns false if it must wait. */
static bool feed_leaf(struct message *message, struct tree *tree) {
    struct level *leaves = tree->levels;
    struct piece *piece = message->oldest;
    struct lane *lane = tree->leaf_lane;
    bool first = !lane;
    if (first ? !free_slots(leaves) || !(lane = tree_lane_with_room(message, tree))
              : !lane_has_room(lane))
        return false;

    uint64_t left = first ? tree->leaf_bits : tree->leaf_left;
    uint32_t offset = tree->piece_offset, rest = piece->bits - 8 * offset;
    uint32_t bits = left < rest ? (uint32_t)left : rest, block = 1u << tree->block_log2;
    bool ends = piece->ends && bits == rest;
    struct dma_descriptor descriptor = {
        .address = piece_address(piece, offset),
        .ring = piece->ring,
        .size = bits ? ((bits + 7) / 8 + block - 1) & -block : block,
        .bits = bits,
        .count = tree->position,
        .mode = message->parameters->algorithm->mode,
        .first = first,
        .last = ends || bits == left,
        .load = first,
        .head = first ? block : 0,
        .chain = tree->chain,
        .tweak = SKEIN_TYPE_MESSAGE << SKEIN_TWEAK_TYPE | tree->base,
        .result = slot_address(tree, leaves, leaves->started),
    };
    struct job job = {piece, next_multiplier(message, bits)};
    lane_submit(lane, &descriptor, job, descriptor.last ? start_node(leaves) : NULL);

    tree->leaf_left = left - bits;
    tree->leaf_lane = descriptor.last ? NULL : lane;
    consume(message, tree, bits);
    return true;
}

/* Queues the oldest piece's next leaves, as a run if they are whole. Returns false if it must wait.
 */
static COLD bool feed_run(struct message *message, struct tree *tree) {
    uint32_t rest = message->oldest->bits - 8 * tree->piece_offset;
    if (tree->leaf_lane || tree->leaf_bits > rest)
        /* A run would put its own nodes between the parts of this leaf. */
        return !message->lane->groups && !tree->group_open && feed_leaf(message, tree);

    uint32_t leaf_bits = (uint32_t)tree->leaf_bits;
    uint32_t count = tree_run_leaves(message, tree, rest / leaf_bits);
    if (count)
        consume(message, tree, count * leaf_bits);
    return count;
}

enum refusal tree_feed_leaves(struct message *message, struct tree *tree) {
    while (message->oldest) {
        enum refusal refusal =
            message->oldest->ends && !tree->piece_offset ? take_tail(message, tree) : REFUSAL_NONE;
        if (refusal)
            return refusal;
        if (!(may_use_runs(tree) ? feed_run(message, tree) : feed_leaf(message, tree)))
            break;
    }
    return REFUSAL_NONE;
}
