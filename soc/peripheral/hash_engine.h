/* Hashing on an engine that `add_hash_engine` has put into a LiteX SoC. It needs no C library.
 *
 * Data may lie at any address in memory that the bus reaches, and so must each context. An engine
 * does one job at a time: do not call into it from two threads, or from a handler and its program.
 *
 * Each open message has a lane of its own. When all are in use, `hash_init` takes the lane of a
 * message that seems to be given up, and that message ends in HASH_NOT_OPEN. So a forgotten context
 * never blocks the engine, and one message too many never gives a wrong digest. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hash_padding.h"

#define HASH_MAX_BLOCK_BYTES 192
#define HASH_MUST_USE __attribute__((warn_unused_result))

enum hash_status {
    HASH_OK,
    HASH_UNKNOWN_ALGORITHM,
    HASH_BAD_OPTION,
    HASH_BUS_ERROR, /* The bus refused a read while the message was open; there is no digest. */
    HASH_NOT_OPEN, /* It was never opened, has ended, lost its lane, or a copy of it has gone on. */
};

enum hash_construction { HASH_PADDED, HASH_UBI, HASH_SPONGE };

struct hash_algorithm {
    const char *name;
    enum hash_construction construction;
    struct hash_padding padding;
    uint16_t block_bytes, result_bytes, digest_bytes;
    uint8_t mode;
};

/* Which context has a lane. */
struct hash_lane {
    const struct hash_context *owner; /* NULL if the lane is free. Compared, never followed. */
    uint64_t serial;                  /* Of the latest call on it; its context holds the same. */
    uint8_t asked;                    /* The owner's `hash_options.lane`. */
    bool superseded;                  /* A later message has asked for the same. */
};

/* The header that is named after an engine defines one. */
struct hash_engine {
    struct {
        uintptr_t address, blocks, count_low, count_high, tweak, control, busy, errors;
        uintptr_t result_index, result, ev_pending, ev_enable;
    } registers;
    const struct hash_algorithm *algorithms;
    struct hash_lane *lane_states;
    uint64_t *latest_serial;
    uint8_t algorithm_count, lanes, salt_bytes;
};

struct hash_options {
    /* Less than the engine's `lanes`, and usually left 0. A message can lose its lane only after a
     * later one has been opened with the same number; of such, the longest unused loses it. */
    unsigned lane;
    size_t digest_bytes; /* For Skein and SHAKE; 0 for the usual length. */
    const uint8_t *salt; /* For an engine with -salt: its `salt_bytes`, or NULL for none. */
};

struct hash_context {
    size_t digest_bytes; /* What `hash_final` will write. The rest is the library's own. */
    const struct hash_engine *engine;
    const struct hash_algorithm *algorithm;
    uint64_t sent, serial;
    uint32_t lane, tweak, errors, held;
    uint8_t tail[2 * HASH_MAX_BLOCK_BYTES];
};

/* Opens a message. `algorithm` is a name that `hashsoc cores` lists, such as "sha256", and
 * `options` may be NULL. Whatever `context` had open ends, also if this fails. Blocks. */
HASH_MUST_USE enum hash_status hash_init(struct hash_context *context,
                                         const struct hash_engine *engine, const char *algorithm,
                                         const struct hash_options *options);

/* Adds bytes to the message. Blocks until they have been read. If the message is not open it does
 * nothing, and `hash_final` says so. */
void hash_update(struct hash_context *context, const void *data, size_t size);

/* The same, but returns while the engine is still reading, and raises its interrupt once when it
 * has finished. Until then `data` must stay as it is, and any further call waits. */
void hash_update_start(struct hash_context *context, const void *data, size_t size);

/* Pads and ends the message, and writes `context->digest_bytes` bytes. Blocks. */
HASH_MUST_USE enum hash_status hash_final(struct hash_context *context, uint8_t *digest);

/* Ends a message without a digest, and frees its lane. Blocks until its data has been read. */
void hash_abort(struct hash_context *context);

/* These do not block, and a handler may call them. */
bool hash_is_busy(const struct hash_engine *engine);
void hash_interrupt_enable(const struct hash_engine *engine, bool enabled);
void hash_interrupt_clear(const struct hash_engine *engine);
