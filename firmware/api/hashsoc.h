/* Hashing on hardware engines: under `hashsoc run`, on a board, or in any LiteX SoC that has had
 * `add_hash_engine`. docs/programs.md is the guide.
 *
 * Algorithms have the names that `hashsoc cores` lists, such as "sha256" and "shake128". Letter
 * case does not matter, and `_` may stand for `-`.
 *
 * Data, keys and digests may lie at any address and any alignment. `HASH_MEMORY` makes them faster.
 * A digest is valid only if its call gave HASH_OK; after any other status its bytes mean nothing.
 * The call that ends a message or a batch wipes the library's copies of it; see `hash_scrub`.
 * Do not call from two threads, or from an interrupt handler and its program. */
#ifndef HASHSOC_H
#define HASHSOC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HASH_MUST_USE __attribute__((warn_unused_result))
#define HASH_MAX_BLOCK_BYTES 192

enum hash_status {
    HASH_OK,
    HASH_UNKNOWN_ALGORITHM, /* This SoC, or this engine, does not have it. */
    HASH_BAD_OPTION,        /* No such option here, or a pointer or its length is missing. */
    HASH_BUS_ERROR,         /* The bus refused a read while the message was open. */
    HASH_NOT_OPEN,      /* It was never opened, has ended, or has lost its lane; see `hash_init`. */
    HASH_ENGINE_FAILED, /* It failed its self-test, hung, or a parity check found damage. */
    HASH_UNSUPPORTED,   /* The request is valid, but this engine or this SoC cannot do it. */
    HASH_BAD_BATCH,     /* Its digests would overwrite each other, or another message. */
    HASH_BUSY,          /* Only from `hash_batch_poll`: not finished yet. */
};

/* An empty string, for `key`, `person` or `customization`, whose length is then 0. */
#define HASH_EMPTY ((const void *)&hash_empty)
extern const uint8_t hash_empty;

/* Set only what you need: 0 and NULL mean the default. A pointer without its length gives
 * HASH_BAD_OPTION, so ask for an empty key with `.key = HASH_EMPTY`. */
struct hash_options {
    /* The length of output, for an algorithm that offers a choice, such as Skein or SHAKE. */
    size_t digest_bytes;
    /* For BLAKE2, and for BLAKE on an engine with -salt, where `salt_bytes` may be left 0. */
    const uint8_t *salt;
    size_t salt_bytes;
    /* The algorithm's own keyed mode if it has one, as Skein does, and else HMAC. */
    const void *key;
    size_t key_bytes;
    /* The personalisation string of Skein and BLAKE2. */
    const void *person;
    size_t person_bytes;
    /* The string of cSHAKE, KMAC and Ascon-CXOF, or BLAKE3's context for deriving a key. */
    const void *customization;
    size_t customization_bytes;
    /* Skein's Yl, Yf and Ym: leaves of 2^leaf blocks, 2^fanout children to a node, and at most
     * `height` levels. A tree takes all the lanes of its engine. */
    struct {
        uint8_t leaf, fanout, height;
    } tree;
};

/* This header defines `struct hash_context`, of about 1.4 KiB, and HASH_MEMORY.
 *
 * HASH_MEMORY puts a static variable where engines read and write it directly, with no copy:
 *
 *     static HASH_MEMORY uint8_t leaves[256][64];
 *
 * It starts as zeros, and takes no initialiser. On hashsoc the CPU does not cache it. A message
 * there is read directly if it starts at a multiple of `hash_alignment`; the variable itself always
 * does. */
#include "hash_context.h"

struct hash_engine;

/* A few words on a status, such as "unknown algorithm". */
const char *hash_status_text(enum hash_status status);

/* Engines. None of these blocks. */

/* The first working engine that has the algorithm, or else one that has failed, or else NULL. */
const struct hash_engine *hash_find(const char *algorithm);

/* How many messages the engine works on at a time; 0 for NULL. */
unsigned hash_lanes(const struct hash_engine *engine);

/* The width of the engine's port in bytes, a power of two from 4 to 128; 0 for NULL. */
size_t hash_alignment(const struct hash_engine *engine);

/* The algorithm's default length of output; 0 if this SoC does not have it. */
size_t hash_digest_bytes(const char *algorithm);

/* Whole messages. These block. Each needs a lane for a moment: see `hash_init`. */

/* Writes `hash_digest_bytes` to `digest`, which may overlap `data`. */
HASH_MUST_USE enum hash_status hash_compute(const char *algorithm, const void *data, size_t size,
                                            uint8_t *digest);

/* The same with options, which may be NULL. */
HASH_MUST_USE enum hash_status hash_compute_with(const char *algorithm,
                                                 const struct hash_options *options,
                                                 const void *data, size_t size, uint8_t *digest);

/* Messages in pieces. These block. */

/* Opens a message. `options` may be NULL, and nothing that it points to need outlive the call.
 * Whatever `context` had open ends, also if this fails.
 *
 * On SHA-2, Keccak, BLAKE3 and any engine named -ctx, the context holds all of its message's state.
 * Any number can be open, and a copy by assignment or memcpy goes on by itself.
 *
 * On any other engine, and for a Skein tree, a message may need a lane to itself. If a call needs a
 * lane and all are taken, it takes that of the longest unused message, which then ends in
 * HASH_NOT_OPEN. So does one of two copies. That never gives a wrong digest. */
