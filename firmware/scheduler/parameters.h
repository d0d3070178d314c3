/* What is to be computed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "catalogue.h"

struct message;

/* The state to resume from is one more argument, after those that the host can name. */
#define ARGUMENT_STATE ARGUMENT_COUNT

enum progress {
    PROGRESS_WAITING,  /* For a piece or a job. */
    PROGRESS_AGAIN,    /* For its output callback. */
    PROGRESS_FINISHED, /* Its last output has gone. */
};

/* A stage of a message's construction. It does all that it can without waiting. It is called again
 * when a piece has come, when a job ends while pieces wait, and at the latest with the next result
 * or when the lane falls idle. */
typedef enum progress stage(struct message *message);

/* A Skein tree, or a part of one. Levels count from 1, the leaves. */
struct tree_shape {
    uint64_t offset;              /* Of the input, in bytes, within all the input of its level. */
    uint8_t leaf, fanout, height; /* Yl, Yf and Ym; all 0 without a tree. */
    uint8_t from;                 /* The level that the input is for; 0 stands for 1. */
    uint8_t to;       /* If not 0, give the chaining value of the one node at this level. */
    bool in_hardware; /* Leave the nodes to the engine's own controller. */
};

struct parameters {
    const struct hash_engine *engine;
    const struct hash_algorithm *algorithm;
    /* These two are set by `parameters_complete`. The first is NULL if padding is enough. */
    const struct hash_construction *construction;
    stage *start;
    uint32_t output_bits; /* 0 until then, for one result of the core. */
    uint8_t arguments;    /* A bit for each enum argument that comes before the message. */
    bool all_lanes;       /* The message takes its whole engine. Set by `parameters_complete`. */
    bool records;         /* The input is many short messages; see modes/records.h. */
    bool saves;           /* The output is the state; see modes/state.h. */
    bool derives_key;     /* The message and its output are keys. Set by `parameters_complete`. */
    struct tree_shape tree;
    uint64_t resumed_bits; /* Of the message, in the state that it starts from; or 0. */
};

static inline bool parameters_have(const struct parameters *parameters, enum argument argument) {
    return parameters->arguments >> argument & 1;
}

static inline bool parameters_save(const struct parameters *parameters) {
    return HAS_SAVED_STATE && parameters->saves;
}

static inline bool parameters_resume(const struct parameters *parameters) {
    return HAS_SAVED_STATE && parameters->resumed_bits;
}

/* Whether the message must be wiped. A saved state counts as a key. */
static inline bool parameters_are_secret(const struct parameters *parameters) {
    return (HAS_CALLS && parameters_have(parameters, ARGUMENT_KEY)) ||
           parameters_save(parameters) || parameters_resume(parameters) ||
           (HAS_BLAKE3 && parameters->derives_key);
}
