#include "selftest.h"

#include "drivers/buffer.h"
#include "pattern.h"

struct round {
    const struct engine *engine;
    uint32_t number;
};

/* In one round each lane has a different case, so that lanes which get mixed up show. */
static const struct known_answer *answer_for(const struct round *round, uint32_t lane) {
    return &round->engine->answers[(round->number + lane) % round->engine->answer_count];
}

static uint32_t digest_address(uint32_t lane) {
    return PATTERN_DIGESTS + lane * PATTERN_DIGEST_BYTES;
}

static void describe(uint32_t lane, struct sample *sample, const void *context) {
    const struct round *round = context;
    const struct known_answer *answer = answer_for(round, lane);
    *sample = (struct sample){
        .recipe = {.engine = round->engine, .algorithm = answer->algorithm},
        .bits = answer->bits,
        .digest = digest_address(lane),
        .seed = answer->seed,
    };
}

static bool is_right(const struct round *round, uint32_t lane) {
    const struct known_answer *answer = answer_for(round, lane);
    for (uint32_t i = 0; i < answer->algorithm->digest_bytes; i++)
        if (buffer_byte(digest_address(lane) + i) != answer->digest[i])
            return false;
    return true;
}

static void test(const struct engine *engine) {
    struct engine_health *verdict = &health[engine->index];
    bool was_disabled = verdict->disabled;
    *verdict = (struct engine_health){0};
    pattern_lay(engine);
    for (struct round round = {engine, 0}; round.number < engine->answer_count; round.number++) {
        enum refusal refusal = pattern_hash(engine, engine->lanes, describe, &round, false);
        for (uint32_t lane = 0; lane < engine->lanes; lane++)
            *(!refusal && is_right(&round, lane) ? &verdict->passed : &verdict->failed) += 1;
    }
    /* An engine that has been wrong once is not trusted again until the next reset. */
    verdict->disabled = was_disabled || verdict->failed;
}

void selftest_run(void) {
    for (const struct engine *engine = engines; engine < engines + ENGINE_COUNT; engine++)
        test(engine);
}

bool selftest_passed(void) {
    for (uint32_t i = 0; i < ENGINE_COUNT; i++)
        if (health[i].disabled)
            return false;
    return true;
}
