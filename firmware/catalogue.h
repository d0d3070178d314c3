/* What this SoC holds. The build writes these tables from the families' descriptions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/hash_algorithm.h"
#include "common/hash_bytes.h"
#include "config.h"

/* The first `bits` bits of the pattern that starts with `seed` have this digest. Each argument,
 * such as a key, is the start of the same pattern. */
struct known_answer {
    uint32_t signature; /* The digest's FNV-1a hash. Whole digests would not fit a small ROM. */
    uint16_t bits;
    uint8_t algorithm; /* Its index among the engine's. */
    uint8_t digest_bytes, seed, arguments, argument_bytes;
#if TREE_COUNT
    uint8_t tree[3];
#endif
};

struct hash_engine {
    const char *name;
    const struct hash_algorithm *algorithms;
    const struct known_answer *answers;
    uint32_t workspace, workspace_bytes; /* In the buffer: the first lane's, and each one's size. */
    uint32_t shared_space, shared_space_bytes; /* For a message that has all the lanes. */
    uint32_t clock_hz;
    uint32_t load_bytes; /* Of a message of its first algorithm in the load test. */
    uint16_t leaf_slots;
    uint16_t state_bytes, state_space; /* A saved state, and its room; 0 if it has none. */
    uint16_t tail_bytes; /* The most that a message's last bytes take with their padding. */
    uint16_t
        initial_bytes; /* Zeros to send ahead of each message, from which it computes its IV. */
    uint8_t first_port, ports; /* Of the DMA. */
    uint8_t index, first_lane, lanes, algorithm_count, port_bytes, tree_index;
    uint8_t answer_count, tree_answer_count; /* Those with a tree come after the others. */
    uint8_t tree_limits[2]; /* The largest Yl and Yf of its tree controller; 0 if it has none. */
    bool loads;
};

extern const struct hash_engine engines[ENGINE_COUNT];

/* The description that the host reads, as JSON. */
extern const char description[DESCRIPTION_BYTES + 1];

/* Points to the last digit of each engine's number of lanes in `description`. */
extern const char *const described_lanes[ENGINE_COUNT];