HASH_MUST_USE enum hash_status hash_init(struct hash_context *context,
                                         const struct hash_engine *engine, const char *algorithm,
                                         const struct hash_options *options);

/* Adds bytes to the message. `data` may change once it returns. If this fails, or the message is
 * not open, `hash_final` says so. */
void hash_update(struct hash_context *context, const void *data, size_t size);

/* Ends the message, and writes `context->digest_bytes` bytes. */
HASH_MUST_USE enum hash_status hash_final(struct hash_context *context, uint8_t *digest);

/* Writes the next `size` bytes of an extendable output: of SHAKE, cSHAKE, KMACXOF, Ascon's XOFs or
 * BLAKE3. Any other algorithm gives HASH_BAD_OPTION, and its message goes on. The first call ends
 * the input, so `hash_update` then makes the message fail with HASH_NOT_OPEN, as does `hash_final`.
 * End it with `hash_abort`. */
HASH_MUST_USE enum hash_status hash_squeeze(struct hash_context *context, void *output,
                                            size_t size);

/* Ends a message without a digest, and frees its lane. */
void hash_abort(struct hash_context *context);

/* Opens `copy` with all that `original` has had so far; both can then go on. This is quicker than
 * an assignment. If the context does not hold all its state, this gives HASH_UNSUPPORTED, `copy` is
 * not open, and `original` is unchanged. */
HASH_MUST_USE enum hash_status hash_copy(struct hash_context *copy,
                                         const struct hash_context *original);

/* Batches: many messages of one length, spread over the engine's free lanes.
 *
 * Message i lies at `messages` + i * `stride`, and its digest goes to `digests` + i *
 * `digest_stride`. A digest may lie between messages, or replace part of its own, which makes a
 * step of many hash chains. It must not overlap another message or another digest.
 *
 * On hashsoc, the DMA does a batch by itself, while the program goes on, if all of this holds:
 *
 *   - the messages are in HASH_MEMORY, and `messages` and `stride` are multiples of
 * `hash_alignment`;
 *   - so are the digests, and `digests`, `digest_stride` and `digest_bytes` are multiples of 4;
 *   - any `prefix` has had whole blocks;
 *   - the options have no key or other string, and the algorithm needs no set-up of its own, as
 *     Skein, Ascon-CXOF, a shorter BLAKE2 and an engine with -salt do. A `prefix` may have these.
 *
 * Otherwise the CPU copies or wipes, and the batch is finished when it has started. So it is, and
 * the CPU then also hashes one message at a time, if any of this holds:
 *
 *   - the SoC has no batch hardware: the ULX3S 12F, and any with `add_hash_engine`;
 *   - it is of KMAC, of a Skein tree, or of HMAC on an engine with -salt or a CubeHash that
 * computes its IV;
 *   - it writes more than one result of Skein or BLAKE3, or more than 65,532 bytes of a sponge;
 *   - a message has more than 1 MiB, or with its prefix more than 1,024 bytes of BLAKE3;
 *   - a message that must be copied has more than 1,024 bytes, with its prefix's last partial
 * block;
 *   - a digest that must be copied has more than 1,024 bytes, or 384 on a 25F;
 *   - its messages are empty, and follow whole blocks of a prefix, a key or another string.
 *
 * The first batch behind a prefix waits for all earlier ones. With HMAC or Skein, a batch with more
 * than 1,024 bytes of digests counts as several of the four that can be unfinished.
 */
struct hash_batch {
    const char *algorithm;
    const struct hash_options *options; /* Or NULL. */
    size_t count;
    const void *messages;
    size_t size, stride; /* A `stride` of 0 stands for `size`. */
    void *digests;
    size_t digest_bytes;  /* How many of the first bytes of each digest to write; 0 for all. */
    size_t digest_stride; /* 0 stands for that many. */
    uint32_t ticket;      /* Set by `hash_batch_start`. */
    /* Or NULL: an open message of the same algorithm, whose input so far starts every message. It
     * stays as it is, and its options apply, so `options` must be NULL. It must be one that
     * `hash_copy` takes. */
    const struct hash_context *prefix;
};

/* Blocks until the digests have been written. */
HASH_MUST_USE enum hash_status hash_batch(const struct hash_batch *batch);

/* Starts a batch. Until it has finished, do not write its messages or read its digests.
 *
 * Batches take effect in order, so one may read or overwrite what an earlier one writes. Four can
 * be unfinished; a fifth blocks. Every other call that hashes or takes a context first waits for
 * all of them. If one fails, so do all that are unfinished, and the next start too unless a poll
 * has reported it.
 */
HASH_MUST_USE enum hash_status hash_batch_start(struct hash_batch *batch);

/* HASH_BUSY, or else how the batch has ended. Does not block. */
HASH_MUST_USE enum hash_status hash_batch_poll(const struct hash_batch *batch);

/* Blocks until the batch has ended, and says how. */
HASH_MUST_USE enum hash_status hash_batch_wait(const struct hash_batch *batch);

/* Waits for all batches, and overwrites what the engines, the DMA and a RISC-V's registers still
 * hold of earlier messages. Open messages go on. So a lane that has begun to hash one is left as it
 * is, and its engine may keep the latest digests. */
void hash_scrub(void);

/* CPU cycles since reset. `cycles` is short for it. */
uint64_t hash_cycles(void);

static inline uint64_t cycles(void) {
    return hash_cycles();
}

#endif
