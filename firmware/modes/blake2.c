/* BLAKE2 with a key, a salt, a personalisation or a shorter digest.
 *
 * The workspace holds two blocks: the key, which the result later replaces, and the parameter
 * block, which becomes the chaining value to load. */

#include "common/hash_blake2.h"
#include "drivers/buffer.h"
#include "modes/modes.h"
#include "modes/padded.h"
#include "modes/records.h"

static uint32_t block_bytes(const struct message *message) {
    return message->parameters->algorithm->block_bytes;
}

static uint32_t chain_address(const struct message *message) {
    return message->lane->workspace + block_bytes(message);
}

/* The key block is the last block of an empty message, so it waits for the first piece. */
static enum progress send_key(struct message *message) {
    if (!message->oldest)
        return PROGRESS_WAITING;
    struct piece key = {.address = message->lane->workspace,
                        .bits = 8 * block_bytes(message),
                        .ring = NO_RING,
                        .ends = !message->oldest->bits};
    absorb_piece(message, &key, NOT_INPUT);
    if (key.ends)
        drop_piece(message);
    return continue_with(message, key.ends ? padded_output : padded_absorb);
}

static enum progress take_person(struct message *message) {
    uint32_t block = block_bytes(message), chain = chain_address(message);
    if (take_optional_argument(message, ARGUMENT_PERSON, chain + blake2_person_offset(block),
                               blake2_salt_bytes(block)) < 0)
        return without_argument(message);
    bool keyed = buffer_byte(chain + 1); /* The key's length. */
    blake2_make_chain(&buffer_memory[chain / 4], block);
    if (wants_records(message->parameters)) {
        struct records_pass pass = {.chain = chain, .head = block, .load = true};
        return records_start(message, pass, RECORDS_ONE_PASS, pass);
    }
    begin_string(message, chain, 0, message->lane->workspace);
    return continue_with(message, keyed ? send_key : padded_absorb);
}

static enum progress take_key(struct message *message) {
    int32_t size = take_optional_argument(message, ARGUMENT_KEY, message->lane->workspace,
                                          block_bytes(message) / 2);
    if (size < 0)
        return without_argument(message);
    buffer_set_word(chain_address(message),
                    blake2_first_word(message->parameters->output_bits / 8, (uint32_t)size));
    return continue_with(message, take_person);
}

static enum progress take_salt(struct message *message) {
    uint32_t block = block_bytes(message);
    uint32_t address = chain_address(message) + blake2_salt_offset(block);
    if (take_optional_argument(message, ARGUMENT_SALT, address, blake2_salt_bytes(block)) < 0)
        return without_argument(message);
    return continue_with(message, take_key);
}

static enum progress start(struct message *message) {
    buffer_clear(message->lane->workspace, 2 * block_bytes(message));
    return continue_with(message, take_salt);
}

enum refusal blake2_check(struct parameters *parameters) {
    uint32_t bits = parameters->output_bits, most = 8u * parameters->algorithm->digest_bytes;
    if (bits % 8 || bits > most ||
        (parameters->records && parameters_have(parameters, ARGUMENT_KEY)))
        return REFUSAL_BAD_OPTION;
    /* The core knows the default parameter block. */
    bool usual = !parameters->arguments && bits == most;
    parameters->start = usual ? padded_first_stage(parameters) : start;
    return REFUSAL_NONE;
}
