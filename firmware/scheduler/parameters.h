/* What is to be computed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "config.h"

struct message;

enum progress {
    PROGRESS_WAITING,  /* For a piece or a job. */
    PROGRESS_AGAIN,    /* For its outlet. */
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

struct recipe {
    const struct engine *engine;
    const struct algorithm *algorithm;
    stage *start;         /* Set by `recipe_complete`. */
    uint32_t output_bits; /* 0 until then, for the algorithm's own length. */
    uint8_t arguments;    /* A bit for each enum argument that comes before the message. */
    struct tree_shape tree;
};

/* Checks that a recipe can be followed, and fills in what it leaves open. */
enum refusal recipe_complete(struct recipe *recipe);

static inline bool recipe_has(const struct recipe *recipe, enum argument argument) {
    return recipe->arguments >> argument & 1;
}

/* A construction's share of `recipe_complete`. Only those that the build names are linked. */
typedef enum refusal construction(struct recipe *recipe);
construction construction_padded, construction_sponge, construction_ubi;
