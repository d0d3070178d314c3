/* The library's jobs, on the registers of gateware/peripheral/. An engine does one at a time. */

#include "hash_library.h"

#define REGISTER(engine, name) (*(volatile uint32_t *)(engine)->registers.name)

/* The rest of the registers `control` and `ending`. */
enum { MODE_SHIFT = 8, INTERRUPT = 1 << 19, PAD = 1 << 20, ALGORITHM_SHIFT = 8 };

/* Of these zeros. Together they are longer than the FIFOs on the way in, and on the way out. */
#define WIPING_MESSAGES 4
static hash_word zeros[256 / 4];

/* A block that is not whole in one place, or the last bytes with their padding. */
static hash_word tail[2 * HASH_MAX_BLOCK_BYTES / 4];

bool hash_in_background;
static bool starting; /* `hash_update_start` has been called, and has no job yet. */
static struct unfinished {
    struct hash_context *context; /* NULL if the engine has no such job. */
    uint32_t serial, errors;
} unfinished[HASH_ENGINE_COUNT];

static inline __attribute__((always_inline)) void await_engine(const struct hash_engine *engine) {
    while (REGISTER(engine, busy)) {
    }
    __sync_synchronize();
}

/* `count` is the call's bytes to the end of the first block, or 0 if that holds none. */
static HASH_HOT void start_job(const struct hash_context *context, const void *data,
                               uint32_t blocks, uint64_t count, uint32_t control) {
    const struct hash_engine *engine = context->engine;
    await_engine(engine);
    REGISTER(engine, address) = (uint32_t)(uintptr_t)data;
    REGISTER(engine, blocks) = blocks;
    if (engine->has_side_band) {
        REGISTER(engine, count_low) = (uint32_t)(8 * count);
        REGISTER(engine, count_high) = (uint32_t)(8 * count >> 32);
        REGISTER(engine, tweak) = context->tweak;
    }
    REGISTER(engine, control) =
        (context->lane - engine->first_lane) | context->algorithm->mode << MODE_SHIFT | control;
}

/* The bytes of a job: some that the context holds, and then the data. */
struct source {
    const uint8_t *held, *data;
    size_t held_bytes, size;
    uint64_t sent;
    uint32_t first; /* HASH_FIRST, until a block has gone. */
};

static void skip(struct source *source, size_t bytes) {
    size_t held = hash_least(source->held_bytes, bytes);
    source->held += held, source->held_bytes -= held;
    source->data += bytes - held, source->size -= bytes - held;
    source->sent += bytes;
    source->first = 0;
}

static inline void gather(const struct source *source, size_t bytes) {
    size_t held = hash_least(source->held_bytes, bytes);
    if (held)
        hash_copy_bytes(tail, source->held, held);
    if (bytes > held)
        hash_copy_bytes((uint8_t *)tail + held, source->data, bytes - held);
}

/* Sends whole blocks. The last job has `ending`. Returns whether that reads the caller's data. */
static HASH_COLD bool send_blocks(const struct hash_context *context, struct source *source,
                                  size_t bytes, uint32_t ending) {
    size_t block = context->algorithm->block_bytes;
    bool reads_data = false;
    for (size_t blocks; bytes; bytes -= blocks * block) {
        const void *from = source->held_bytes ? source->held : source->data;
        blocks = hash_least(source->held_bytes ? source->held_bytes : bytes, bytes) / block;
        reads_data = !source->held_bytes;
        if (!blocks)
            gather(source, block), from = tail, blocks = 1;
        uint32_t control = source->first | (blocks * block == bytes ? ending : 0);
        start_job(context, from, blocks, source->sent + block,
                  reads_data ? control : control & ~INTERRUPT);
        skip(source, blocks * block);
        if (from == tail) {
            await_engine(context->engine);
            hash_wipe(tail, block);
        }
    }
    return reads_data;
}

