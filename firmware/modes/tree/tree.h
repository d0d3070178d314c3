/* A Skein tree whose nodes the firmware assigns to the lanes of an engine. */
#pragma once

#include "scheduler/message.h"

/* Yl, Yf and Ym, a byte each. */
static inline uint32_t tree_packed_shape(const struct tree_shape *tree) {
    return TREE_COUNT ? tree->height << 16 | tree->fanout << 8 | tree->leaf : 0;
}

bool tree_is_possible(const struct parameters *parameters);

/* Says whether the input of the trees that start from now on is made on the chip. No host checks
 * the CRC of each leaf of such input, so its nodes are queued in runs. The caller must have no
 * other message in use. */
void tree_set_input_on_chip(bool on_chip);

/* The message must have all the engine's lanes, and they must be idle. Every node starts from the
 * chaining value at `chain`, and the root's value replaces it before the stage `then`. */
enum progress tree_start(struct message *message, uint32_t chain, stage *then);
