/* Records: many short messages as the input of one message, which has all the lanes of its engine.
 *
 * Each run of equal records is one DMA batch, with its padding written once. The runs of a frame
 * are one group, so the whole frame costs one event. The output is the records' digests, in order.
 */
#pragma once

#include "scheduler/stages.h"

/* What a mode puts ahead of each record. */
struct records_pass {
    uint32_t chain, head, tweak; /* As in a `dma_descriptor`. */
    uint32_t prefix_bytes;       /* How much of the head counts towards the message's length. */
    bool load;
    bool resumes; /* The head is a saved state, so no block is a message's first. */
};

/* Some modes hash each record's first result again. */
enum records_second {
    RECORDS_ONE_PASS,
    RECORDS_AS_MESSAGE, /* It is the message of the second pass, as in HMAC. */
    RECORDS_AS_CHAIN,   /* It is loaded, and the message is a counter of 0, as in Skein's output. */
};

static inline bool wants_records(const struct parameters *parameters) {
    return HAS_RECORDS && parameters->records;
}

/* A longer record would be a tree. */
static inline bool fits_a_record(const struct hash_algorithm *algorithm, uint64_t bytes) {
    return !HAS_BLAKE3 || !algorithm->takes->chunk_bytes || bytes <= algorithm->takes->chunk_bytes;
}

/* The last stage of a mode's set-up, if its parameters have `records`. It waits for jobs that make
 * the heads. */
enum progress records_start(struct message *message, struct records_pass first,
                            enum records_second kind, struct records_pass second);

/* The calls below are for records that are made on the chip. */

/* Whether the set-up has ended. */
bool records_are_ready(const struct message *message);

/* The most records in one group, if their digests go elsewhere. */
uint32_t records_group_limit(const struct message *message);

/* Starts a group of `runs` runs, at most MAX_RUNS, whose digests go to `digests` one after the
 * other in whole words. Returns false, and does nothing, if there is no room for it now. */
bool records_begin_group(struct message *message, uint32_t runs, uint8_t ring, uint32_t digests);

/* Adds `count` records of `bytes` each. Nothing else may be queued until the group's last run, with
 * which `job` is recorded. */
void records_add_run(struct message *message, uint32_t address, uint32_t stride, uint32_t bytes,
                     uint32_t count, struct job job);