static HASH_COLD void send_padded(const struct hash_context *context, struct source *source,
                                  uint32_t ending) {
    const struct hash_algorithm *algorithm = context->algorithm;
    size_t block = algorithm->block_bytes, bytes = source->held_bytes + source->size;
    size_t kept = bytes && !context->padding->least_bits;
    size_t rest = hash_past_blocks(algorithm, bytes - kept) + kept;
    send_blocks(context, source, bytes - rest, 0);
    gather(source, rest);
    const struct hash_tail end = {(uint8_t *)tail, 0, UINT32_MAX, 8 * rest, 8 * source->sent};
    size_t size = hash_pad_tail(context->padding, block, &end);
    for (size_t at = 0; at < size; at += block)
        start_job(context, (uint8_t *)tail + at, 1, !at && rest ? source->sent + rest : 0,
                  (at ? 0 : source->first) | (at + block == size ? ending : 0));
    await_engine(context->engine);
    hash_wipe(tail, size);
}

/* If a call with its padding is one block, the engine can pad it as it reads. */
static inline bool engine_can_pad(const struct hash_context *context, size_t bytes) {
    const struct hash_algorithm *algorithm = context->algorithm;
    return !context->sent && bytes <= algorithm->block_bytes && !algorithm->padding.counts_blocks &&
           8 * bytes + algorithm->padding.least_bits <= 8u * algorithm->block_bytes &&
           context->padding == &algorithm->padding;
}

/* The engine reads a whole block, and data may be at the end of a memory. So it is copied, unless
 * it is all `held` in a context. */
static inline void send_short(const struct hash_context *context, const uint8_t *held,
                              const uint8_t *data, size_t size, uint32_t control) {
    const struct hash_engine *engine = context->engine;
    if (!held)
        hash_copy_bytes(tail, data, size);
    uint32_t number = (uint32_t)(context->algorithm - engine->algorithms);
    await_engine(engine);
    REGISTER(engine, ending) = size | number << ALGORITHM_SHIFT;
    start_job(context, held ? held : (uint8_t *)tail, 1, size, control | PAD);
    await_engine(engine);
    if (!held)
        hash_wipe_rows(tail, size);
}

static inline void read_result(const struct hash_engine *engine, uint8_t *to, size_t size) {
    volatile uint32_t *next = &REGISTER(engine, result_next);
    uint8_t *end = to + size;
    if ((uintptr_t)to % 4 == 0)
        for (uint8_t *stop = to + size / 8 * 8; to != stop; to += 8) {
            uint32_t a = *next, b = *next;
            ((hash_word *)to)[0] = a, ((hash_word *)to)[1] = b;
        }
    while (to != end)
        for (uint32_t word = *next, i = 0; i < 4 && to != end; i++, word >>= 8)
            *to++ = (uint8_t)word;
}

HASH_HOT enum hash_status hash_send(struct hash_context *context, size_t held, const uint8_t *data,
                                    size_t size, uint32_t flags, uint8_t *output, size_t bytes) {
    const struct hash_engine *engine = context->engine;
    size_t step = context->algorithm->digest_bytes;
    uint32_t errors = REGISTER(engine, errors), save = flags & HASH_SAVE;
    uint32_t ending = (flags & HASH_LAST) | (bytes > step ? 0 : save);
    if (flags & HASH_LOAD) /* The last block may reach past `chain`, into the context's rest. */
        start_job(context, context->chain,
                  (context->chain_bytes - 1) / context->algorithm->block_bytes + 1, 0, HASH_LOAD);
    if (flags & HASH_ZEROS) {
        start_job(context, zeros, 1, 0, ending);
    } else if (flags & HASH_PAD && !(held && size) && engine_can_pad(context, held + size)) {
        send_short(context, held ? context->pending : NULL, data, held + size,
                   (flags & HASH_FIRST) | ending);
    } else {
        struct source source = {context->pending,  data, held, size, context->sent,
                                flags & HASH_FIRST};
        if (flags & HASH_PAD) {
            send_padded(context, &source, ending);
        } else if (send_blocks(context, &source, held + size,
                               ending | (starting ? INTERRUPT : 0)) &&
                   starting) {
            unfinished[engine->index] = (struct unfinished){context, context->serial, errors};
            context->needs_lane = true; /* Until `finish` has read its state. */
            hash_wipe(context->pending, held);
            starting = false;
            return HASH_OK;
        }
    }
    await_engine(engine);
    if (held)
        hash_wipe(context->pending, held);
    for (; bytes > step; output += step, bytes -= step) {
        read_result(engine, output, step);
        start_job(context, zeros, 1, 0, HASH_LAST | (bytes > 2 * step ? 0 : save));
        await_engine(engine);
    }
    if (flags & HASH_LAST && flags & (HASH_SAVE | HASH_STAY)) {
        read_result(engine, (uint8_t *)context->chain, save ? engine->state_bytes : step);
        hash_copy_bytes(output, context->chain, bytes);
    } else {
        read_result(engine, output, bytes);
    }
    return REGISTER(engine, errors) == errors ? HASH_OK : HASH_BUS_ERROR;
}

