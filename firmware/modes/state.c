/* The state to resume from lies at the end of the workspace, in `state_space` bytes. The saved one
 * goes to the start. */

#include "modes/state.h"

#include "constructions/hash_construction.h"
#include "drivers/buffer.h"

/* With this limit, the count of bits cannot overflow. */
#define MAX_RESUMED_BITS (1ull << 63)

static uint32_t state_address(const struct message *message) {
    const struct hash_engine *engine = message->parameters->engine;
    return message->lane->workspace + engine->workspace_bytes - engine->state_space;
}

/* The state, filled up to whole blocks. */
static uint32_t load_bytes(const struct parameters *parameters) {
    uint32_t block = parameters->algorithm->block_bytes;
    return (parameters->engine->state_bytes + block - 1) / block * block;
}

/* GCC's division of 64 bits would take 1 KiB of ROM. */
static uint32_t remainder_of(uint64_t value, uint16_t divisor) {
    uint32_t high = (uint32_t)(value >> 32), rest = (uint32_t)value % divisor;
    return high ? (rest + high % divisor * (UINT32_MAX % divisor + 1)) % divisor : rest;
}

enum refusal state_check(struct parameters *parameters) {
    uint64_t bits = parameters->resumed_bits;
    const struct hash_construction *construction = parameters->construction;
    /* A state holds the early calls, so their arguments cannot come again. */
    if (!HAS_SAVED_STATE || !parameters->engine->state_bytes || parameters->tree.leaf ||
        (construction && !parameters->algorithm->takes->saved_state) ||
        (construction && construction->early_count && bits && parameters->arguments) ||
        (parameters->saves && parameters->records) ||
        bits > (parameters->records ? MAX_RECORDS_RESUMED_BITS : MAX_RESUMED_BITS) ||
        remainder_of(bits, 8 * parameters->algorithm->block_bytes))
        return REFUSAL_BAD_OPTION;
    if (bits)
        parameters->arguments |= 1 << ARGUMENT_STATE;
    return REFUSAL_NONE;
}

bool state_take(struct message *message) {
    if (!parameters_resume(message->parameters))
        return true;
    return take_whole_argument(message, state_address(message),
                               message->parameters->engine->state_bytes);
}

/* The state goes out ahead of the final reply, so that the wipe need not spare it. */
static enum progress give_state(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    for (uint32_t left; (left = message->parameters->engine->state_bytes - message->done_bytes);) {
        uint32_t bytes = left < REPLY_BYTES ? left : REPLY_BYTES;
        if (!message->deliver(message, message->lane->workspace + message->done_bytes, bytes,
                              false))
            return PROGRESS_AGAIN;
        message->done_bytes += bytes;
    }
    return end_with_output(message, 0, 0);
}

static enum progress saving(struct message *message) {
    return absorb(message) ? continue_with(message, give_state) : PROGRESS_WAITING;
}

enum progress state_absorb(struct message *message, uint32_t prefix_bytes, stage *absorbing) {
    const struct parameters *parameters = message->parameters;
    struct string *string = &message->string;
    if (parameters_resume(parameters)) {
        string->bits = 8 * prefix_bytes + parameters->resumed_bits;
        string->chain = state_address(message);
        string->load_bytes = (uint16_t)load_bytes(parameters);
    }
    if (!parameters_save(parameters))
        return continue_with(message, absorbing);
    string->saves = true;
    string->result_offset = 0;
    return continue_with(message, saving);
}

void state_resume_pass(const struct message *message, struct records_pass *pass) {
    pass->chain = state_address(message);
    pass->head = load_bytes(message->parameters);
    pass->prefix_bytes += (uint32_t)(message->parameters->resumed_bits / 8);
    pass->load = pass->resumes = true;
}
