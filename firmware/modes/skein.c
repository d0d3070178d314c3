/* Skein: a chain of UBI calls. A core keeps its chaining value from one call to the next, so they
 * are queued one behind the other without waiting for results.
 *
 * The workspace holds three blocks: the output, the chaining value, and one that is made here. */

#include <stddef.h>

#include "drivers/buffer.h"
#include "modes/tree.h"
#include "scheduler/stages.h"

enum type { TYPE_KEY = 0, TYPE_CONFIGURATION = 4, TYPE_PERSON = 8, TYPE_OUTPUT = 63 };

#define SCHEMA 0x33414853 /* "SHA3" */
#define CONFIGURATION_BYTES 32

static uint32_t block_address(const struct message *message, uint32_t index) {
    return message->lane->workspace + index * message->recipe->algorithm->block_bytes;
}

static uint32_t output_address(const struct message *message) {
    return block_address(message, 0);
}

static uint32_t chain_address(const struct message *message) {
    return block_address(message, 1);
}

static void begin_call(struct message *message, uint32_t chain, uint32_t type) {
    uint32_t result = type == TYPE_OUTPUT ? output_address(message) : chain_address(message);
    begin_string(message, chain, type << TWEAK_TYPE, result);
}

/* A whole call on a few words. */
static void call(struct message *message, uint32_t chain, enum type type, const uint32_t *words,
                 uint32_t bytes) {
    struct piece piece = {
        .address = block_address(message, 2), .bits = 8 * bytes, .ring = NO_RING, .ends = true};
    for (uint32_t i = 0; i < bytes / 4; i++)
        buffer_set_word(piece.address + 4 * i, words[i]);
    begin_call(message, chain, type);
    absorb_piece(message, &piece, 0);
}

static void call_output(struct message *message) {
    const uint32_t counter[2] = {message->count / message->recipe->algorithm->block_bytes};
    call(message, chain_address(message), TYPE_OUTPUT, counter, sizeof counter);
}

static enum progress output(struct message *message) {
    return give_output(message, output_address(message), call_output);
}

static enum progress start_output(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    message->count = 0;
    if (message->recipe->tree.to) {
        uint32_t bytes = message->recipe->algorithm->block_bytes;
        buffer_copy(output_address(message), chain_address(message), bytes);
        return finish(message, output_address(message), bytes);
    }
    call_output(message);
    return go_on(message, output);
}

static enum progress sequential(struct message *message) {
    return absorb(message) ? go_on(message, start_output) : PROGRESS_WAITING;
}

static uint32_t tree_hardware_tweak(const struct tree_shape *tree) {
    return 1u << TWEAK_TREE | tree->height << 16 | tree->fanout << 8 | tree->leaf;
}

/* Every node starts from the chaining value, so it has to be in the buffer. */
static enum progress start_tree(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    const struct tree_shape *tree = &message->recipe->tree;
    if (tree->in_hardware) {
        begin_string(message, chain_address(message), tree_hardware_tweak(tree),
                     chain_address(message));
        return go_on(message, sequential);
    }
    return tree_start(message, chain_address(message), start_output);
}

static stage next_argument;

static enum progress argument(struct message *message) {
    return absorb(message) ? go_on(message, next_argument) : PROGRESS_WAITING;
}

/* `count` is the next argument that might be there. Their types go up in fours. */
static enum progress next_argument(struct message *message) {
    while (message->count <= ARGUMENT_NONCE)
        if (recipe_has(message->recipe, message->count++)) {
            begin_call(message, NO_CHAIN, TYPE_PERSON + 4 * (message->count - 1 - ARGUMENT_PERSON));
            return go_on(message, argument);
        }
    if (message->recipe->tree.leaf)
        return go_on(message, start_tree);
    begin_call(message, NO_CHAIN, TYPE_MESSAGE);
    return go_on(message, sequential);
}

static enum progress configure(struct message *message) {
    const struct recipe *recipe = message->recipe;
    const struct tree_shape *tree = &recipe->tree;
    if (!lane_has_room(message->lane))
        return PROGRESS_WAITING;
    const uint32_t words[CONFIGURATION_BYTES / 4] = {
        SCHEMA, 1, recipe->output_bits, 0, tree->leaf | tree->fanout << 8 | tree->height << 16};
    uint32_t chain = recipe_has(recipe, ARGUMENT_KEY) ? NO_CHAIN : ZEROS;
    call(message, chain, TYPE_CONFIGURATION, words, sizeof words);
    message->count = ARGUMENT_PERSON;
    return go_on(message, next_argument);
}

static enum progress key(struct message *message) {
    return absorb(message) ? go_on(message, configure) : PROGRESS_WAITING;
}

static enum progress start_keyed(struct message *message) {
    begin_call(message, ZEROS, TYPE_KEY);
    return go_on(message, key);
}

enum refusal construction_ubi(struct recipe *recipe) {
    recipe->start = recipe_has(recipe, ARGUMENT_KEY) ? start_keyed : configure;
    return recipe->tree.leaf && !tree_is_possible(recipe) ? REFUSAL_BAD_OPTION : REFUSAL_NONE;
}