HASH_FLAT enum hash_status hash_send_whole(const struct hash_choice *choice, const uint8_t *data,
                                           size_t size, uint8_t *digest, uint32_t lane,
                                           bool is_held) {
    struct hash_context context;
    const struct hash_engine *engine = choice->engine;
    context.choice = *choice, context.padding = &choice->algorithm->padding;
    context.lane = lane, context.sent = context.tweak = 0;
    uint32_t errors = REGISTER(engine, errors);
    if (HASH_LIKELY(engine_can_pad(&context, size))) {
        send_short(&context, is_held ? data : NULL, data, size, HASH_FIRST | HASH_LAST);
    } else {
        struct source source = {NULL, data, 0, size, 0, HASH_FIRST};
        send_padded(&context, &source, HASH_LAST);
    }
    if (is_held)
        hash_wipe_rows((void *)data, size);
    read_result(engine, digest, choice->algorithm->usual_bytes);
    return REGISTER(engine, errors) == errors ? HASH_OK : HASH_BUS_ERROR;
}

/* Each job has wiped `tail`. */
void hash_wipe_jobs(void) {
}

void hash_overwrite(const struct hash_engine *engine, const struct hash_algorithm *algorithm,
                    uint32_t lane) {
    struct hash_context context;
    context.engine = engine, context.algorithm = algorithm, context.lane = lane, context.tweak = 0;
    for (uint32_t i = 0; i < WIPING_MESSAGES; i++) {
        if (engine->loads)
            start_job(&context, zeros, 1, 0, HASH_LOAD);
        start_job(&context, zeros, sizeof zeros / algorithm->block_bytes, algorithm->block_bytes,
                  HASH_FIRST | HASH_LAST | (engine->state_bytes ? HASH_SAVE : 0));
    }
    await_engine(engine);
}

/* Ends the engine's job in the background, if it has one. */
static void finish(const struct hash_engine *engine) {
    struct unfinished job = unfinished[engine->index];
    unfinished[engine->index].context = NULL;
    await_engine(engine);
    if (!job.context || job.context->phase != HASH_ABSORBING || job.context->serial != job.serial)
        return;
    if (REGISTER(engine, errors) != job.errors)
        job.context->failure = HASH_BUS_ERROR;
    job.context->needs_lane = !engine->state_bytes;
    read_result(engine, (uint8_t *)job.context->chain, engine->state_bytes);
}

HASH_COLD void hash_finish_work(void) {
    for (uint32_t i = 0; i < HASH_ENGINE_COUNT; i++)
        finish(hash_engines[i]);
    hash_in_background = false;
}

void hash_update_start(struct hash_context *context, const void *data, size_t size) {
    if (!context || !context->engine)
        return;
    const struct hash_engine *engine = context->engine;
    finish(engine);
    starting = hash_in_background = true;
    hash_add(context, data, size);
    if (starting) { /* An empty job, as the caller waits for the interrupt. */
        REGISTER(engine, blocks) = 0;
        REGISTER(engine, control) = INTERRUPT;
    }
    starting = false;
}

bool hash_is_busy(const struct hash_engine *engine) {
    return REGISTER(engine, busy);
}

void hash_interrupt_enable(const struct hash_engine *engine, bool enabled) {
    REGISTER(engine, ev_enable) = enabled;
}

void hash_interrupt_clear(const struct hash_engine *engine) {
    REGISTER(engine, ev_pending) = 1;
}

uint64_t hash_cycles(void) {
    const struct hash_engine *engine = hash_engines[0];
    uint32_t high, low;
    do {
        high = REGISTER(engine, cycles_high);
        low = REGISTER(engine, cycles_low);
    } while (high != REGISTER(engine, cycles_high));
    return (uint64_t)high << 32 | low;
}
