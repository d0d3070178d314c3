/* A Skein tree whose nodes the firmware assigns to the lanes of an engine. */
#pragma once

#include "message.h"

#define TYPE_MESSAGE 48

bool tree_is_possible(const struct recipe *recipe);

/* The message must have all the engine's lanes, and they must be idle. Every node starts from the
 * chaining value at `chain`, and the root's value replaces it at the end. */
void tree_start(struct message *message, uint32_t chain);

/* As a stage; but "finished" means that the root is there. */
enum progress tree_advance(struct message *message);

static inline uint32_t tree_hardware_tweak(const struct tree_shape *tree) {
    return 1u << TWEAK_TREE | tree->height << 16 | tree->fanout << 8 | tree->leaf;
}
