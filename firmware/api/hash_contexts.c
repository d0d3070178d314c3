/* Messages. A context holds short input back, so most messages are one job.
 *
 * On an engine with saved state, each job leaves its state in the context, and a lane only has a
 * copy. On any other, a context keeps the lane of its first job until it ends. */

#include "hash_library.h"

/* Longer input is quicker to send than to hold. */
#define MOST_BYTES_TO_HOLD 256

struct hash_context hash_scratch[2];

static bool is_open(const struct hash_context *context) {
    return context && (context->phase == HASH_ABSORBING || context->phase == HASH_SQUEEZING);
}

/* Hides a pointer's value from the compiler, which would turn a read of address 0 into a trap. */
static inline const void *opaque(const void *pointer) {
    __asm__("" : "+r"(pointer));
    return pointer;
}

/* The flags of a job after which the message goes on. */
static inline uint32_t going_on(const struct hash_context *context) {
    return HASH_LIKELY(context->engine->state_bytes) ? HASH_LAST | HASH_SAVE : HASH_STAY;
}

static inline uint32_t if_first(const struct hash_context *context) {
    return context->sent ? 0 : HASH_FIRST;
}

/* It trusts no field, as the context may be what is left of a forgotten one on the stack. */
static inline void release(struct hash_context *context) {
    if (context->lane < HASH_LANE_COUNT) {
        struct hash_lane *lane = &hash_lane_table[context->lane];
        if (hash_has_lane(context) && lane->use == HASH_IN_TREE)
            hash_drop_tree(context->lane);
        else if (hash_has_lane(context))
            lane->use = HASH_FREE;
        if (context->secret)
            hash_scrub_lane(context->lane);
    }
    hash_wipe_rows(context->chain, sizeof context->chain);
    if (context->construction || context->secret || HASH_TREE_LEVELS)
        hash_wipe(context->key, (size_t)((uint8_t *)(context + 1) - (uint8_t *)context->key));
}

HASH_WARM void hash_close(struct hash_context *context) {
    size_t filled = context->failure ? sizeof context->pending : context->held;
    context->phase = HASH_CLOSED;
    hash_wipe_jobs();
    if (hash_is_prefix(context))
        hash_forget_batch();
    hash_wipe_rows(context->pending, hash_least(filled, sizeof context->pending));
    if (context->chain_bytes || context->needs_lane || context->construction || context->secret)
        release(context);
}

/* Opens it as a message that only pads. */
static inline void begin(struct hash_context *context, const struct hash_engine *engine,
                         const struct hash_algorithm *algorithm, size_t output_bytes) {
    context->phase = HASH_ABSORBING;
    context->engine = engine;
    context->algorithm = algorithm;
    context->construction = NULL;
    context->padding = &algorithm->padding;
    context->lane = engine->first_lane;
    context->version = hash_new_serial();
    context->digest_bytes = context->output_bytes = output_bytes;
    context->sent = context->tweak = context->held = 0;
    context->serial = context->chain_bytes = context->failure = HASH_OK;
    context->needs_lane = context->secret = context->is_tree = false;
    context->is_whole = true;
}

HASH_HOT enum hash_status hash_open(struct hash_context *context, struct hash_choice choice,
                                    const struct hash_options *options, size_t output_bytes) {
    const struct hash_algorithm *algorithm = choice.algorithm;
    if (!algorithm)
        return HASH_UNKNOWN_ALGORITHM;
    if (hash_has_failed(choice.engine))
        return HASH_ENGINE_FAILED;
    if (!output_bytes)
        output_bytes =
            options && options->digest_bytes ? options->digest_bytes : algorithm->usual_bytes;
    begin(context, choice.engine, algorithm, output_bytes);
    if (!options && output_bytes == algorithm->usual_bytes && algorithm->only_pads)
        return HASH_OK;
    context->is_whole = false;
    enum hash_status status = hash_begin_calls(context, options);
    if (status)
        hash_close(context);
    return status;
}

static HASH_COLD enum hash_status init_anew(struct hash_context *context,
                                            const struct hash_engine *engine, const char *name,
                                            const struct hash_options *options) {
    if (!context)
        return HASH_BAD_OPTION;
    hash_abort(context);
    struct hash_choice choice = hash_choose(name);
    if (choice.engine != engine)
        choice = (struct hash_choice){engine, hash_algorithm_in(engine, name)};
    return hash_open(context, choice, options, 0);
}

