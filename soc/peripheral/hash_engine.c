#include "hash_engine.h"

#include "hash_skein.h"

#define REGISTER(engine, name) (*(volatile uint32_t *)(engine)->registers.name)

/* The `control` register; see gateware/peripheral.py. */
enum { MODE_SHIFT = 8, FIRST = 1 << 16, LAST = 1 << 17, LOAD = 1 << 18, INTERRUPT = 1 << 19 };

bool hash_is_busy(const struct hash_engine *engine) {
    return REGISTER(engine, busy);
}

void hash_interrupt_enable(const struct hash_engine *engine, bool enabled) {
    REGISTER(engine, ev_enable) = enabled;
}

void hash_interrupt_clear(const struct hash_engine *engine) {
    REGISTER(engine, ev_pending) = 1;
}

static void wait(const struct hash_engine *engine) {
    while (hash_is_busy(engine)) {
    }
    __sync_synchronize();
}

/* `count` is the message's bytes to the end of the first block, or 0 if that holds none. */
static void start_job(const struct hash_context *context, const uint8_t *data, uint32_t blocks,
                      uint64_t count, uint32_t flags) {
    const struct hash_engine *engine = context->engine;
    wait(engine);
    REGISTER(engine, address) = (uint32_t)(uintptr_t)data;
    REGISTER(engine, blocks) = blocks;
    REGISTER(engine, count_low) = (uint32_t)(8 * count);
    REGISTER(engine, count_high) = (uint32_t)(8 * count >> 32);
    REGISTER(engine, tweak) = context->tweak;
    REGISTER(engine, control) = context->lane | context->algorithm->mode << MODE_SHIFT | flags;
}

static void start_blocks(struct hash_context *context, const uint8_t *data, uint32_t blocks,
                         uint32_t flags) {
    uint32_t size = context->algorithm->block_bytes;
    start_job(context, data, blocks, context->sent + size, flags | (context->sent ? 0 : FIRST));
    context->sent += (uint64_t)blocks * size;
}

/* Sends `size` bytes, filled up with zeros, as a block that is no part of the message. */
static void send_block(struct hash_context *context, const uint8_t *data, uint32_t size,
                       uint32_t flags) {
    for (uint32_t at = 0; at < context->algorithm->block_bytes; at++)
        context->tail[at] = at < size ? data[at] : 0;
    start_job(context, context->tail, 1, 0, flags);
    wait(context->engine);
}

static void hold(struct hash_context *context, const uint8_t *data, size_t size) {
    while (size--)
        context->tail[context->held++] = *data++;
}

static void hold_number(struct hash_context *context, uint64_t value, uint32_t bytes) {
    for (; bytes--; value >>= 8)
        context->tail[context->held++] = (uint8_t)value;
}

/* Starts a message, or one of Skein's calls with its type. */
static void begin_string(struct hash_context *context, uint32_t type) {
    context->sent = context->held = 0;
    context->tweak = type << SKEIN_TWEAK_TYPE;
}

static void end_string(struct hash_context *context) {
    uint32_t size = context->algorithm->block_bytes, held = context->held;
    uint64_t sent = context->sent;
    uint32_t blocks = hash_pad(&context->algorithm->padding, size, context->tail, held, sent);
    for (uint32_t i = 0; i < blocks; i++)
        start_job(context, context->tail + i * size, 1, i == 0 && held ? sent + held : 0,
                  (i == 0 && !sent ? FIRST : 0) | (i == blocks - 1 ? LAST : 0));
    wait(context->engine);
}

static void read_result(const struct hash_engine *engine, uint8_t *to, size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        REGISTER(engine, result_index) = at / 4;
        uint32_t word = REGISTER(engine, result);
        for (size_t i = at; i < at + 4 && i < size; i++, word >>= 8)
            to[i] = (uint8_t)word;
    }
}

static bool is_named(const struct hash_algorithm *algorithm, const char *name) {
    const char *own = algorithm->name;
    while (*own && *own == *name)
        own++, name++;
    return *own == *name;
}

static struct hash_lane *lane_of(const struct hash_context *context) {
    return &context->engine->lane_states[context->lane];
}

static bool is_open(const struct hash_context *context) {
    return context->serial && lane_of(context)->serial == context->serial;
}

