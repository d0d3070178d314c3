/* Queues many whole nodes of a level as one batch, so that the CPU's time does not grow with their
 * number. The DMA advances Skein's position from node to node, and stores their values in
 * consecutive slots of the level's ring.
 *
 * A run of leaves takes a quarter of their ring. Two such runs are in the DMA, while the other
 * half of the ring waits for its parents. */

#include <stddef.h>

#include "modes/tree/tree_state.h"

#define LEAF_RUNS 2

/* Nodes of equal size, one behind the other. */
struct input {
    uint64_t position; /* Of the first, in bits. */
    uint32_t address, node_bytes;
    uint8_t ring;
    struct piece *piece;
};

/* There must be room for a group, and `count` free slots before the end of the ring. */
static struct run *start_run(struct message *message, struct tree *tree, struct level *level,
                             const struct input *input, uint32_t count) {
    const struct parameters *parameters = message->parameters;
    uint32_t block = 1u << tree->block_log2, number = tree->base + (level - tree->levels);
    const struct dma_format format = {
        .count = input->position,
        .tweak = SKEIN_TYPE_MESSAGE << SKEIN_TWEAK_TYPE | number,
        .chain = tree->chain,
        .head = block,
        .result_stride = block,
        .lane = message->lane->number,
        .lanes = message->lane_count,
        .ring = input->ring,
        .mode = parameters->algorithm->mode,
        .first = true,
        .load = true,
        .advance = true,
        .shared = true,
    };
    const struct dma_batch batch = {
        .address = input->address,
        .stride = input->node_bytes,
        .size = input->node_bytes,
        .bits = 8 * input->node_bytes,
        .result = slot_address(tree, level, level->started),
        .messages = count,
        .report = true,
    };
    dma_set_format(&format);
    dma_push_batch(&batch);
    lane_note_group(message->lane, (struct job){input->piece, NOT_INPUT});

    level->runs++;
    level->started += count;
    struct run *run = &tree->runs[tree->runs_queued++ % MAX_GROUPS];
    *run = (struct run){level, level->started, 0};
    return run;
}

uint32_t tree_run_leaves(struct message *message, struct tree *tree, uint32_t count) {
    struct level *leaves = tree->levels;
    if (leaves->runs ? leaves->runs == LEAF_RUNS : leaves->ready != leaves->started)
        return 0;
    count = smaller(count, leaves->slots / (2 * LEAF_RUNS));
    count = smaller(count, slots_to_ring_end(leaves, leaves->started));
    if (count > free_slots(leaves) || !lanes_have_room_for_group(1))
        return 0;

    struct piece *piece = message->oldest;
    const struct input input = {tree->position, piece_address(piece, tree->piece_offset),
                                (uint32_t)tree->leaf_bits / 8, piece->ring, piece};
    start_run(message, tree, leaves, &input, count);
    return count;
}

uint32_t tree_run_parents(struct message *message, struct tree *tree, struct level *level,
                          uint32_t count, uint32_t fanout) {
    struct level *above = level + 1;
    uint32_t taken = (uint32_t)level->taken;
    count = smaller(count, slots_to_ring_end(level, taken) >> fanout);
    count = smaller(count, smaller(free_slots(above), slots_to_ring_end(above, above->started)));
    if (!count || !lanes_have_room_for_group(1))
        return 0;

    const struct input input = {8 * level->taken << tree->block_log2,
                                slot_address(tree, level, taken), 1u << (fanout + tree->block_log2),
                                NO_RING, NULL};
    struct run *run = start_run(message, tree, above, &input, count);
    level->taken += count << fanout;
    run->taken = (uint32_t)level->taken;
    return count;
}

bool tree_retire_runs(const struct message *message, struct tree *tree) {
    uint8_t finished = tree->runs_queued - message->lane->groups;
    bool any = tree->runs_finished != finished;
    while (tree->runs_finished != finished) {
        const struct run *run = &tree->runs[tree->runs_finished++ % MAX_GROUPS];
        run->level->runs--;
        run->level->ready = run->started;
        if (run->level != tree->levels)
            run->level[-1].freed = run->taken;
    }
    return any;
}
