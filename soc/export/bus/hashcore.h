/* The driver of hashcore: freestanding C99, for either byte order.
 *
 * By default it reads and writes registers through volatile pointers. For another way, define
 * HASHCORE_READ(address) and HASHCORE_WRITE(address, value) when you compile hashcore.c.
 * Data and digests may have any alignment. Calls on one lane must not overlap in time, nor may
 * two calls of hashcore_init.
 *
 * A lane hashes one message at a time. A handle loses its message when its start, update or end
 * fails, when another handle starts a message on the lane, and when a copy of the handle goes on
 * with the message. Its update, end and digest then give HASHCORE_BAD_ORDER until its next start.
 * For this, hashcore.c keeps a counter for each lane of up to HASHCORE_MAX_CORES cores:
 * 16, unless you define it. So drive a lane from one program only, at one address.
 */

#ifndef HASHCORE_H
#define HASHCORE_H

#include <stddef.h>
#include <stdint.h>

#include "hashcore_regs.h"

#ifdef __cplusplus
extern "C" {
#endif

enum hashcore_result {
    HASHCORE_OK = 0,
    HASHCORE_NOT_FOUND,    /* The ID register at that address is not this core's. */
    HASHCORE_BAD_ARGUMENT, /* No such lane or algorithm, or more cores than the limit. */
    HASHCORE_BAD_ORDER,    /* The handle has no open message, or no ended one for a digest. */
    HASHCORE_REFUSED,      /* The core refused an access during this message. */
    HASHCORE_TIMED_OUT     /* The lane was still busy after HASHCORE_POLLS reads of STATUS. */
};

/* A handle of a lane. Only the driver uses the members. */
struct hashcore_lane {
    uintptr_t base;
    uint64_t
        *lane_steps; /* Counts the starts, updates, ends and squeezes of all handles of the lane. */
    uint64_t steps;  /* That count after this handle's latest. */
    uint32_t word;
    unsigned word_bytes;
    unsigned digest_bytes; /* 0 without a message. */
    unsigned algorithm;
#ifdef HASHCORE_HMAC_BLOCK_SIZES
    unsigned key_bytes; /* A block, until an HMAC's digest; else 0. */
    uint8_t key[HASHCORE_MAX_HMAC_BLOCK_BYTES];
#endif
};

/* `base` is the core's address, and `number` is below HASHCORE_LANES. It writes no register.
 * After an error, the handle has no lane, and its start gives HASHCORE_NOT_FOUND. */
enum hashcore_result hashcore_init(struct hashcore_lane *lane, uintptr_t base, unsigned number);

/* Opens a message of one of the HASHCORE_ALG_ algorithms. Abandons any earlier message on the
 * lane. */
enum hashcore_result hashcore_start(struct hashcore_lane *lane, unsigned algorithm);

/* Adds bytes to the message. It may be called any number of times. */
enum hashcore_result hashcore_update(struct hashcore_lane *lane, const void *data, size_t size);

/* Ends the message, and does not wait for its digest. HASHCORE_EVENT_DONE follows. */
enum hashcore_result hashcore_end(struct hashcore_lane *lane);

/* Waits for the digest of the ended message, copies it, and clears HASHCORE_EVENT_DONE.
 * After an error, `digest` is unchanged. */
enum hashcore_result hashcore_digest(struct hashcore_lane *lane, uint8_t *digest);

/* The four calls above, for a message that is in one piece. The handle then has no message. */
enum hashcore_result hashcore_compute(struct hashcore_lane *lane, unsigned algorithm,
                                      const void *data, size_t size, uint8_t *digest);

#ifdef HASHCORE_HMAC_BLOCK_SIZES
/* As hashcore_start, for an HMAC (RFC 2104) under a key of any size. hashcore_digest then also
 * runs the outer hash. The handle holds the key until that, its next start, or hashcore_wipe.
 * An algorithm without HMAC gives HASHCORE_BAD_ARGUMENT. */
enum hashcore_result hashcore_start_hmac(struct hashcore_lane *lane, unsigned algorithm,
                                         const void *key, size_t key_size);

/* As hashcore_compute, for an HMAC. */
enum hashcore_result hashcore_hmac(struct hashcore_lane *lane, unsigned algorithm, const void *key,
                                   size_t key_size, const void *data, size_t size, uint8_t *digest);
#endif

#ifdef HASHCORE_REG_OUTPUT
/* Gives the next `size` bytes of an extendable output. It may be called any number of times, and
 * the first call ends an open message. Once it has given a byte, there is no digest. A hash of
 * fixed length gives HASHCORE_BAD_ARGUMENT. After an error, `output` is zeros and the message is
 * lost. */
enum hashcore_result hashcore_squeeze(struct hashcore_lane *lane, void *output, size_t size);
#endif

/* Erases the handle's message and key, and all that any message has left in the core. As after a
 * reset, every lane loses its message, and interrupts are off. It returns when that is done. */
enum hashcore_result hashcore_wipe(struct hashcore_lane *lane);

/* Chooses the HASHCORE_EVENT_ bits that raise the interrupt. 0 turns it off for this lane. */
void hashcore_enable_interrupt(struct hashcore_lane *lane, uint32_t events);

/* Returns the lane's HASHCORE_EVENT_ bits. Starting a message clears them. */
uint32_t hashcore_events(const struct hashcore_lane *lane);

#ifdef __cplusplus
}
#endif

#endif
