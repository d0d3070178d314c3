#include "selftest/pattern.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "drivers/system.h"
#include "link/link.h"
#include "modes/tree/tree.h"

/* A power of two, so that the pieces do not cut the leaves of a tree. */
#define PIECE_BITS (8 * DMA_MAX_BYTES / 2)

/* Feeds one message, from two pieces in turn. */
struct feeder {
    uint64_t bits_left;
    const struct parameters *parameters; /* Until its message has been opened. */
    struct piece pieces[2];
    uint32_t tail, digest;
    uint8_t seed, argument_bytes, turn, block_bytes, port_mask;
    bool pads_whole_blocks; /* Whether a message of whole blocks needs padding too. */
    bool direct; /* Its output is one result, which the DMA can put where it is wanted. */
};

static HOT_DATA(2) struct feeder feeders[LANE_COUNT];
static uint32_t unfinished;
static bool feeding; /* Some message may be open, or due. */
static uint64_t began, ended;
static enum refusal outcome;

/* Adds bytewise; those of `small` are below 128. */
static uint32_t add_bytes(uint32_t bytes, uint32_t small) {
    return ((bytes & 0x7f7f7f7f) + small) ^ (bytes & 0x80808080);
}

COLD void pattern_copy(uint32_t address, uint32_t seed, uint32_t bytes) {
    uint32_t word = add_bytes(seed * 0x01010101u, 0x03020100);
    for (uint32_t at = 0; at < bytes; at += 4, word = add_bytes(word, 0x04040404))
        buffer_set_word(address + at, word);
}

/* The DMA reads aligned words, so each residue of the seed has a period of its own. */
void pattern_write(const struct hash_engine *engine) {
    for (uint32_t residue = 0; residue < engine->port_bytes; residue++)
        pattern_copy(residue * PATTERN_PERIOD, residue, PATTERN_PERIOD);
}

static COLD bool copy_output(struct message *message, uint32_t address, uint32_t bytes) {
    struct feeder *feeder = &feeders[message - messages];
    buffer_copy(feeder->digest, address, bytes);
    feeder->digest += bytes;
    if (message->refusal)
        outcome = message->refusal;
    return true;
}

static HOT bool store(struct message *message, uint32_t address, uint32_t bytes, bool final) {
    if (final && !--unfinished)
        ended = system_cycles();
    /* Workspaces lie beyond the ring, so an address within it is the digest's own. */
    return (address < RING_BYTES && !message->refusal) || copy_output(message, address, bytes);
}

/* It borrows the padding buffer. `turn` stays, so nothing follows until the DMA has read it.
 */
static COLD void feed_argument(struct feeder *feeder, struct piece *piece,
                               struct message *message) {
    *piece = (struct piece){.address = feeder->tail,
                            .bits = 8u * feeder->argument_bytes,
                            .ring = RING_LOG2,
                            .ends = true};
    pattern_copy(piece->address, feeder->seed, feeder->argument_bytes);
    message_append(message, piece);
}

/* Whole blocks are read from the pattern. The rest is written apart, to be padded. */
static void feed(struct feeder *feeder, struct piece *piece, struct message *message) {
    uint32_t block_bits = 8u * feeder->block_bytes, seed = feeder->seed;
    uint64_t left = feeder->bits_left;
    uint32_t bits = left < PIECE_BITS ? (uint32_t)left : PIECE_BITS;
    feeder->turn ^= 1;
    if (bits < block_bits) {
        piece->ends = true;
        piece->address = feeder->tail;
        piece->ring = RING_LOG2;
        if (bits)
            pattern_copy(piece->address, seed, (bits + 7) / 8);
    } else {
        bits -= block_bits & (block_bits - 1) ? bits % block_bits : bits & (block_bits - 1);
        /* If the padding adds nothing, this can be the last piece: the pattern is not written. */
        piece->ends = bits == left && !feeder->pads_whole_blocks;
        piece->address = pattern_address(feeder->port_mask + 1u, (uint8_t)seed);
        piece->ring = PATTERN_RING;
        feeder->bits_left = left - bits;
        feeder->seed = (uint8_t)(seed + bits / 8);
    }
    piece->bits = bits;
    message_append(message, piece);
}

static void prepare(struct feeder *feeder, uint32_t index, sampler *describe, const void *context) {
    struct sample sample = {.tail = PATTERN_TAILS + (feeder - feeders) * PATTERN_TAIL_BYTES};
    describe(index, &sample, context);
    feeding = true;
    feeder->parameters = sample.parameters;
    feeder->bits_left = sample.bits;
    feeder->tail = sample.tail;
    feeder->digest = sample.digest;
    feeder->direct =
        sample.parameters->output_bits == 8u * sample.parameters->algorithm->digest_bytes;
    feeder->block_bytes = (uint8_t)sample.parameters->algorithm->block_bytes;
    feeder->port_mask = sample.parameters->engine->port_bytes - 1;
    feeder->pads_whole_blocks = sample.parameters->algorithm->padding.least_bits;
    feeder->seed = sample.seed;
    feeder->argument_bytes = sample.argument_bytes;
    feeder->pieces[0].users = feeder->pieces[1].users = 0;
}

/* Opens the messages that are due and gives each open one a piece. Returns whether more pieces may
 * follow at once. */
static bool feed_all(const struct feeder *end) {
    bool more = false;
    bool open = false;
    struct message *message = messages;
    for (struct feeder *feeder = feeders; feeder < end; feeder++, message++) {
        if (feeder->parameters) {
            enum refusal refusal = message_open(message, feeder->parameters, store);
            feeder->parameters = NULL;
            if (refusal)
                outcome = refusal;
            else if (feeder->direct)
                message->string.result_offset = feeder->digest - message->lane->workspace;
        }
        struct piece *piece = &feeder->pieces[feeder->turn];
        if (!message->open)
            continue;
        open = true;
        if (piece->users)
            continue;
        if (message->arguments_due)
            feed_argument(feeder, piece, message);
        else
            feed(feeder, piece, message);
        more |= message->open;
    }
    feeding = open;
    return more;
}

HOT enum refusal pattern_hash(uint32_t count, uint32_t at_once, sampler *describe,
                              const void *context, bool interruptible) {
    uint32_t prepared = 0;
    outcome = REFUSAL_NONE;
    unfinished = count;
    tree_set_input_on_chip(true);
    at_once = at_once < count ? at_once : count;
    do {
        bool starting = !prepared;
        for (uint32_t i = 0; prepared < count && i < at_once; i++)
            if (!messages[i].in_use)
                prepare(&feeders[i], prepared++, describe, context);
        if (starting)
            began = system_cycles();
        while (feeding && feed_all(feeders + at_once)) {
        }
        messages_poll();
        if (!link_stall() && interruptible)
            outcome = REFUSAL_CANCELLED;
    } while (unfinished && !outcome);
    tree_set_input_on_chip(false);
    if (outcome)
        messages_reset();
    return outcome;
}

uint64_t pattern_cycles(void) {
    return ended - began;
}