/* Every call renews the serial number, so of two copies of a context only one can go on. */
static void mark_used(struct hash_context *context) {
    lane_of(context)->owner = context;
    lane_of(context)->serial = context->serial = ++*context->engine->latest_serial;
}

static void free_lane(struct hash_lane *lane) {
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
    static const struct hash_options none;
    options = options ? options : &none;
    context->engine = engine;
    context->serial = 0;
    const struct hash_algorithm *algorithm = engine->algorithms;
    while (!is_named(algorithm, name))
        if (++algorithm == engine->algorithms + engine->algorithm_count)
            return HASH_UNKNOWN_ALGORITHM;

    size_t bytes = options->digest_bytes ? options->digest_bytes : algorithm->digest_bytes;
    bool any_length =
        algorithm->construction == HASH_UBI || (algorithm->construction == HASH_SPONGE &&
                                                algorithm->result_bytes == algorithm->block_bytes);
    if (options->lane >= engine->lanes || (options->salt && !engine->salt_bytes) ||
        (bytes != algorithm->digest_bytes && !any_length))
        return HASH_BAD_OPTION;

    wait(engine);
    context->digest_bytes = bytes;
    context->algorithm = algorithm;
    take_lane(context, (uint8_t)options->lane);
    context->errors = REGISTER(engine, errors);
    begin_string(context, 0);
    if (engine->salt_bytes || algorithm->construction == HASH_UBI)
        send_block(context, options->salt, options->salt ? engine->salt_bytes : 0, LOAD);
    if (algorithm->construction == HASH_UBI) {
        struct skein_configuration configuration = skein_configuration(8 * (uint64_t)bytes, 0);
        begin_string(context, SKEIN_TYPE_CONFIGURATION);
        hold(context, (const uint8_t *)configuration.words, sizeof configuration);
        end_string(context);
        begin_string(context, SKEIN_TYPE_MESSAGE);
    }
    return HASH_OK;
}

/* A block is held back until a byte follows it, because Skein must know which is the last. */
static void update(struct hash_context *context, const uint8_t *data, size_t size, uint32_t flags) {
    mark_used(context);
    uint32_t block = context->algorithm->block_bytes, room = block - context->held;
    if (context->held && size > room) {
        hold(context, data, room);
        data += room, size -= room;
        start_blocks(context, context->tail, 1, 0);
        wait(context->engine);
        context->held = 0;
    }
    size_t blocks = size ? (size - 1) / block : 0;
    hold(context, data + blocks * block, size - blocks * block);
    if (blocks || flags)
        start_blocks(context, data, blocks, flags);
}

void hash_update(struct hash_context *context, const void *data, size_t size) {
    if (!is_open(context))
        return;
    update(context, data, size, 0);
    wait(context->engine);
}

void hash_update_start(struct hash_context *context, const void *data, size_t size) {
    if (is_open(context)) {
        update(context, data, size, INTERRUPT);
    } else if (context->engine) { /* An empty job, as the caller waits for the interrupt. */
        wait(context->engine);
        REGISTER(context->engine, blocks) = 0;
        REGISTER(context->engine, control) = INTERRUPT;
    }
}

void hash_abort(struct hash_context *context) {
    if (!is_open(context))
        return;
    wait(context->engine);
    free_lane(lane_of(context));
}

enum hash_status hash_final(struct hash_context *context, uint8_t *digest) {
    if (!is_open(context))
        return HASH_NOT_OPEN;
    free_lane(lane_of(context));
    const struct hash_engine *engine = context->engine;
    const uint32_t step = context->algorithm->result_bytes;
    const bool is_skein = context->algorithm->construction == HASH_UBI;
    uint8_t *chain = context->tail + HASH_MAX_BLOCK_BYTES;

    end_string(context);
    if (is_skein)
        read_result(engine, chain, step);
    for (size_t at = 0; at < context->digest_bytes; at += step) {
        if (is_skein) {
            if (at)
                send_block(context, chain, step, LOAD);
            begin_string(context, SKEIN_TYPE_OUTPUT);
            hold_number(context, at / step, SKEIN_COUNTER_BYTES);
            end_string(context);
        } else if (at) {
            send_block(context, NULL, 0, LAST);
        }
        if (REGISTER(engine, errors) != context->errors)
            return HASH_BUS_ERROR;
        size_t rest = context->digest_bytes - at;
        read_result(engine, digest + at, rest < step ? rest : step);
    }
    return HASH_OK;
}
