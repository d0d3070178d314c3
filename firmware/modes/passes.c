#include "modes/passes.h"

#include "attributes.h"
#include "modes/frames.h"
#include "modes/state.h"

/* A batch has one head: what the call loads, or its prefix of one block, or the IV's zeros. */
static COLD struct records_pass pass_of(struct message *message, const struct hash_call *call,
                                        uint32_t chain, uint32_t address) {
    const struct parameters *parameters = message->parameters;
    uint32_t block = parameters->algorithm->block_bytes, state = parameters->engine->state_bytes;
    struct hash_frame frame;
    frames_write(message, call, address, &frame);
    struct records_pass pass = {.chain = frame.chain_bytes ? value_address(message) : chain,
                                .head = block,
                                .tweak = call->tweak};
    if (pass.chain != NO_CHAIN) {
        pass.load = true;
    } else if (!frame.prefix_bytes) {
        pass.chain = ZEROS;
        pass.head = parameters->engine->initial_bytes;
    } else {
        pass.chain = address;
        pass.prefix_bytes = block;
        /* The state after the prefix saves a compression for each record, if it fits there. */
        pass.load = pass.resumes = HAS_SAVED_STATE && state && state <= block;
        if (pass.load) {
            struct piece prefix = {
                .address = address, .bits = 8 * block, .ring = NO_RING, .ends = true};
            begin_string(message, NO_CHAIN, 0, address);
            message->string.saves = true;
            absorb_piece(message, &prefix, NOT_INPUT);
        }
    }
    return pass;
}

enum progress passes_start(struct message *message, const struct hash_construction *construction,
                           uint32_t chain) {
    struct records_pass first =
        pass_of(message, &construction->message, chain, prefix_address(message));
    if (parameters_resume(message->parameters))
        state_resume_pass(message, &first);
    if (!construction->output.write)
        return records_start(message, first, RECORDS_ONE_PASS, first);
    /* Only a chained construction has a value to keep, and only another has a prefix. */
    uint32_t address = construction->chained ? prefix_address(message) : value_address(message);
    return records_start(message, first,
                         construction->chained ? RECORDS_AS_CHAIN : RECORDS_AS_MESSAGE,
                         pass_of(message, &construction->output, chain, address));
}