HASH_FLAT enum hash_status hash_init(struct hash_context *context, const struct hash_engine *engine,
                                     const char *name, const struct hash_options *options) {
    const struct hash_choice *choice = hash_recall(name);
    if (HASH_UNLIKELY(!choice || !context || options || hash_has_work() || is_open(context) ||
                      choice->engine != engine || !choice->algorithm->only_pads))
        return init_anew(context, engine, name, options);
    begin(context, engine, choice->algorithm, choice->algorithm->usual_bytes);
    return HASH_OK;
}

HASH_WARM void hash_flush(struct hash_context *context, const uint8_t *data, size_t size) {
    context->is_whole = false;
    if (hash_is_blake3(context)) {
        hash_blake3_flush(context, data, size);
        return;
    }
    struct hash_input input = {data, size};
    size_t total = context->held + size - hash_marks_last_block(context->algorithm);
    size_t bytes = total - hash_past_blocks(context->algorithm, total);
    size_t held = hash_least(context->held, bytes);
    if (HASH_HAS_TREES && context->is_tree) {
        hash_send_to_tree(context, held, data, bytes - held, NULL, 0);
    } else if (bytes) {
        hash_run(context, held, data, bytes - held, if_first(context) | going_on(context), NULL, 0);
        context->chain_bytes = context->engine->state_bytes; /* With none, `needs_lane` is set. */
    }
    hash_consume(context, &input, bytes);
    if (input.size)
        hash_copy_bytes(context->pending + context->held, input.data, input.size);
    context->held += input.size;
}

HASH_HOT void hash_add(struct hash_context *context, const void *data, size_t size) {
    size_t held = context->held;
    if (HASH_UNLIKELY(context->phase != HASH_ABSORBING)) {
        if (context->phase == HASH_SQUEEZING)
            context->failure = HASH_NOT_OPEN;
        return;
    }
    context->version = hash_new_serial();
    if (HASH_UNLIKELY(!hash_data_exists(data, size))) {
        context->failure = HASH_BAD_OPTION, context->is_whole = false;
    } else if (HASH_UNLIKELY(size > MOST_BYTES_TO_HOLD || held + size > sizeof context->pending)) {
        hash_flush(context, opaque(data), size);
    } else {
        context->held = held + size;
        hash_copy_words(context->pending + held, opaque(data), size);
    }
}

static HASH_COLD void update_after_work(struct hash_context *context, const void *data,
                                        size_t size) {
    hash_await();
    if (context)
        hash_add(context, data, size);
}

HASH_FLAT void hash_update(struct hash_context *context, const void *data, size_t size) {
    if (HASH_UNLIKELY(!context || hash_has_work()))
        update_after_work(context, data, size);
    else
        hash_add(context, data, size);
}

/* Moves the data into the context if the trailer must follow, and returns the last input. */
static HASH_COLD struct hash_input add_trailer(struct hash_context *context, const void *data,
                                               size_t size) {
    hash_add(context, data, size);
    return (struct hash_input){context->trailer, context->trailer_bytes};
}

HASH_WARM enum hash_status hash_finish(struct hash_context *context, const void *data, size_t size,
                                       uint8_t *output, size_t bytes) {
    struct hash_input input = {opaque(data), size};
    if (!output || !hash_data_exists(data, size))
        context->failure = HASH_BAD_OPTION, input.size = 0;
    if (hash_trailer_bytes(context))
        input = add_trailer(context, input.data, input.size);
    if (context->failure) {
    } else if (HASH_HAS_TREES && context->is_tree) {
        hash_send_to_tree(context, context->held, input.data, input.size, output, bytes);
    } else if (hash_is_blake3(context)) {
        hash_blake3_end(context, input.data, input.size);
        hash_blake3_squeeze(context, output, bytes);
    } else if (context->construction && context->construction->output.write) {
        hash_end_calls(context, input.data, input.size, output, bytes);
    } else {
        hash_run(context, context->held, input.data, input.size,
                 if_first(context) | HASH_PAD | HASH_LAST, output, bytes);
        context->held = 0;
    }
    hash_close(context);
    return context->failure;
}

static HASH_COLD enum hash_status final_in_jobs(struct hash_context *context, uint8_t *digest) {
    hash_await();
    if (context && context->phase == HASH_ABSORBING)
        return hash_finish(context, NULL, 0, digest, context->output_bytes);
    hash_abort(context);
    return HASH_NOT_OPEN;
}

