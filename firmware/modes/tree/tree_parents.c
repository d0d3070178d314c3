/* Hashes the values of a tree's finished nodes into their parents, up to the root. */

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "modes/tree/tree_state.h"

/* Queues this level's finished nodes as input of their parent, if there are enough. */
static enum refusal feed_parent(struct message *message, struct tree *tree, uint32_t index) {
    struct level *level = &tree->levels[index], *above = level + 1;
    uint32_t number = tree->base + index + 1, taken = (uint32_t)level->taken;
    uint32_t fanout = node_log2(&message->parameters->tree, number);
    uint64_t last_child = low_mask(fanout);
    uint64_t child = level->taken & last_child;

    uint32_t count = level->ready - taken;
    bool final = count > last_child - child;
    if (final)
        count = (uint32_t)(last_child - child) + 1;
    bool closes = level->closed && taken + count == level->started;
    /* The newest node waits until it is known whether it is the last. */
    if (!final && !closes)
        count -= taken + count == level->started;
    if (!final && !closes && count < level->slots / 2)
        return REFUSAL_NONE;

    if (number > TREE_LEVELS)
        return REFUSAL_BAD_LENGTH;
    if (index + 1 == tree->height)
        tree_add_level(tree, message->parameters->engine, level->taken / (last_child + 1));
    if (may_use_runs(tree) && final && !child && !tree->leaf_lane) {
        if (tree_run_parents(message, tree, level, (level->ready - taken) >> fanout, fanout))
            above->closed = level->closed && (uint32_t)level->taken == level->started;
        /* The rest may be ready too. The end of any run calls this function again. */
        return REFUSAL_NONE;
    }
    if (has_runs(above))
        return REFUSAL_NONE;

    /* A descriptor stops at the end of the ring, so the rings need no alignment. */
    if (count > slots_to_ring_end(level, taken)) {
        count = slots_to_ring_end(level, taken);
        final = closes = false;
    }
    final |= closes;
    struct lane *lane = final && !free_slots(above) ? NULL : tree_lane_with_room(message, tree);
    tree->parents_wait |= !lane;
    if (!lane)
        return REFUSAL_NONE;

    struct dma_descriptor descriptor = {
        .address = slot_address(tree, level, taken),
        .ring = NO_RING,
        .size = count << tree->block_log2,
        .bits = 8 * count << tree->block_log2,
        .count = 8 * level->taken << tree->block_log2,
        .mode = message->parameters->algorithm->mode,
        .first = !child,
        .last = true,
        .load = true,
        .head = 1u << tree->block_log2,
        .chain = child ? level->parent : tree->chain,
        .tweak = SKEIN_TYPE_MESSAGE << SKEIN_TWEAK_TYPE | !final << SKEIN_TWEAK_PAUSE | number,
        .result = final ? slot_address(tree, above, above->started) : level->parent,
    };
    level->parent_done = false;
    level->parent_flag = final ? start_node(above) : &level->parent_done;
    lane_submit(lane, &descriptor, (struct job){0}, level->parent_flag);
    level->taken += count;
    above->closed = closes;
    return REFUSAL_NONE;
}

static void note_ready(struct level *level) {
    if (has_runs(level))
        return;
    uint32_t ready = level->ready;
    while (ready != level->started && level->done[ready & (level->slots - 1)])
        ready++;
    level->ready = ready;
}

static bool parent_has_ended(const struct level *level) {
    return level->parent_flag && *level->parent_flag;
}

/* Advances every level, from the top down: a level then sees the slots freed just above it. */
static COLD enum progress advance_parents(struct message *message, struct tree *tree) {
    const struct tree_shape *shape = &message->parameters->tree;
    tree->parents_wait = false;
    for (uint32_t index = tree->height; index--;) {
        struct level *level = &tree->levels[index];
        note_ready(level);
        if (parent_has_ended(level)) {
            level->parent_flag = NULL;
            level->freed = (uint32_t)level->taken;
        }

        enum refusal refusal = REFUSAL_NONE;
        bool alone = level->closed && level->started == 1 && !level->taken;
        bool top = shape->to ? tree->base + index == shape->to : alone;
        if (top && level->started - level->first > 1) {
            refusal = REFUSAL_BAD_LENGTH;
        } else if (top && level->closed && level->ready == level->started) {
            uint32_t root =
                tree->lone_value ? level->parent : slot_address(tree, level, level->first);
            buffer_copy(tree->chain, root, 1u << tree->block_log2);
            return PROGRESS_FINISHED;
        } else if (!top && !level->parent_flag && level->ready != (uint32_t)level->taken) {
            refusal = feed_parent(message, tree, index);
        }
        if (refusal)
            return message_fail(message, refusal);
    }

    const struct level *leaves = tree->levels;
    uint64_t last_child = low_mask(node_log2(shape, tree->base + 1));
    uint64_t after_next = last_child - (leaves->taken & last_child);
    tree->due = (uint32_t)leaves->taken +
                (after_next < leaves->slots / 2 ? after_next + 1 : leaves->slots / 2);
    return PROGRESS_WAITING;
}

/* A quick test, as most turns only have a new leaf to queue. */
static bool parents_have_work(struct tree *tree) {
    struct level *leaves = tree->levels;
    note_ready(leaves);
    for (const struct level *level = leaves; level < leaves + tree->height; level++)
        if (parent_has_ended(level))
            return true;
    bool enough = (int32_t)(leaves->ready - tree->due) >= 0;
    bool all = leaves->closed && leaves->ready == leaves->started;
    return tree->parents_wait || ((enough || all) && !leaves->parent_flag);
}

enum progress tree_feed_parents(struct message *message, struct tree *tree) {
    bool retired = may_use_runs(tree) && tree_retire_runs(message, tree);
    return retired || parents_have_work(tree) ? advance_parents(message, tree) : PROGRESS_WAITING;
}
