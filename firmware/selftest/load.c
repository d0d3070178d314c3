/* Each engine first hashes a message of random bytes on one lane, while all others rest. In a round
 * every lane hashes that message, and must give the same digest. The lanes start one after another,
 * so the stages of a pipeline never hold equal states. */

#include "selftest/load.h"

#include <stddef.h>

#include "drivers/buffer.h"
#include "modes/modes.h"
#include "selftest/pattern.h"

/* After the pattern, each message has a slot: first for its padding, and then for its digest. */
#define SLOT_BYTES                                                                                 \
    (PATTERN_TAIL_BYTES > PATTERN_DIGEST_BYTES ? PATTERN_TAIL_BYTES : PATTERN_DIGEST_BYTES)
#define SLOT(index) (PATTERN_PERIOD + (index)*SLOT_BYTES)
_Static_assert(SLOT(LANE_COUNT) <= RING_BYTES, "too many lanes for the load test's memory");

bool failed_under_load[ENGINE_COUNT];

static struct task {
    struct parameters parameters;
    uint32_t expected; /* As `take_digest` gives it. */
} tasks[ENGINE_COUNT], *task_of[LANE_COUNT];

/* Replaces the pattern of seed 0, whose bytes only count up. Each test gets new bytes. */
static void write_random_pattern(void) {
    static uint32_t state;
    for (uint32_t at = 0; at < PATTERN_PERIOD; at += 4) {
        state = 1664525 * state + 1013904223;
        buffer_set_word(at, state ^ state >> 16);
    }
}

static void describe(uint32_t index, struct sample *sample, const void *context) {
    (void)context;
    sample->parameters = &task_of[index]->parameters;
    sample->bits = 8ull * sample->parameters->engine->load_bytes;
    sample->tail = sample->digest = SLOT(index);
}

/* Returns the sum of the digest's words, and clears them. */
static uint32_t take_digest(uint32_t index) {
    uint32_t sum = 0;
    for (uint32_t at = 0; at < task_of[index]->parameters.output_bits / 8; at += 4) {
        sum += buffer_word(SLOT(index) + at);
        buffer_set_word(SLOT(index) + at, 0);
    }
    return sum;
}

/* How many of its messages the engine can hash at once. */
static uint32_t capacity(const struct task *task) {
    const struct hash_engine *engine = task->parameters.engine;
    uint32_t working = health[engine->index].disabled ? 0 : lanes_working(engine);
    return HAS_BLAKE3 && task->parameters.all_lanes ? working == engine->lanes : working;
}

/* No digest counts if the round is cancelled, or if a lane hangs; the watchdog disables that. */
static enum refusal run_round(bool interruptible) {
    uint32_t count = 0;
    for (struct task *task = tasks; task < tasks + ENGINE_COUNT; task++)
        for (uint32_t left = capacity(task); left; left--)
            task_of[count++] = task;
    enum refusal refusal = pattern_hash(count, count, describe, NULL, interruptible);
    if (refusal == REFUSAL_TIMED_OUT || refusal == REFUSAL_CANCELLED)
        return refusal;
    for (uint32_t i = 0; i < count; i++)
        if (refusal || take_digest(i) != task_of[i]->expected) {
            uint32_t index = task_of[i]->parameters.engine->index;
            health[index].failed++;
            health[index].disabled = failed_under_load[index] = true;
        }
    return REFUSAL_NONE;
}

void load_run(uint32_t repeats) {
    write_random_pattern();
    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        struct task *task = task_of[0] = &tasks[i];
        task->parameters.engine = &engines[i];
        task->parameters.algorithm = engines[i].algorithms;
        parameters_complete(&task->parameters);
        while (pattern_hash(1, 1, describe, NULL, false) == REFUSAL_TIMED_OUT) {
        }
        task->expected = take_digest(0);
    }
    enum refusal refusal;
    do
        refusal = run_round(repeats);
    while (refusal == REFUSAL_TIMED_OUT || (!refusal && repeats--));
    messages_reset(); /* The next message of each engine goes to its first lane. */
}
