#include "pattern.h"

#include "drivers/buffer.h"
#include "link.h"

#define PERIOD_LOG2 8
#define PERIOD (1u << PERIOD_LOG2)

/* Feeds one message, from two pieces in turn. */
struct feeder {
    uint64_t bits_left;
    struct piece pieces[2];
    uint32_t digest;
    uint8_t seed, turn;
};

static struct feeder feeders[MAX_ENGINE_LANES];
static uint32_t finished;
static enum refusal outcome;

static uint32_t pattern_word(uint32_t first) {
    uint32_t bytes = (first & 0xff) * 0x01010101u;
    return ((bytes & 0x7f7f7f7f) + 0x03020100) ^ (bytes & 0x80808080);
}

/* The DMA reads aligned words, so each residue of the seed has a period of its own. */
void pattern_lay(const struct engine *engine) {
    for (uint32_t residue = 0; residue < engine->port_bytes; residue++)
        for (uint32_t at = 0; at < PERIOD; at += 4)
            buffer_set_word(residue * PERIOD + at, pattern_word(residue + at));
}

static bool store(struct message *message, uint32_t address, uint32_t bytes, bool final) {
    struct feeder *feeder = &feeders[message - messages];
    for (uint32_t at = 0; at < bytes; at += 4)
        buffer_set_word(feeder->digest + at, buffer_word(address + at));
    feeder->digest += bytes;
    finished += final;
    if (message->refusal)
        outcome = message->refusal;
    return true;
}

/* Whole blocks are read from the pattern. The rest is copied out of it, to be padded. */
static void feed(uint32_t index) {
    struct message *message = &messages[index];
    struct feeder *feeder = &feeders[index];
    struct piece *piece = &feeder->pieces[feeder->turn];
    if (piece->users)
        return;

    uint32_t block_bits = 8u * message->recipe.algorithm->block_bytes;
    piece->ends = feeder->bits_left <= block_bits;
    if (piece->ends) {
        piece->bits = (uint32_t)feeder->bits_left;
        piece->address = PATTERN_TAILS + index * PATTERN_TAIL_BYTES;
        piece->ring = RING_LOG2;
        for (uint32_t at = 0; 8 * at < piece->bits; at += 4)
            buffer_set_word(piece->address + at, pattern_word(feeder->seed + at));
    } else {
        uint32_t most = 8 * DMA_MAX_BYTES,
                 residue = feeder->seed & (message->recipe.engine->port_bytes - 1);
        uint32_t bits = (feeder->bits_left < most ? (uint32_t)feeder->bits_left : most) - 1;
        piece->bits = bits - bits % block_bits;
        piece->address = residue * PERIOD + feeder->seed - residue;
        piece->ring = PERIOD_LOG2;
    }
    feeder->bits_left -= piece->bits;
    feeder->seed += piece->bits / 8;
    feeder->turn ^= 1;
    message_append(message, piece);
}

static enum refusal start(uint32_t index, const struct sample *sample) {
    struct feeder *feeder = &feeders[index];
    feeder->bits_left = sample->bits;
    feeder->digest = sample->digest;
    feeder->seed = sample->seed;
    feeder->pieces[0].users = feeder->pieces[1].users = 0;
    return message_open(&messages[index], &sample->recipe, store);
}

enum refusal pattern_hash(const struct engine *engine, uint32_t count, sampler *describe,
                          const void *context, bool interruptible) {
    outcome = REFUSAL_NONE;
    finished = 0;
    for (uint32_t started = 0; finished < count && !outcome;) {
        for (uint32_t i = 0; i < engine->lanes && !outcome; i++) {
            if (!messages[i].in_use && started < count) {
                struct sample sample;
                describe(started++, &sample, context);
                outcome = start(i, &sample);
            }
            if (messages[i].open)
                feed(i);
        }
        messages_poll();
        if (!link_stall() && interruptible)
            outcome = REFUSAL_CANCELLED;
    }
    if (outcome)
        messages_reset();
    return outcome;
}
