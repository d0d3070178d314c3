#include "selftest/selftest.h"

#include "drivers/buffer.h"
#include "modes/modes.h"
#include "selftest/load.h"
#include "selftest/pattern.h"

/* Some of an engine's cases, one on each of `lanes` lanes. */
struct round {
    const struct hash_engine *engine;
    const struct known_answer *answers;
    uint32_t answer_count, lanes, number;
};

/* In one round each lane has a different case, so that lanes which get mixed up show. */
static const struct known_answer *answer_for(const struct round *round, uint32_t lane) {
    return &round->answers[(round->number + lane) % round->answer_count];
}

static uint32_t digest_address(uint32_t lane) {
    return PATTERN_DIGESTS + lane * PATTERN_DIGEST_BYTES;
}

static void describe(uint32_t lane, struct sample *sample, const void *context) {
    static struct parameters by_lane[MAX_ENGINE_LANES];
    struct parameters *parameters = &by_lane[lane];
    const struct round *round = context;
    const struct known_answer *answer = answer_for(round, lane);
    *parameters = (struct parameters) {
        .engine = round->engine, .algorithm = &round->engine->algorithms[answer->algorithm],
        .output_bits = 8u * answer->digest_bytes, .arguments = answer->arguments,
#if TREE_COUNT
        .tree = {.leaf = answer->tree[0], .fanout = answer->tree[1], .height = answer->tree[2]},
#endif
    };
    /* On an engine with a tree controller, the controller hashes every second tree. */
    parameters->tree.in_hardware =
        TREE_COUNT && parameters->tree.leaf && round->engine->tree_limits[0] && round->number % 2;
    parameters_complete(parameters);
    sample->parameters = parameters;
    sample->bits = answer->bits;
    sample->digest = digest_address(lane);
    sample->seed = answer->seed;
    sample->argument_bytes = answer->argument_bytes;
}

static bool is_right(const struct round *round, uint32_t lane) {
    const struct known_answer *answer = answer_for(round, lane);
    uint32_t signature = 0x811c9dc5;
    for (uint32_t i = 0; i < answer->digest_bytes; i++)
        signature = (signature ^ buffer_byte(digest_address(lane) + i)) * 0x01000193;
    return signature == answer->signature;
}

/* Returns false if a lane hung and others still work; the rounds must then start again. */
static bool run_rounds(struct round *round, struct engine_health *verdict) {
    /* Messages that take all the lanes go one by one. Each starts on the lane after the last. */
    uint32_t at_once =
        HAS_BLAKE3 && round->engine->algorithms->takes->chunk_bytes ? 1 : round->lanes;
    for (; round->number < round->answer_count; round->number++) {
        enum refusal refusal = pattern_hash(round->lanes, at_once, describe, round, false);
        if (refusal == REFUSAL_TIMED_OUT && !verdict->disabled)
            return false;
        for (uint32_t lane = 0; lane < round->lanes; lane++)
            *(!refusal && is_right(round, lane) ? &verdict->passed : &verdict->failed) += 1;
    }
    return true;
}

static bool run_cases(const struct hash_engine *engine, struct engine_health *verdict) {
    const struct known_answer *trees = engine->answers + engine->answer_count;
    uint32_t working = lanes_working(engine);
    uint32_t tree_count = working == engine->lanes ? engine->tree_answer_count : 0;
    verdict->passed = 0;
    if (HAS_BLAKE3 && engine->algorithms->takes->chunk_bytes && working < engine->lanes)
        return true; /* It takes no message now. */
    struct round plain = {engine, engine->answers, engine->answer_count, working, 0};
    return run_rounds(&plain, verdict) &&
           (!TREE_COUNT || run_rounds(&(struct round){engine, trees, tree_count, 1, 0}, verdict));
}

static void test(const struct hash_engine *engine) {
    struct engine_health *verdict = &health[engine->index];
    bool was_disabled = verdict->disabled;
    *verdict = (struct engine_health){0};
    pattern_write(engine);
    while (!run_cases(engine, verdict)) {
    }
    /* An engine that has been wrong once is not trusted again until the next reset. */
    verdict->disabled |= was_disabled || verdict->failed;
}

void selftest_run(uint32_t load_repeats) {
    dma_set_checking(false);
    for (const struct hash_engine *engine = engines; engine < engines + ENGINE_COUNT; engine++)
        test(engine);
    load_run(load_repeats);
    dma_set_checking(true);
}

bool selftest_passed(void) {
    for (uint32_t i = 0; i < ENGINE_COUNT; i++)
        if (health[i].disabled)
            return false;
    return true;
}
