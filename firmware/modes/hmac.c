/* HMAC: NIST, FIPS 198-1. The workspace holds the padded key and, straight behind it, the inner
 * digest, so the outer hash is one piece.
 *
 * The input is two strings, the key and then the message, each a queue of pieces in the buffer
 * (scheduler/piece.h). The stages run from the end of this file up, and scheduler/stages.h
 * describes the calls that they make. On an engine with a salt, every hash here uses that salt. */

#include <stddef.h>

#include "drivers/buffer.h"
#include "modes/modes.h"
#include "modes/padded.h"
#include "modes/records.h"
#include "modes/state.h"

#define INNER_PAD 0x36363636u
#define OUTER_PAD 0x5c5c5c5cu

static uint32_t block_bytes(const struct message *message) {
    return message->parameters->algorithm->block_bytes;
}

static uint32_t digest_address(const struct message *message) {
    return message->lane->workspace + block_bytes(message);
}

static struct piece in_workspace(uint32_t address, uint32_t bytes, bool ends) {
    return (struct piece){.address = address, .bits = 8 * bytes, .ring = NO_RING, .ends = ends};
}

/* Fills the first block of the workspace with `key`, zeros behind it, all XORed with `pad`. */
static void write_key(const struct message *message, const struct piece *key, uint32_t pad) {
    for (uint32_t at = 0, bytes = key->bits / 8; at < block_bytes(message); at += 4) {
        uint32_t word = at < bytes ? buffer_word(piece_address(key, at)) : 0;
        if (at < bytes && bytes - at < 4)
            word &= (1u << 8 * (bytes - at)) - 1;
        buffer_set_word(message->lane->workspace + at, word ^ pad);
    }
}

static enum progress output(struct message *message) {
    return give_output(message, message->lane->workspace, /* more = */ NULL);
}

static enum progress start_outer(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    uint32_t workspace = message->lane->workspace;
    struct piece piece = in_workspace(workspace, block_bytes(message), true);
    write_key(message, &piece, INNER_PAD ^ OUTER_PAD);
    piece.bits += 8u * message->parameters->algorithm->digest_bytes;
    padded_begin(message, workspace);
    absorb_piece(message, &piece, NOT_INPUT);
    return continue_with(message, output);
}

static enum progress inner(struct message *message) {
    return absorb(message) ? continue_with(message, start_outer) : PROGRESS_WAITING;
}

/* Whether records start from the state after a key block, which saves compressing that block for
 * each of them. The state takes the block's place, so it must fit there. */
static bool loads_keys(const struct message *message) {
    uint32_t state_bytes = message->parameters->engine->state_bytes;
    return HAS_SAVED_STATE && state_bytes && state_bytes <= block_bytes(message);
}

static enum progress start_passes(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    uint32_t block = block_bytes(message);
    struct records_pass first = {.chain = message->lane->workspace,
                                 .head = block,
                                 .prefix_bytes = block,
                                 .load = loads_keys(message),
                                 .resumes = loads_keys(message)};
    struct records_pass second = first;
    second.chain += block;
    if (parameters_resume(message->parameters))
        first = state_pass(message, block);
    return records_start(message, first, RECORDS_AS_MESSAGE, second);
}

/* The outer key block goes behind the inner one. The DMA sends each ahead of every record. */
static enum progress start_records(struct message *message) {
    uint32_t block = block_bytes(message), inner_key = message->lane->workspace;
    for (uint32_t at = 0; at < block; at += 4)
        buffer_set_word(inner_key + block + at,
                        buffer_word(inner_key + at) ^ INNER_PAD ^ OUTER_PAD);
    for (uint32_t i = 0; i < 2 && loads_keys(message); i++) {
        struct piece key = in_workspace(inner_key + i * block, block, true);
        padded_begin(message, key.address);
        message->string.saves = true;
        absorb_piece(message, &key, NOT_INPUT);
    }
    return continue_with(message, start_passes);
}

static enum progress start_inner(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    if (HAS_SAVED_STATE && !state_take(message))
        return without_argument(message);
    /* `string` is still the key. A long key is replaced by its digest. */
    if (message->string.bits > 8 * block_bytes(message)) {
        uint32_t bytes = message->parameters->algorithm->digest_bytes;
        struct piece shortened = in_workspace(digest_address(message), bytes, true);
        write_key(message, &shortened, INNER_PAD);
    }
    if (wants_records(message->parameters))
        return start_records(message);
    struct piece key = in_workspace(message->lane->workspace, block_bytes(message), false);
    padded_begin(message, digest_address(message));
    if (!parameters_resume(message->parameters))
        absorb_piece(message, &key, NOT_INPUT);
    return HAS_SAVED_STATE ? state_absorb(message, block_bytes(message), inner)
                           : continue_with(message, inner);
}

static enum progress hash_key(struct message *message) {
    return absorb(message) ? continue_with(message, start_inner) : PROGRESS_WAITING;
}

/* A key of at most a block lies whole in the oldest piece. It needs no hashing, but is hashed
 * anyway: the host compares the DMA's checksum of all the input with its own. */
static enum progress take_key(struct message *message) {
    if (!message->oldest)
        return PROGRESS_WAITING;
    write_key(message, message->oldest, INNER_PAD);
    padded_begin(message, digest_address(message));
    return continue_with(message, hash_key);
}

static enum progress start(struct message *message) {
    if (padded_take_salt(message))
        return continue_with(message, take_key);
    return without_argument(message);
}

/* For CONSTRUCTION_PADDED, a key means HMAC. */
enum refusal padded_check(struct parameters *parameters) {
    if (parameters->output_bits != 8u * parameters->algorithm->digest_bytes ||
        (parameters_have(parameters, ARGUMENT_SALT) && !parameters->engine->salt_bytes))
        return REFUSAL_BAD_OPTION;
    if (!parameters_have(parameters, ARGUMENT_KEY)) {
        parameters->start = padded_first_stage(parameters);
        return REFUSAL_NONE;
    }
    /* A batch has one head, which is then needed for the salt or the IV. */
    if (parameters->records &&
        (parameters->engine->salt_bytes || parameters->engine->initial_bytes))
        return REFUSAL_BAD_OPTION;
    parameters->start = start;
    return REFUSAL_NONE;
}
