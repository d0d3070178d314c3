/* The library's back end on hashsoc; api/hash_library.h includes it. */
#pragma once

#include "csr.h"
#include "program/events.h"
#include "scheduler/message.h"

#define HASH_ENGINE_COUNT ENGINE_COUNT
#define HASH_LANE_COUNT LANE_COUNT
#define HASH_HAS_BATCHES DMA_HAS_BATCHES
#define HASH_HAS_TREES (TREE_COUNT > 0)
#define HASH_HOT
#define HASH_FLAT HOT
#define HASH_WARM WARM
#define HASH_COLD __attribute__((noinline))

/* Four of them lie as in the DMA's register, which saves moving them there. */
enum {
    HASH_FIRST = 1 << CSR_DMA_PUSH_FIRST_OFFSET,
    HASH_LOAD = 1 << CSR_DMA_PUSH_LOAD_OFFSET,
    HASH_LAST = 1 << CSR_DMA_PUSH_LAST_OFFSET,
    HASH_SAVE = 1 << CSR_DMA_PUSH_SAVE_OFFSET,
    HASH_PAD = 1,
    HASH_ZEROS = 2,
    HASH_STAY = 4,
};

static inline const struct hash_engine *hash_engine_at(uint32_t index) {
    return &engines[index];
}

static inline bool hash_has_failed(const struct hash_engine *engine) {
    return health[ENGINE_COUNT > 1 ? engine->index : 0].disabled;
}

/* Whether the text lies in the ROM. */
static inline bool hash_is_constant(const char *text) {
    extern const char hash_data_image[]; /* Where the program's constants end. */
    return (uintptr_t)text < (uintptr_t)hash_data_image;
}

/* Batches outlast their calls. */
static inline bool hash_has_work(void) {
    return events.finished != events.started;
}

static inline void hash_finish_work(void) {
    events_await_batches(events.started);
}

/* passes.c */

/* Whether the latest batch had this prefix. */
bool hash_is_prefix(const struct hash_context *context);

/* Wipes what the latest batch has copied from its prefix or its options. */
void hash_forget_batch(void);

/* Starts `count` jobs like the context's next, of `size` bytes and one result each, once all
 * earlier ones have finished. With `advance`, `sent` counts on from one to the next. Returns false,
 * and does nothing, if the DMA cannot reach the data. */
bool hash_send_many(struct hash_context *context, const void *data, size_t size, size_t count,
                    void *results, bool advance);

/* Waits for them, and copies some of their results. */
void hash_receive_many(struct hash_context *context, void *to, const void *results, size_t size);

/* trees.c */

/* In place of the calls of `hash_begin_calls`. */
enum hash_status hash_open_tree(struct hash_context *context, const struct hash_request *request);

/* As `hash_run`. With an `output`, it ends the tree and writes so many `bytes`. */
void hash_send_to_tree(struct hash_context *context, size_t held, const uint8_t *data, size_t size,
                       uint8_t *output, size_t bytes);

/* Ends the tree that has this lane, and frees all its lanes. */
void hash_drop_tree(uint32_t lane);
