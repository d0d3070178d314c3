/* A construction says which calls of its core an algorithm makes. A call hashes one padded string.
 *
 * It only describes them, and touches no hardware. modes/calls.c runs them for messages from the
 * link, and api/hash_calls.c for programs, on hashsoc and in other SoCs. A member NAME of
 * `Construction` in gateware/family.py is the `hash_name_construction` of a file in this folder. */
#pragma once

#include "hash_algorithm.h"
#include "hash_bytes.h"

#define HASH_MAX_TRAILER_BYTES 5

/* What a construction knows of a message. */
struct hash_request {
    const struct hash_algorithm *algorithm;
    uint32_t output_bits;
    uint32_t tree;   /* Skein's Yl, Yf and Ym from the lowest byte up, or 0. */
    uint32_t number; /* Of the result that the output call is to give, from 0. */
    /* Only the `copied` arguments are sure to be here. An absent one has the size 0. */
    struct hash_string {
        const void *data;
        uint32_t size;
    } strings[ARGUMENT_COUNT];
};

/* What follows the message. */
struct hash_ending {
    const struct hash_padding *padding; /* If not NULL, it replaces the algorithm's. */
    uint8_t trailer[HASH_MAX_TRAILER_BYTES], trailer_bytes;
};

/* What a call puts round its input. Both addresses are given and aligned; the rest starts as 0. */
struct hash_frame {
    hash_word *chain;      /* Room for a block. */
    uint8_t *prefix;       /* Room for a block or, with no `chain`, for the `made_up_blocks`. */
    uint32_t chain_bytes;  /* If not 0, the core loads `chain` first. */
    uint32_t prefix_bytes; /* These go ahead of the input. Ahead of a message, whole blocks. */
    struct hash_ending ending;
};

struct hash_call {
    void (*write)(const struct hash_request *request, struct hash_frame *frame); /* Or NULL. */
    uint32_t tweak;
    uint8_t argument; /* The input of an early call with no `write`. Absent, there is no call. */
};

struct hash_construction {
    const struct hash_call *early; /* These come before the message's call. */
    uint8_t early_count;
    /* Each call starts from the result of the one before, and the first from zeros. */
    bool chained;
    /* A key of more than a block is replaced by its digest. `write` gets it in aligned words. */
    bool shortens_key;
    struct hash_call message;
    /* With a `write`, each result of this call is a part of the output. Unless the calls are
     * `chained`, its input is the message's result, and its prefix is one block. */
    struct hash_call output;
};

/* Adds bytes to the prefix. */
static inline void hash_frame_add(struct hash_frame *frame, const void *data, uint32_t size) {
    hash_copy_bytes(frame->prefix + frame->prefix_bytes, data, size);
    frame->prefix_bytes += size;
}

/* Adds zeros to the prefix, up to whole blocks. */
static inline void hash_frame_fill(struct hash_frame *frame, const struct hash_request *request) {
    uint32_t past = hash_past_blocks(request->algorithm, frame->prefix_bytes);
    uint32_t end = frame->prefix_bytes + (past ? request->algorithm->block_bytes - past : 0);
    while (frame->prefix_bytes % 4)
        frame->prefix[frame->prefix_bytes++] = 0;
    hash_wipe(frame->prefix + frame->prefix_bytes, end - frame->prefix_bytes);
    frame->prefix_bytes = end;
}
