/* Finding engines, and whole messages, single or in batches. */

#include "hash_strings.h"

#define STARTED 1

/* Every engine of the SoC, and then NULL. `write_library` writes it. */
extern const struct hash_engine *const hash_engines[];

/* The search starts at the place of the last match, as programs seldom change their algorithm. */
const struct hash_algorithm *hash_algorithm_of(const struct hash_engine *engine, const char *name) {
    static uint32_t latest;
    if (!engine || !name)
        return NULL;
    for (uint32_t tried = 0, i = latest; tried < engine->algorithm_count; tried++, i++) {
        i = i < engine->algorithm_count ? i : 0;
        if (hash_is_named(engine->algorithms[i].name, name))
            return &engine->algorithms[latest = i];
    }
    return NULL;
}

static const struct hash_algorithm *find(const char *name, const struct hash_engine **engine) {
    const struct hash_algorithm *algorithm = NULL;
    for (uint32_t i = 0; !algorithm && (*engine = hash_engines[i]); i++)
        algorithm = hash_algorithm_of(*engine, name);
    return algorithm;
}

const struct hash_engine *hash_find(const char *name) {
    const struct hash_engine *engine;
    find(name, &engine);
    return engine;
}

unsigned hash_lanes(const struct hash_engine *engine) {
    return engine ? engine->lanes : 0;
}

size_t hash_alignment(const struct hash_engine *engine) {
    return engine ? sizeof(hash_word) : 0;
}

size_t hash_digest_bytes(const char *name) {
    const struct hash_engine *engine;
    const struct hash_algorithm *algorithm = find(name, &engine);
    return algorithm ? algorithm->digest_bytes : 0;
}

enum hash_status hash_compute_with(const char *name, const struct hash_options *options,
                                   const void *data, size_t size, uint8_t *digest) {
    const struct hash_engine *engine;
    const struct hash_algorithm *algorithm = find(name, &engine);
    if (!algorithm)
        return HASH_UNKNOWN_ALGORITHM;
    if (!digest || (!data && size))
        return HASH_BAD_OPTION;
    struct hash_context context;
    enum hash_status status = hash_open(&context, engine, algorithm, options);
    if (status)
        return status;
    hash_string_add(&context, data, size, 0);
    return hash_final_part(&context, digest, context.output_bytes);
}

enum hash_status hash_compute(const char *name, const void *data, size_t size, uint8_t *digest) {
    return hash_compute_with(name, NULL, data, size, digest);
}

enum hash_status hash_batch(const struct hash_batch *batch) {
    if (!batch)
        return HASH_BAD_OPTION;
    size_t usual_bytes = hash_digest_bytes(batch->algorithm);
    struct hash_layout layout;
    enum hash_status status =
        usual_bytes ? hash_lay_out(batch, usual_bytes, &layout) : HASH_UNKNOWN_ALGORITHM;
    return status ? status : hash_one_by_one(batch, &layout);
}

enum hash_status hash_batch_start(struct hash_batch *batch) {
    enum hash_status status = hash_batch(batch);
    if (batch)
        batch->ticket = status ? 0 : STARTED;
    return status;
}

enum hash_status hash_batch_poll(const struct hash_batch *batch) {
    return batch && batch->ticket == STARTED ? HASH_OK : HASH_NOT_OPEN;
}

enum hash_status hash_batch_wait(const struct hash_batch *batch) {
    return hash_batch_poll(batch);
}

uint64_t hash_cycles(void) {
    const struct hash_engine *engine = hash_engines[0];
    uint32_t high, low;
    do {
        high = HASH_REGISTER(engine, cycles_high);
        low = HASH_REGISTER(engine, cycles_low);
    } while (high != HASH_REGISTER(engine, cycles_high));
    return (uint64_t)high << 32 | low;
}
