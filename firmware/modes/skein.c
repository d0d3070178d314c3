/* Skein: a chain of UBI calls. A core keeps its chaining value from one call to the next, so they
 * are queued one behind the other without waiting for results.
 *
 * The workspace holds three blocks: the output, the chaining value, and the input of a call
 * that the firmware makes up, such as the configuration. */

#include <stddef.h>

#include "common/hash_skein.h"
#include "drivers/buffer.h"
#include "modes/modes.h"
#include "modes/records.h"
#include "modes/state.h"
#include "modes/tree/tree.h"
#include "scheduler/stages.h"

static uint32_t block_address(const struct message *message, uint32_t index) {
    return message->lane->workspace + index * message->parameters->algorithm->block_bytes;
}

static uint32_t output_address(const struct message *message) {
    return block_address(message, 0);
}

static uint32_t chain_address(const struct message *message) {
    return block_address(message, 1);
}

static void begin_call(struct message *message, uint32_t chain, uint32_t type) {
    uint32_t result = type == SKEIN_TYPE_OUTPUT ? output_address(message) : chain_address(message);
    begin_string(message, chain, type << SKEIN_TWEAK_TYPE, result);
}

/* Queues a whole UBI call whose input is these few words. */
static void call(struct message *message, uint32_t chain, uint32_t type, const uint32_t *words,
                 uint32_t bytes) {
    struct piece piece = {
        .address = block_address(message, 2), .bits = 8 * bytes, .ring = NO_RING, .ends = true};
    for (uint32_t i = 0; i < bytes / 4; i++)
        buffer_set_word(piece.address + 4 * i, words[i]);
    begin_call(message, chain, type);
    absorb_piece(message, &piece, NOT_INPUT);
}

static void call_output(struct message *message) {
    const uint32_t counter[SKEIN_COUNTER_BYTES / 4] = {message->count /
                                                       message->parameters->algorithm->block_bytes};
    call(message, chain_address(message), SKEIN_TYPE_OUTPUT, counter, sizeof counter);
}

static enum progress output(struct message *message) {
    return give_output(message, output_address(message), call_output);
}

static enum progress start_output(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    message->count = 0;
    if (message->parameters->tree.to) {
        uint32_t bytes = message->parameters->algorithm->block_bytes;
        buffer_copy(output_address(message), chain_address(message), bytes);
        return finish(message, output_address(message), bytes);
    }
    call_output(message);
    return continue_with(message, output);
}

static enum progress sequential(struct message *message) {
    return absorb(message) ? continue_with(message, start_output) : PROGRESS_WAITING;
}

/* Yl, Yf and Ym, a byte each. */
static uint32_t packed_shape(const struct tree_shape *tree) {
    return tree->height << 16 | tree->fanout << 8 | tree->leaf;
}

/* Every node starts from the chaining value, so it has to be in the buffer. */
static enum progress start_tree(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    const struct tree_shape *tree = &message->parameters->tree;
    if (tree->in_hardware) {
        begin_string(message, chain_address(message), 1u << SKEIN_TWEAK_TREE | packed_shape(tree),
                     chain_address(message));
        return continue_with(message, sequential);
    }
    return tree_start(message, chain_address(message), start_output);
}

/* Every record starts from the same chaining value. */
static enum progress start_records(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    struct records_pass first = {.chain = chain_address(message),
                                 .head = message->parameters->algorithm->block_bytes,
                                 .tweak = SKEIN_TYPE_MESSAGE << SKEIN_TWEAK_TYPE,
                                 .load = true};
    struct records_pass second = first;
    second.tweak = SKEIN_TYPE_OUTPUT << SKEIN_TWEAK_TYPE;
    if (parameters_resume(message->parameters)) {
        first = state_pass(message, 0);
        first.tweak = SKEIN_TYPE_MESSAGE << SKEIN_TWEAK_TYPE;
    }
    return records_start(message, first, RECORDS_AS_CHAIN, second);
}

static stage next_argument;

static enum progress argument(struct message *message) {
    return absorb(message) ? continue_with(message, next_argument) : PROGRESS_WAITING;
}

/* `count` is the next argument to look for. The arguments' call types go up in steps of 4. */
static enum progress next_argument(struct message *message) {
    while (message->count <= ARGUMENT_NONCE)
        if (parameters_have(message->parameters, message->count++)) {
            begin_call(message, NO_CHAIN,
                       SKEIN_TYPE_PERSON + 4 * (message->count - 1 - ARGUMENT_PERSON));
            return continue_with(message, argument);
        }
    if (message->parameters->tree.leaf)
        return continue_with(message, start_tree);
    if (wants_records(message->parameters))
        return continue_with(message, start_records);
    begin_call(message, NO_CHAIN, SKEIN_TYPE_MESSAGE);
    return HAS_SAVED_STATE ? state_absorb(message, 0, sequential)
                           : continue_with(message, sequential);
}

/* The state already holds the key, the configuration and the other arguments. */
static enum progress start_resumed(struct message *message) {
    return state_take(message) ? continue_with(message, next_argument) : without_argument(message);
}

static enum progress configure(struct message *message) {
    const struct parameters *parameters = message->parameters;
    const struct tree_shape *tree = &parameters->tree;
    if (!lane_has_room(message->lane))
        return PROGRESS_WAITING;
    struct skein_configuration block =
        skein_configuration(parameters->output_bits, packed_shape(tree));
    uint32_t chain = parameters_have(parameters, ARGUMENT_KEY) ? NO_CHAIN : ZEROS;
    call(message, chain, SKEIN_TYPE_CONFIGURATION, block.words, sizeof block);
    message->count = ARGUMENT_PERSON;
    return continue_with(message, next_argument);
}

static enum progress key(struct message *message) {
    return absorb(message) ? continue_with(message, configure) : PROGRESS_WAITING;
}

static enum progress start_keyed(struct message *message) {
    begin_call(message, ZEROS, SKEIN_TYPE_KEY);
    return continue_with(message, key);
}

enum refusal ubi_check(struct parameters *parameters) {
    parameters->start = parameters_have(parameters, ARGUMENT_KEY) ? start_keyed : configure;
    if (parameters_resume(parameters)) {
        parameters->start = start_resumed;
        if (parameters->arguments)
            return REFUSAL_BAD_OPTION;
    }
    return parameters->tree.leaf && !tree_is_possible(parameters) ? REFUSAL_BAD_OPTION
                                                                  : REFUSAL_NONE;
}
