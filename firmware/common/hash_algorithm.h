/* An algorithm of one engine. The build writes these tables from the families' descriptions. */
#pragma once

#include <stddef.h>

#include "hash_constants.h"
#include "hash_padding.h"

/* As `most`: no limit. */
#define HASH_ANY_SIZE UINT16_MAX

/* What it takes beside its message; see `Takes` in gateware/family.py. */
struct hash_takes {
    const struct hash_construction *construction; /* NULL if it only pads, or is BLAKE3. */
    uint32_t most_bits; /* Of output; 0 if it has only its usual length. */
    struct hash_sizes {
        uint16_t least, most;
    } sizes[ARGUMENT_COUNT];
    uint16_t chunk_bytes; /* If not 0, every message is a tree over such chunks, on all lanes. */
    uint8_t copy_blocks;  /* They hold the `copied` arguments and HMAC's key, or a result. */
    uint8_t arguments, required, copied, in_records; /* A bit for each enum argument. */
    bool exclusive : 1;                              /* It takes one argument at most. */
    bool salted : 1;  /* The engine loads a salt ahead of every call. */
    bool records : 1; /* It takes records, with the arguments `in_records`. */
    bool saved_state : 1;
    bool whole_bytes : 1; /* Of the message, and of the output. */
    bool has_tree : 1;    /* It takes a Skein tree's shape. */
};

struct hash_algorithm {
    const char *name;
    const struct hash_takes *takes;
    struct hash_padding padding;
    uint16_t block_bytes, digest_bytes; /* The latter is one result of the core. */
    uint16_t usual_bytes;               /* Its default length of output. */
    uint8_t mode;                       /* The value of the core's side band. */
    /* With no arguments, its usual output is the start of the padded message's one result. */
    bool plain : 1;
    bool only_pads : 1;  /* It is `plain`, and the engine loads no salt. */
    bool extendable : 1; /* A shorter output is the start of a longer one. */
    bool sponge : 1;     /* Each further block of zeros that is marked `last` gives more output. */
};

/* Whether it takes these arguments together, and gives this length of output. */
static inline bool hash_is_allowed(const struct hash_algorithm *algorithm, uint32_t arguments,
                                   uint32_t output_bits) {
    const struct hash_takes *takes = algorithm->takes;
    return !(arguments & ~takes->arguments) && !(takes->required & ~arguments) &&
           !(takes->exclusive && arguments & (arguments - 1)) &&
           (output_bits <= takes->most_bits || output_bits == 8u * algorithm->usual_bytes) &&
           !(takes->whole_bytes && output_bits % 8);
}

/* The construction that such a message needs, or NULL if padding is enough. */
static inline const struct hash_construction *
hash_construction_for(const struct hash_algorithm *algorithm, uint32_t arguments,
                      uint32_t output_bits) {
    bool plain = algorithm->plain && !(arguments & ~(algorithm->takes->salted << ARGUMENT_SALT)) &&
                 (algorithm->sponge || output_bits == 8u * algorithm->digest_bytes);
    return plain ? NULL : algorithm->takes->construction;
}

/* `bytes` modulo the size of a block. A division takes 35 cycles, so it is avoided if possible. */
static inline uint32_t hash_past_blocks(const struct hash_algorithm *algorithm, uint32_t bytes) {
    uint32_t block = algorithm->block_bytes;
    return block & (block - 1) ? bytes % block : bytes & (block - 1);
}

/* Whether padding adds nothing to whole blocks, so that the core must be told which is last. */
static inline bool hash_marks_last_block(const struct hash_algorithm *algorithm) {
    return !algorithm->padding.least_bits;
}
