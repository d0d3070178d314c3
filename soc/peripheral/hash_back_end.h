/* The library's back end on an engine in a LiteX SoC; hash_library.h includes it. */
#pragma once

#include "hash_engine.h"

#define HASH_HAS_BATCHES 0
#define HASH_HAS_TREES 0

/* What a short message runs. It lies in one piece, so that it cannot evict itself from a small
 * direct-mapped instruction cache. */
#define HASH_HOT __attribute__((section(".text.hash_hot")))
#define HASH_FLAT HASH_HOT __attribute__((noinline, flatten))
#define HASH_WARM HASH_COLD
#define HASH_COLD __attribute__((noinline))

/* Programs are often built for size, which makes the library a fifth slower. */
#ifndef __clang__
#pragma GCC optimize("O2")
#endif

/* Four of them are bits of the register `control`. */
enum {
    HASH_FIRST = 1 << 16,
    HASH_LAST = 1 << 17,
    HASH_LOAD = 1 << 18,
    HASH_SAVE = 1 << 21,
    HASH_PAD = 1,
    HASH_ZEROS = 2,
    HASH_STAY = 4,
};

struct hash_engine {
    struct {
        uintptr_t address, blocks, count_low, count_high, tweak, control, busy, errors;
        uintptr_t ev_pending, ev_enable, result_next, cycles_low, cycles_high, ending;
    } registers;
    const struct hash_algorithm *algorithms;
    uint8_t index, algorithm_count, first_lane, lanes, state_bytes, port_bytes;
    bool has_side_band; /* Its core takes a count or a tweak. */
    bool loads;         /* It takes a chaining value or a salt. */
};

/* `write_library` writes it. */
extern const struct hash_engine *const hash_engines[HASH_ENGINE_COUNT];

#define hash_engine_at(index) hash_engines[index]
#define hash_has_failed(engine) false
#define hash_is_constant(text) false

/* Whether a job of `hash_update_start` may be running, on any engine. */
extern bool hash_in_background;
#define hash_has_work() hash_in_background
void hash_finish_work(void);

/* It has no batches in hardware, and no Skein trees. */
#define hash_is_prefix(context) false
#define hash_forget_batch() ((void)0)
#define hash_send_many(...) hash_nothing(0, __VA_ARGS__)
#define hash_receive_many(...) hash_nothing(0, __VA_ARGS__)
#define hash_open_tree(context, request) HASH_UNSUPPORTED
#define hash_send_to_tree(...) hash_nothing(0, __VA_ARGS__)
#define hash_drop_tree(lane) ((void)0)

static inline bool hash_nothing(int unused, ...) {
    return unused;
}
