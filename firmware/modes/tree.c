/* The input streams in, and each leaf goes to a lane with room. The values of each level's nodes
 * wait in a small ring until their parent takes them, a few at a time; between such turns the
 * parent is only a chaining value in the buffer. So memory grows with the height alone, however
 * wide the nodes are. The first ring is deep enough to keep every lane busy. */

#include "modes/tree.h"

#include <stddef.h>

#include "attributes.h"
#include "modes/tree_state.h"

static struct tree trees[TREE_COUNT ? TREE_COUNT : 1];
static bool input_is_on_chip;

void tree_set_input_on_chip(bool on_chip) {
    if (DMA_HAS_BATCHES && TREE_COUNT)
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

/* The rings follow each other from the start of the shared space, with the sizes that
 * `Plan.tree_slots` gives. The parents' chaining values lie at its end. */
void tree_add_level(struct tree *tree, const struct engine *engine, uint64_t first) {
    uint32_t index = tree->height++, low = (uint32_t)first, slots = engine->leaf_slots, before = 0;
    for (uint32_t i = 0; i < index; i++) {
        before += slots;
        slots = DMA_HAS_BATCHES ? slots / TREE_SLOTS_RATIO : 0;
        slots = slots > TREE_UPPER_SLOTS ? slots : TREE_UPPER_SLOTS;
    }
    uint32_t end = engine->shared_space + engine->shared_space_bytes;
    tree->levels[index] = (struct level){
        .taken = first,
        .first = low,
        .started = low,
        .ready = low,
        .freed = low,
        .ring = engine->shared_space + (before << tree->block_log2),
        .parent = end - ((index + 1) << tree->block_log2),
        .done = &tree->done[before],
        .slots = slots,
    };
}

struct lane *tree_lane_with_room(struct message *message, struct tree *tree) {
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
    return refusal ? message_fail(message, refusal) : progress;
}
