/* The layout of a context. Include <hashsoc.h>, and not this. */
#pragma once

#include "hash_target.h"

struct hash_choice {
    const struct hash_engine *engine;
    const struct hash_algorithm *algorithm;
};

/* It holds no pointer to itself, so it can be copied as bytes. */
struct hash_context {
    size_t digest_bytes; /* What `hash_final` will write. The rest is the library's own. */
    uint32_t phase;      /* enum hash_phase */
    union {
        struct hash_choice choice;
        struct {
            const struct hash_engine *engine;
            const struct hash_algorithm *algorithm;
        };
    };
    const struct hash_construction *construction; /* NULL if padding is enough. */
    const struct hash_padding *padding;
    uint64_t sent; /* Bytes of the present call that the engine has had. */
    uint32_t tweak, output_bytes;
    uint32_t held;    /* Bytes in `pending`. While a sponge squeezes, those left of its result. */
    uint32_t version; /* Differs between contexts that have had different input. */
    uint32_t lane, serial; /* The lane holds this context's state while it has the same serial. */
    uint32_t chain_bytes;  /* Of `chain`, which any other lane must load first. */
    enum hash_status failure;
    bool needs_lane; /* The state is nowhere but in the lane. */
    bool is_whole;   /* It only pads, and `pending` has all its input. */
    bool secret, is_tree;

    /* A saved state, a chaining value, a salt, or a sponge's latest result. */
    uint32_t chain[224 / 4];
    uint8_t pending[832]; /* KMAC needs 672. Both sizes are whole rows of `hash_wipe_rows`. */

    /* Only for a message with options, or of Skein or BLAKE3. */
    uint32_t key[HASH_MAX_BLOCK_BYTES / 4], key_bytes, salt[8];
    uint8_t trailer[7], trailer_bytes;
    struct {
        uint64_t squeezed;
        uint32_t flags, depth;
        uint32_t values[HASH_TREE_LEVELS + 1][8];
    } blake3;
};
