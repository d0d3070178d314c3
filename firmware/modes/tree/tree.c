/* The input streams in, and each leaf goes to a lane with room. The values of each level's nodes
 * wait in a small ring until their parent takes them, a few at a time; between such turns the
 * parent is only a chaining value in the buffer. So memory grows with the height alone, however
 * wide the nodes are. The first ring is deep enough to keep every lane busy. */

#include "modes/tree/tree.h"

#include <stddef.h>

#include "attributes.h"
#include "modes/tree/tree_state.h"

static struct tree trees[TREE_COUNT ? TREE_COUNT : 1];
static bool input_is_on_chip;

void tree_set_input_on_chip(bool on_chip) {
    if (DMA_HAS_BATCHES && TREE_COUNT > 0)
        input_is_on_chip = on_chip;
}

static uint32_t base_level(const struct tree_shape *shape) {
    return shape->from ? shape->from : 1;
}

static uint32_t block_log2(const struct parameters *parameters) {
    return __builtin_ctz(parameters->algorithm->block_bytes);
}

bool tree_is_possible(const struct parameters *parameters) {
    const struct tree_shape *shape = &parameters->tree;
    uint32_t base = base_level(shape);
    if (!shape->fanout || shape->height < 2 || base > shape->height || base > TREE_LEVELS)
        return false;
    if (shape->in_hardware)
        return shape->leaf <= parameters->engine->tree_limits[0] &&
               shape->fanout <= parameters->engine->tree_limits[1] && !shape->from && !shape->to &&
               !shape->offset;
    if (!shape->to)
        return !shape->offset;

    uint32_t span_log2 = block_log2(parameters);
    for (uint32_t level = base; level <= shape->to; level++)
        span_log2 += node_log2(shape, level);
    return shape->to >= base && shape->to < shape->height && shape->to <= TREE_LEVELS &&
           !(shape->offset & low_mask(span_log2)) && shape->offset <= INT64_MAX / 8;
}

static struct tree *tree_of(const struct message *message) {
    return &trees[message->parameters->engine->tree_index];
}

static stage advance;

enum progress tree_start(struct message *message, uint32_t chain, stage *then) {
    const struct tree_shape *shape = &message->parameters->tree;
    struct tree *tree = tree_of(message);
    tree->chain = chain;
    tree->then = then;
    tree->base = (uint8_t)base_level(shape);
    tree->block_log2 = (uint8_t)block_log2(message->parameters);
    tree->leaf_bits = low_mask(3 + tree->block_log2 + node_log2(shape, tree->base)) + 1;
    tree->position = 8 * shape->offset;
    tree->leaf_lane = NULL;
    tree->next_lane = message->lane;
    tree->piece_offset = tree->height = 0;
    tree->parents_wait = true;
    tree->lone_value = false;
    if (DMA_HAS_BATCHES) {
        tree->runs_allowed = input_is_on_chip;
        tree->runs_queued = tree->runs_finished = 0;
        tree->group_open = false;
    }
    tree_add_level(tree, message->parameters->engine, tree->position / tree->leaf_bits);
    return continue_with(message, advance);
}

static HOT enum progress advance(struct message *message) {
    struct tree *tree = tree_of(message);
    enum progress progress = tree_feed_parents(message, tree);
    if (progress == PROGRESS_FINISHED)
        return continue_with(message, tree->then);
    enum refusal refusal = tree_feed_leaves(message, tree);
    if (may_use_runs(tree))
        tree_close_group(message, tree);
    return refusal ? message_fail(message, refusal) : progress;
}