HASH_FLAT enum hash_status hash_final(struct hash_context *context, uint8_t *digest) {
    if (HASH_UNLIKELY(!context || !digest || context->phase != HASH_ABSORBING ||
                      !context->is_whole || hash_has_work() || hash_is_prefix(context)))
        return final_in_jobs(context, digest);
    context->phase = HASH_CLOSED;
    return hash_run_whole(&context->choice, context->pending, context->held, digest, true);
}

/* Gives what is left of the latest result, and then squeezes out more. */
static inline void squeeze_sponge(struct hash_context *context, uint8_t *output, size_t size) {
    size_t step = context->algorithm->digest_bytes, held = context->held, trailer = 0;
    uint32_t flags = HASH_LAST | going_on(context);
    if (HASH_LIKELY(context->phase == HASH_ABSORBING)) {
        flags |= if_first(context) | HASH_PAD;
        trailer = hash_trailer_bytes(context);
    } else {
        size_t taken = hash_least(held, size);
        hash_copy_bytes(output, (uint8_t *)context->chain + step - held, taken);
        context->held = held - taken;
        if (size == taken)
            return;
        flags |= HASH_ZEROS, output += taken, size -= taken, held = 0;
    }
    hash_run(context, held, context->trailer, trailer, flags, output, size);
    context->chain_bytes = flags & HASH_SAVE ? context->engine->state_bytes : step;
    while (size > step)
        size -= step;
    context->held = step - size;
}

HASH_WARM enum hash_status hash_squeeze(struct hash_context *context, void *output, size_t size) {
    hash_await();
    if (HASH_UNLIKELY(!is_open(context)))
        return HASH_NOT_OPEN;
    if (HASH_UNLIKELY(!context->algorithm->extendable || (!output && size)))
        return HASH_BAD_OPTION;
    if (HASH_UNLIKELY(context->failure))
        return context->failure;
    if (!hash_is_blake3(context)) {
        squeeze_sponge(context, output, size);
    } else {
        if (context->phase == HASH_ABSORBING)
            hash_blake3_end(context, NULL, 0);
        hash_blake3_squeeze(context, output, size);
    }
    context->phase = HASH_SQUEEZING;
    context->version = 0;
    return context->failure;
}

HASH_WARM void hash_abort(struct hash_context *context) {
    hash_await();
    if (is_open(context))
        hash_close(context);
}

void hash_duplicate(struct hash_context *copy, const struct hash_context *original) {
    size_t held =
        original->phase == HASH_ABSORBING || hash_is_blake3(original) ? original->held : 0;
    hash_copy_bytes(copy, original, offsetof(struct hash_context, chain) + original->chain_bytes);
    hash_copy_bytes(copy->pending, original->pending, held);
    if (original->construction || hash_is_blake3(original))
        hash_copy_bytes(copy->key, original->key,
                        sizeof *copy - offsetof(struct hash_context, key));
}

enum hash_status hash_copy(struct hash_context *copy, const struct hash_context *original) {
    if (!copy || !original || copy == original)
        return HASH_BAD_OPTION;
    hash_abort(copy);
    if (!is_open(original))
        return HASH_NOT_OPEN;
    if (!hash_can_copy(original))
        return HASH_UNSUPPORTED;
    hash_duplicate(copy, original);
    return HASH_OK;
}

HASH_COLD enum hash_status hash_compute_with(const char *name, const struct hash_options *options,
                                             const void *data, size_t size, uint8_t *digest) {
    hash_await();
    struct hash_context *context = hash_scratch;
    enum hash_status status = hash_open(context, hash_choose(name), options, 0);
    if (!status && context->is_whole && data && digest && size <= MOST_BYTES_TO_HOLD) {
        context->phase = HASH_CLOSED;
        return hash_run_whole(&context->choice, data, size, digest, false);
    }
    return status ? status : hash_finish(context, data, size, digest, context->output_bytes);
}

HASH_FLAT enum hash_status hash_compute(const char *name, const void *data, size_t size,
                                        uint8_t *digest) {
    const struct hash_choice *choice = hash_recall(name);
    if (HASH_UNLIKELY(!choice || hash_has_work() || !choice->algorithm->only_pads || !data ||
                      !digest || size > MOST_BYTES_TO_HOLD))
        return hash_compute_with(name, NULL, data, size, digest);
    return hash_run_whole(choice, data, size, digest, false);
}
