/* The inside of the library behind <hashsoc.h>. It is not for programs.
 *
 * It runs on two back ends: hashsoc's DMA (firmware/program/), and an engine in another SoC
 * (soc/peripheral/). Each has a hash_back_end.h with its `struct hash_engine`. */
#pragma once

#include "hash_construction.h"
#include "hashsoc.h"

/* Unlikely values, so that a context that was never opened does not seem open. */
enum hash_phase { HASH_CLOSED = 0, HASH_ABSORBING = 0x5ee7a000, HASH_SQUEEZING = 0x3ba9d000 };

/* A job is whole blocks for one lane. Its flags have the values that suit the back end:
 *
 *   HASH_FIRST  it starts a call
 *   HASH_LOAD   the lane first loads the context's `chain`
 *   HASH_PAD    padding makes its bytes whole blocks
 *   HASH_ZEROS  it has no bytes, but is one block of zeros
 *   HASH_LAST   it gives a result
 *   HASH_SAVE   that is the lane's state; a sponge's starts with its output
 *   HASH_STAY   the state that it leaves is nowhere else, so the lane stays taken */

#include "hash_back_end.h"

/* Blocks until no earlier call has work in an engine. */
static inline void hash_await(void) {
    if (hash_has_work())
        hash_finish_work();
}

/* What a back end provides. */

/* Runs a job on the context's lane: `held` bytes of `pending`, which it wipes, and then `data`.
 * With HASH_LAST it writes so many `bytes` of output, for which a sponge may take further blocks of
 * zeros. With HASH_SAVE or HASH_STAY, the last result also goes to `chain`. */
enum hash_status hash_send(struct hash_context *context, size_t held, const uint8_t *data,
                           size_t size, uint32_t flags, uint8_t *output, size_t bytes);

/* The same for a whole message that `only_pads`, of at most as many bytes as `pending` holds.
 * Most messages are such, and with no context to look at, this takes half the time. If it
 * `is_held`, the data is a context's `pending`, which it wipes. */
enum hash_status hash_send_whole(const struct hash_choice *choice, const uint8_t *data, size_t size,
                                 uint8_t *digest, uint32_t lane, bool is_held);

/* Wipes the copies that jobs have left in its own memory. */
void hash_wipe_jobs(void);

/* Hashes zeros on the lane, until no register or FIFO on its way holds anything else. */
void hash_overwrite(const struct hash_engine *engine, const struct hash_algorithm *algorithm,
                    uint32_t lane);

/* hash_names.c */

/* As `hash_find`. Both fields are NULL if no engine has the algorithm. */
struct hash_choice hash_choose(const char *name);

/* The same, if that takes no search; else NULL. */
const struct hash_choice *hash_recall(const char *name);

/* Call this when an engine has failed. */
void hash_forget_names(void);

/* The engine's algorithm of this name, or NULL. */
const struct hash_algorithm *hash_algorithm_in(const struct hash_engine *engine, const char *name);

/* hash_lanes.c. Lanes are numbered through all the engines. */

extern struct hash_lane {
    uint32_t serial; /* Of its latest job; 0 if it holds no context's state. */
    enum { HASH_FREE, HASH_TAKEN, HASH_IN_TREE, HASH_BROKEN } use;
} hash_lane_table[HASH_LANE_COUNT];

/* Never 0. It serves for the `version` of a context too. */
extern uint32_t hash_latest_serial;
static inline uint32_t hash_new_serial(void) {
    return (hash_latest_serial += 2) + 1;
}

static inline bool hash_has_lane(const struct hash_context *context) {
    return context->serial && hash_lane_table[context->lane].serial == context->serial;
}

/* A free lane. If there is none, the longest unused message loses its own. NULL if none works. */
struct hash_lane *hash_find_lane(const struct hash_engine *engine);

/* As `hash_send`, on a lane that holds the context's state or else loads it. It sets the context's
 * `failure`, and does nothing if that is set. */
void hash_run(struct hash_context *context, size_t held, const uint8_t *data, size_t size,
              uint32_t flags, void *output, size_t bytes);

/* Bytes that follow those which a context holds. */
struct hash_input {
    const uint8_t *data;
    size_t size;
};

/* Takes `bytes` that have been sent from the held ones, and then from the input. */
void hash_consume(struct hash_context *context, struct hash_input *input, size_t bytes);

/* As `hash_send_whole`, on a free lane. */
enum hash_status hash_run_whole(const struct hash_choice *choice, const uint8_t *data, size_t size,
                                uint8_t *digest, bool is_held);

/* Overwrites the lane, if it is free. */
void hash_scrub_lane(uint32_t lane);

/* hash_contexts.c */

/* NULL is an address like any other if the SoC has memory there. */
static inline bool hash_data_exists(const void *data, size_t size) {
    return data || size <= HASH_BYTES_AT_ZERO;
}

static inline bool hash_is_blake3(const struct hash_context *context) {
    return HASH_TREE_LEVELS && context->algorithm->takes->chunk_bytes;
}

static inline size_t hash_trailer_bytes(const struct hash_context *context) {
    return HASH_UNLIKELY(context->construction) ? context->trailer_bytes : 0;
}

/* Whether the context holds all of its message's state between calls. */
static inline bool hash_can_copy(const struct hash_context *context) {
    return (context->engine->state_bytes && !context->is_tree) || hash_is_blake3(context);
}

/* As `hash_init`, for a context that is closed. `output_bytes` replaces the options', unless 0. */
enum hash_status hash_open(struct hash_context *context, struct hash_choice choice,
                           const struct hash_options *options, size_t output_bytes);

/* As `hash_update`, with no wait for other work. */
void hash_add(struct hash_context *context, const void *data, size_t size);

/* Sends all the whole blocks that it can, and holds the rest. */
void hash_flush(struct hash_context *context, const uint8_t *data, size_t size);

/* Adds the data, writes the first `bytes` of the output, and closes the context. */
enum hash_status hash_finish(struct hash_context *context, const void *data, size_t size,
                             uint8_t *output, size_t bytes);

/* Copies the part of a context that is in use. */
void hash_duplicate(struct hash_context *copy, const struct hash_context *original);

/* As `hash_abort`, with no wait for other work. */
void hash_close(struct hash_context *context);

/* For `hash_compute` and for batches. They are closed between calls. */
extern struct hash_context hash_scratch[2];

/* hash_calls.c */

/* Checks the options, and makes the calls that come before the message's. */
enum hash_status hash_begin_calls(struct hash_context *context, const struct hash_options *options);

/* Begins the call that gives result `number` of the output. */
void hash_begin_output(struct hash_context *context, uint32_t number);

/* Ends the message's call with the data, and makes the output calls. */
void hash_end_calls(struct hash_context *context, const void *data, size_t size, uint8_t *output,
                    size_t bytes);

/* hash_blake3.c: in place of `hash_begin_calls`, `hash_flush`, the input's end, and squeezing. */

void hash_blake3_begin(struct hash_context *context, const struct hash_request *request);
void hash_blake3_flush(struct hash_context *context, const uint8_t *data, size_t size);
void hash_blake3_end(struct hash_context *context, const uint8_t *data, size_t size);
void hash_blake3_squeeze(struct hash_context *context, uint8_t *output, size_t size);
