/* The input streams in, and each leaf goes to a lane with room. The values of each level's nodes
 * wait in a small ring until their parent takes them, a few at a time; between such turns the
 * parent is only a chaining value in the buffer. So memory grows with the height alone, however
 * wide the nodes are. The first ring is deep enough to keep every lane busy. */

#include "modes/tree.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "scheduler/padding.h"
#include "scheduler/stages.h"

/* The nodes of one level, numbered within the whole tree: freed <= taken <= ready <= started. The
 * low bits are enough for all but `taken`, which gives the parent its position. */
struct level {
    uint64_t taken;
    uint32_t first, started, ready, freed;
    uint32_t ring; /* Its address. The parent's chaining value lies at `parent`. */
    uint32_t parent;
    bool *done; /* For each slot of the ring, whether its value has come. */
    uint32_t slots;
    bool closed;       /* No more nodes will start. */
    bool *parent_flag; /* While the parent has a job, the flag that its result will set. */
    bool parent_done, upper_done[TREE_UPPER_SLOTS];
};

struct tree {
    uint64_t leaf_bits, leaf_left, position;
    struct lane *leaf_lane; /* Of the leaf that has had only part of its input. */
    struct lane *next_lane;
    stage *then;
    uint32_t chain, piece_offset;
    uint32_t due;         /* Once so many leaves are ready, their parent has work. */
    bool parents_wait;    /* For a lane. */
    uint8_t base, height; /* The number of the lowest level, and the levels in use. */
    uint8_t block_log2;
    bool lone_value;
    bool leaf_done[TREE_MAX_LEAF_SLOTS];
    struct level levels[TREE_LEVELS];
};

static struct tree trees[TREE_COUNT ? TREE_COUNT : 1];

/* 2^log2 - 1, for sizes that may be far beyond any message. */
static uint64_t low_mask(uint32_t log2) {
    return log2 < 63 ? ((uint64_t)1 << log2) - 1 : INT64_MAX;
}

static uint32_t base_level(const struct tree_shape *shape) {
    return shape->from ? shape->from : 1;
}

/* The log2 of the blocks in a node of this level. The highest level has one node, of any size. */
static uint32_t node_log2(const struct tree_shape *shape, uint32_t level) {
    return level >= shape->height ? 63 : level == 1 ? shape->leaf : shape->fanout;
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

/* `first` is the number of its first node. */
static struct level *add_level(struct tree *tree, const struct engine *engine, uint64_t first) {
    uint32_t index = tree->height++, slots = engine->leaf_slots, low = (uint32_t)first;
    struct level *level = &tree->levels[index];
    *level =
        (struct level){.taken = first, .first = low, .started = low, .ready = low, .freed = low};
    level->slots = index ? TREE_UPPER_SLOTS : slots;
    level->done = index ? level->upper_done : tree->leaf_done;
    uint32_t ring = index ? slots + (index - 1) * TREE_UPPER_SLOTS : 0;
    uint32_t parent = slots + TREE_LEVELS * TREE_UPPER_SLOTS + index;
    level->ring = engine->shared_space + (ring << tree->block_log2);
    level->parent = engine->shared_space + (parent << tree->block_log2);
    return level;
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
    add_level(tree, message->parameters->engine, tree->position / tree->leaf_bits);
    return continue_with(message, advance);
}

static uint32_t slot_address(const struct tree *tree, const struct level *level, uint32_t node) {
    return level->ring + ((node & (level->slots - 1)) << tree->block_log2);
}

static bool has_free_slot(const struct level *level) {
    return level->started - level->freed < level->slots;
}

static bool *start_node(struct level *level) {
    bool *done = &level->done[level->started++ & (level->slots - 1)];
    *done = false;
    return done;
}

static struct lane *lane_with_room(struct message *message, struct tree *tree) {
    struct lane *first = message->lane, *end = first + message->lane_count;
    struct lane *start = tree->next_lane, *next = start;
    do {
        struct lane *lane = next++;
        next = next == end ? first : next;
        if (lane_has_room(lane) && lane != tree->leaf_lane) {
            tree->next_lane = next;
            return lane;
        }
    } while (next != start);
    return NULL;
}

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

/* Queues as much of the oldest piece as belongs to one leaf. Returns false if it must wait. */
static bool feed_leaf(struct message *message, struct tree *tree) {
    struct level *leaves = tree->levels;
    struct piece *piece = message->oldest;
    struct lane *lane = tree->leaf_lane;
    bool first = !lane;
    if (first ? !has_free_slot(leaves) || !(lane = lane_with_room(message, tree))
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

    tree->position += bits;
    tree->leaf_left = left - bits;
    tree->leaf_lane = descriptor.last ? NULL : lane;
    tree->piece_offset = bits == rest ? 0 : offset + bits / 8;
    leaves->closed = ends;
    if (bits == rest)
        drop_piece(message);
    return true;
}

/* Queues this level's finished nodes as input of their parent, if there are enough. */
static enum refusal feed_parent(struct message *message, struct tree *tree, uint32_t index) {
    struct level *level = &tree->levels[index], *above = level + 1;
    uint32_t number = tree->base + index + 1, taken = (uint32_t)level->taken;
    uint64_t last_child = low_mask(node_log2(&message->parameters->tree, number));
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
        add_level(tree, message->parameters->engine, level->taken / (last_child + 1));
    final |= closes;
    struct lane *lane = final && !has_free_slot(above) ? NULL : lane_with_room(message, tree);
    tree->parents_wait |= !lane;
    if (!lane)
        return REFUSAL_NONE;

    struct dma_descriptor descriptor = {
        .address = slot_address(tree, level, taken),
        .ring = (uint8_t)(tree->block_log2 + __builtin_ctz(level->slots)),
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

/* A quick test, as most calls of `advance` only have a new leaf to queue. */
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

static HOT enum progress advance(struct message *message) {
    struct tree *tree = tree_of(message);
    enum progress progress =
        parents_have_work(tree) ? advance_parents(message, tree) : PROGRESS_WAITING;
    if (progress == PROGRESS_FINISHED)
        return continue_with(message, tree->then);

    while (message->oldest) {
        enum refusal refusal =
            message->oldest->ends && !tree->piece_offset ? take_tail(message, tree) : REFUSAL_NONE;
        if (refusal)
            return message_fail(message, refusal);
        if (!feed_leaf(message, tree))
            break;
    }
    return progress;
}
