/* The driver of hashcore: freestanding C99, for either byte order, with no global state.
 *
 * By default it reads and writes registers through volatile pointers. For another way, define
 * HASHCORE_READ(address) and HASHCORE_WRITE(address, value) when you compile hashcore.c.
 * Data and digests may have any alignment. Calls on one lane must not overlap in time.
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
    HASHCORE_BAD_ARGUMENT, /* No such lane or algorithm. */
    HASHCORE_BAD_ORDER,    /* The lane has no open message, or no ended one for a digest. */
    HASHCORE_REFUSED,      /* The core refused an access during this message. */
    HASHCORE_TIMED_OUT     /* The lane was still busy after HASHCORE_POLLS reads of STATUS. */
};

/* A lane hashes one message at a time. Only the driver uses the members. */
struct hashcore_lane {
    uintptr_t base;
    uint32_t word;
    unsigned word_bytes;
    unsigned digest_bytes;
};

/* `base` is the core's address, and `number` is below HASHCORE_LANES. It writes no register. */
enum hashcore_result hashcore_init(struct hashcore_lane *lane, uintptr_t base, unsigned number);

/* Opens a message of one of the HASHCORE_ALG_ algorithms. Abandons any earlier message. */
enum hashcore_result hashcore_start(struct hashcore_lane *lane, unsigned algorithm);

/* Adds bytes to the message. It may be called any number of times. */
enum hashcore_result hashcore_update(struct hashcore_lane *lane, const void *data, size_t size);

/* Ends the message, and does not wait for its digest. HASHCORE_EVENT_DONE follows. */
enum hashcore_result hashcore_end(struct hashcore_lane *lane);

/* Waits for the digest of the ended message, copies it, and clears HASHCORE_EVENT_DONE.
 * After an error, `digest` is unchanged. */
enum hashcore_result hashcore_digest(struct hashcore_lane *lane, uint8_t *digest);

/* The four calls above, for a message that is in one piece. */
enum hashcore_result hashcore_compute(struct hashcore_lane *lane, unsigned algorithm,
                                      const void *data, size_t size, uint8_t *digest);

/* Chooses the HASHCORE_EVENT_ bits that raise the interrupt. 0 turns it off for this lane. */
void hashcore_enable_interrupt(struct hashcore_lane *lane, uint32_t events);

/* Returns the lane's HASHCORE_EVENT_ bits. Starting a message clears them. */
uint32_t hashcore_events(const struct hashcore_lane *lane);

#ifdef __cplusplus
}
#endif

#endif
