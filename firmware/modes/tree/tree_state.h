/* What the parts of the tree mode share: tree.c, tree_leaves.c, tree_parents.c and tree_runs.c. */
#pragma once

#include "scheduler/stages.h"

/* The most runs that can be unfinished. */
#define TREE_RUNS 8

/* The nodes of one level, numbered within the whole tree: freed <= taken <= ready <= started. The
 * low bits are enough for all but `taken`, which gives the parent its position.
 *
 * A level's unfinished nodes are either all in runs or all single descriptors. */
struct level {
    uint64_t taken;
    uint32_t first, started, ready, freed;
    uint32_t ring; /* Its address. The parent's chaining value lies at `parent`. */
    uint32_t parent;
    bool *done; /* For each slot of the ring, whether a single descriptor's value has come. */
    uint32_t slots;
    bool *parent_flag; /* While the parent has a job, the flag that its result will set. */
    bool parent_done;
    bool closed;  /* No more nodes will start. */
    uint8_t runs; /* How many of its runs are unfinished. */
};

/* Consecutive whole nodes of one level, queued as one batch. */
struct run {
    struct level *level;
    uint32_t started, taken; /* With this run: the level's `started`, and the `taken` below it. */
    uint8_t group;           /* The number of its group of batches. */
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
    bool lone_value, runs_allowed;
    bool group_open; /* The newest run is in a group that has no last batch yet. */
    uint8_t runs_queued, runs_finished, groups_closed; /* These counts wrap. */
    struct run runs[DMA_HAS_BATCHES ? TREE_RUNS : 1];
    struct level levels[TREE_LEVELS];
    bool done[TREE_MAX_SLOTS];
};

static inline uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* 2^log2 - 1, for sizes that may be far beyond any message. */
static inline uint64_t low_mask(uint32_t log2) {
    return log2 < 63 ? ((uint64_t)1 << log2) - 1 : INT64_MAX;
}

/* The log2 of the blocks in a node of this level. The highest level has one node, of any size. */
static inline uint32_t node_log2(const struct tree_shape *shape, uint32_t level) {
    return level >= shape->height ? 63 : level == 1 ? shape->leaf : shape->fanout;
}

static inline uint32_t slot_address(const struct tree *tree, const struct level *level,
                                    uint32_t node) {
    return level->ring + ((node & (level->slots - 1)) << tree->block_log2);
}

static inline uint32_t slots_to_ring_end(const struct level *level, uint32_t node) {
    return level->slots - (node & (level->slots - 1));
}

static inline uint32_t free_slots(const struct level *level) {
    return level->slots - (level->started - level->freed);
}

static inline bool *start_node(struct level *level) {
    bool *done = &level->done[level->started++ & (level->slots - 1)];
    *done = false;
    return done;
}

static inline bool may_use_runs(const struct tree *tree) {
    return DMA_HAS_BATCHES && tree->runs_allowed;
}

static inline bool has_runs(const struct level *level) {
    return DMA_HAS_BATCHES && level->runs;
}

/* Adds a level at the top. `first` is the number of its first node. */
void tree_add_level(struct tree *tree, const struct hash_engine *engine, uint64_t first);

/* The next lane that can take a single descriptor, or NULL. */
struct lane *tree_lane_with_room(struct message *message, struct tree *tree);

/* Queues as much of the input as there is room for. */
enum refusal tree_feed_leaves(struct message *message, struct tree *tree);

/* Notes finished nodes and queues their parents. Returns PROGRESS_FINISHED once the root is done.
 */
enum progress tree_feed_parents(struct message *message, struct tree *tree);

/* Queue a run of at most `count` whole nodes and return its length, or 0 if they must wait. Leaves
 * come from the oldest piece, and parents from the ready nodes of `level`. */
uint32_t tree_run_leaves(struct message *message, struct tree *tree, uint32_t count);
uint32_t tree_run_parents(struct message *message, struct tree *tree, struct level *level,
                          uint32_t count, uint32_t fanout);

/* Ends the group of any runs of parents that no run of leaves has followed. */
void tree_close_group(struct message *message, struct tree *tree);

/* Marks the nodes of finished runs as ready. Returns whether there were any. */
bool tree_retire_runs(const struct message *message, struct tree *tree);
