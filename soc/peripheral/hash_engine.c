/* Messages in pieces, and which of them has which lane. */

#include "hash_engine.h"

#include "hash_strings.h"

bool hash_is_busy(const struct hash_engine *engine) {
    return HASH_REGISTER(engine, busy);
}

void hash_interrupt_enable(const struct hash_engine *engine, bool enabled) {
    HASH_REGISTER(engine, ev_enable) = enabled;
}

void hash_interrupt_clear(const struct hash_engine *engine) {
    HASH_REGISTER(engine, ev_pending) = 1;
}

HASH_INLINE struct hash_lane *lane_of(const struct hash_context *context) {
    return &context->engine->lane_states[context->lane];
}

HASH_INLINE bool is_open(const struct hash_context *context) {
    return context && context->serial && lane_of(context)->serial == context->serial;
}

/* Every call renews the serial number, so of two copies of a context only one can go on. */
HASH_INLINE void mark_used(struct hash_context *context) {
    lane_of(context)->owner = context;
    lane_of(context)->serial = context->serial = ++*context->engine->latest_serial;
}

HASH_INLINE void free_lane(struct hash_lane *lane) {
    lane->owner = NULL;
    lane->serial = 0;
}

/* A free lane, or else the superseded one that has gone longest unused. There always is one: with
 * the new message there are more messages than numbers to ask for. */
static void take_lane(struct hash_context *context, uint8_t asked) {
    struct hash_lane *lanes = context->engine->lane_states, *best = NULL;
    for (struct hash_lane *lane = lanes; lane < lanes + context->engine->lanes; lane++) {
        if (lane->owner == context)
            free_lane(lane);
        lane->superseded |= lane->asked == asked;
        if ((!lane->owner || lane->superseded) && (!best || lane->serial < best->serial))
            best = lane;
    }
    best->asked = asked;
    best->superseded = false;
    context->lane = (uint32_t)(best - lanes);
    mark_used(context);
}

enum hash_status hash_init(struct hash_context *context, const struct hash_engine *engine,
                           const char *name, const struct hash_options *options) {
    if (!context)
        return HASH_BAD_OPTION;
    context->engine = engine;
    context->serial = 0;
    const struct hash_algorithm *algorithm = hash_algorithm_of(engine, name);
    if (!algorithm)
        return HASH_UNKNOWN_ALGORITHM;
    return hash_open(context, engine, algorithm, options);
}

enum hash_status hash_open(struct hash_context *context, const struct hash_engine *engine,
                           const struct hash_algorithm *algorithm,
                           const struct hash_options *given) {
    static const struct hash_options defaults;
    const struct hash_options *options = given ? given : &defaults;
    context->engine = engine;
    context->algorithm = algorithm;
    context->digest_bytes = context->output_bytes =
        options->digest_bytes ? options->digest_bytes : algorithm->digest_bytes;
    if (given || algorithm->construction > HASH_SPONGE) {
        enum hash_status status = hash_mode_check(context, options);
        if (status || options->lane >= engine->lanes)
            return status ? status : HASH_BAD_OPTION;
    }
    hash_wait(engine);
    take_lane(context, (uint8_t)options->lane);
    context->errors = HASH_REGISTER(engine, errors);
    hash_mode_begin(context, options);
    return HASH_OK;
}

/* Returns false if the message is not open, or has just ended for want of data. */
HASH_INLINE bool update(struct hash_context *context, const void *data, size_t size,
                        uint32_t flags) {
    if (!data && size)
        hash_abort(context);
    if (!is_open(context))
        return false;
    mark_used(context);
    hash_string_add(context, data, size, flags);
    return true;
}

void hash_update(struct hash_context *context, const void *data, size_t size) {
    if (update(context, data, size, 0))
        hash_wait(context->engine);
}

void hash_update_start(struct hash_context *context, const void *data, size_t size) {
    if (update(context, data, size, HASH_INTERRUPT) || !context || !context->engine)
        return;
    hash_wait(context->engine); /* An empty job, as the caller waits for the interrupt. */
    HASH_REGISTER(context->engine, blocks) = 0;
    HASH_REGISTER(context->engine, control) = HASH_INTERRUPT;
}

void hash_abort(struct hash_context *context) {
    if (!is_open(context))
        return;
    hash_wait(context->engine);
    free_lane(lane_of(context));
}

enum hash_status hash_final_part(struct hash_context *context, uint8_t *digest, size_t size) {
    if (!is_open(context))
        return HASH_NOT_OPEN;
    free_lane(lane_of(context));
    if (!digest)
        return HASH_BAD_OPTION;
    hash_mode_end(context, digest, size);
    return HASH_REGISTER(context->engine, errors) == context->errors ? HASH_OK : HASH_BUS_ERROR;
}

enum hash_status hash_final(struct hash_context *context, uint8_t *digest) {
    return hash_final_part(context, digest, context ? context->output_bytes : 0);
}

enum hash_status hash_copy(struct hash_context *copy, const struct hash_context *original) {
    if (!copy || !original || copy == original)
        return HASH_BAD_OPTION;
    copy->serial = 0;
    return is_open(original) ? HASH_UNSUPPORTED : HASH_NOT_OPEN;
}
