/* Hashing messages that the chip makes itself, for the self-test and the benchmark. Byte j of such
 * a message is (seed + j) mod 256. They borrow the ring, so the deframer must be held and no other
 * message be in use. */
#pragma once

#include "scheduler/message.h"

struct sample {
    const struct parameters *parameters; /* Complete and lasting. */
    uint64_t bits;
    uint32_t digest;              /* Where in the ring it is to go. */
    uint32_t tail;                /* PATTERN_TAIL_BYTES of the ring, for its padding. */
    uint8_t seed, argument_bytes; /* Each argument is the start of the same pattern. */
};

/* Gets a sample of zeros. Its `tail` is set, and serves up to MAX_ENGINE_LANES messages at once. */
typedef void sampler(uint32_t index, struct sample *sample, const void *context);

/* Writes the pattern for this engine's port. */
void pattern_write(const struct hash_engine *engine);

/* Where the message of this seed starts in it. Reading must wrap within 2^PATTERN_RING bytes. */
static inline uint32_t pattern_address(uint32_t port_bytes, uint8_t seed) {
    uint32_t residue = seed & (port_bytes - 1);
    return residue * PATTERN_PERIOD + seed - residue;
}
#define PATTERN_RING __builtin_ctz(PATTERN_PERIOD)

/* Writes the first `bytes` of a message at `address`, in whole words. */
void pattern_copy(uint32_t address, uint32_t seed, uint32_t bytes);

/* Hashes `count` samples, `at_once` at a time; the first go to the lanes in turn. Blocks until
 * they are done, keeping the host waiting. If `interruptible`, gives way to a new host. */
enum refusal pattern_hash(uint32_t count, uint32_t at_once, sampler *describe, const void *context,
                          bool interruptible);

/* Of the latest `pattern_hash`, from the opening of its first message to its last digest. */
uint64_t pattern_cycles(void);
