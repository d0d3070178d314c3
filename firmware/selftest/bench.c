#include "selftest/bench.h"

#include "drivers/buffer.h"
#include "hot.h"
#include "selftest/pattern.h"

static uint32_t digest_offset(const struct options *options, uint32_t index) {
    return sizeof(uint64_t) + index * ((options->parameters.output_bits + 31) / 32 * 4);
}

static HOT_MESSAGE void describe(uint32_t index, struct sample *sample, const void *context) {
    const struct options *options = context;
    sample->parameters = &options->parameters;
    sample->bits = 8 * options->bench_bytes;
    sample->digest = PATTERN_DIGESTS + digest_offset(options, index);
    sample->key_bytes = 0;
    sample->seed = (uint8_t)(options->bench_first + index);
}

enum refusal bench_run(const struct options *options, uint32_t *bytes) {
    const struct engine *engine = options->parameters.engine;
    if (!options->bench_messages || options->parameters.arguments || options->parameters.tree.to ||
        options->parameters.output_bits > 8 * PATTERN_DIGEST_BYTES)
        return REFUSAL_BAD_OPTION;
    pattern_write(engine);

    /* A short message on each lane first, so that the CPU's caches are as they are in use. */
    uint32_t at_once = options->parameters.tree.leaf ? 1 : lanes_working(engine);
    uint32_t warm_ups = at_once < options->bench_messages ? at_once : options->bench_messages;
    struct options run = *options;
    run.bench_bytes = options->parameters.algorithm->block_bytes;
    enum refusal refusal = pattern_hash(warm_ups, at_once, describe, &run, true);
    if (refusal)
        return refusal;

    run.bench_bytes = options->bench_bytes;
    refusal = pattern_hash(options->bench_messages, at_once, describe, &run, true);
    uint64_t cycles = pattern_cycles();

    buffer_set_word(PATTERN_DIGESTS, (uint32_t)cycles);
    buffer_set_word(PATTERN_DIGESTS + 4, (uint32_t)(cycles >> 32));
    *bytes = digest_offset(options, options->bench_messages);
    return refusal;
}
