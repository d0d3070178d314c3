#include "modes/tree/tree_state.h"

#include <stddef.h>

/* The rings follow each other from the start of the shared space, with the sizes that
 * `Plan.tree_slots` gives. The parents' chaining values lie at its end. */
void tree_add_level(struct tree *tree, const struct hash_engine *engine, uint64_t first) {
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
