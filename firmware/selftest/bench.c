/* The benchmark times messages by one of three ways through the firmware:
 *
 *   as one batch       with `bench_batch`; the messages are written to the buffer beforehand
 *   as single records  where that can be: each message is a DMA batch of its own
 *   as streams         for trees, Skein, messages of 2 MiB or more, and SoCs without batches */

#include "selftest/bench.h"

#include "attributes.h"
#include "drivers/buffer.h"
#include "drivers/system.h"
#include "link/link.h"
#include "modes/modes.h"
#include "modes/records.h"
#include "selftest/pattern.h"

static enum refusal outcome;
static uint64_t elapsed;

static uint32_t round_up(uint32_t value, uint32_t power_of_two) {
    return (value + power_of_two - 1) & -power_of_two;
}

static uint32_t digest_offset(const struct options *options, uint32_t index) {
    return sizeof(uint64_t) + index * ((options->parameters.output_bits + 31) / 32 * 4);
}

static HOT void describe(uint32_t index, struct sample *sample, const void *context) {
    const struct options *options = context;
    sample->parameters = &options->parameters;
    sample->bits = 8 * options->bench_bytes;
    sample->digest = PATTERN_DIGESTS + digest_offset(options, index);
    sample->key_bytes = 0;
    sample->seed = (uint8_t)(options->bench_first + index);
}

static enum refusal run_streams(const struct options *options) {
    const struct parameters *parameters = &options->parameters;
    uint32_t at_once = parameters->tree.leaf ? 1 : lanes_working(parameters->engine);
    enum refusal refusal = pattern_hash(options->bench_messages, at_once, describe, options, true);
    elapsed = pattern_cycles();
    return refusal;
}

static bool note_end(struct message *message, uint32_t address, uint32_t bytes, bool final) {
    (void)address, (void)bytes, (void) final;
    outcome = message->refusal;
    return true;
}

/* Returns false if the message has failed, or if a new host wants the device. */
static COLD bool keep_waiting(const struct message *message) {
    if (!link_stall())
        outcome = REFUSAL_CANCELLED;
    messages_poll();
    if (message->refusal)
        outcome = message->refusal;
    return !outcome;
}

static uint32_t batch_address(const struct options *options) {
    return round_up(PATTERN_DIGESTS + digest_offset(options, options->bench_messages), GRANULE);
}

static uint32_t batch_stride(const struct options *options) {
    return round_up((uint32_t)options->bench_bytes, options->parameters.engine->port_bytes);
}

/* Queues a group, from message `first` on. Returns its size, which is 0 if there was no room. */
static HOT uint32_t queue_group(struct message *message, const struct options *options,
                                uint32_t first) {
    uint32_t bytes = (uint32_t)options->bench_bytes, left = options->bench_messages - first;
    uint32_t most = options->bench_batch ? records_group_limit(message) : MAX_RUNS;
    uint32_t count = left < most ? left : most;
    uint32_t digests = PATTERN_DIGESTS + digest_offset(options, first);
    if (options->bench_batch) {
        uint32_t stride = batch_stride(options), address = batch_address(options) + first * stride;
        if (!records_begin_group(message, 1, NO_RING, digests))
            return 0;
        records_add_run(message, address, stride, bytes, count, (struct job){0});
        return count;
    }
    if (!records_begin_group(message, count, PATTERN_RING, digests))
        return 0;
    uint32_t port = options->parameters.engine->port_bytes, seed = options->bench_first + first;
    for (uint32_t end = seed + count; seed != end; seed++)
        records_add_run(message, pattern_address(port, (uint8_t)seed), 0, bytes, 1,
                        (struct job){0});
    return count;
}

static enum refusal run_records(const struct options *options) {
    struct message *message = messages;
    struct parameters parameters = options->parameters;
    parameters.records = true;
    outcome = parameters_complete(&parameters);
    if (outcome || (outcome = message_open(message, &parameters, note_end)))
        return outcome;
    message_wake(message);
    while (!records_are_ready(message) && keep_waiting(message)) {
    }

    const struct lane *lane = message->lane;
    uint64_t began = system_cycles();
    for (uint32_t next = 0, count; !outcome && next < options->bench_messages; next += count)
        if (!(count = queue_group(message, options, next)))
            keep_waiting(message);
    while (!outcome && lane->groups && keep_waiting(message)) {
    }
    elapsed = system_cycles() - began;
    messages_reset();
    return outcome;
}

static enum refusal run(const struct options *options) {
    const struct parameters *parameters = &options->parameters;
    const struct engine *engine = parameters->engine;
    if (DMA_HAS_BATCHES && options->bench_batch) {
        for (uint32_t i = 0; i < options->bench_messages; i++)
            pattern_copy(batch_address(options) + i * batch_stride(options),
                         (uint8_t)(options->bench_first + i), (uint32_t)options->bench_bytes);
        return run_records(options);
    }
    bool as_records = DMA_HAS_BATCHES && options->bench_bytes < DMA_MAX_BYTES - SLACK &&
                      parameters->algorithm->construction != CONSTRUCTION_UBI &&
                      parameters->output_bits <= 8u * parameters->algorithm->digest_bytes &&
                      lanes_working(engine) == engine->lanes;
    return as_records ? run_records(options) : run_streams(options);
}

static enum refusal check(const struct options *options) {
    const struct parameters *parameters = &options->parameters;
    uint32_t count = options->bench_messages;
    if (!count || parameters->arguments || parameters->tree.to || parameters->records ||
        parameters->output_bits > 8 * PATTERN_DIGEST_BYTES)
        return REFUSAL_BAD_OPTION;
    if (!DMA_HAS_BATCHES || !options->bench_batch)
        return count <= MAX_BENCH_MESSAGES ? REFUSAL_NONE : REFUSAL_BAD_OPTION;
    if (lanes_working(parameters->engine) < parameters->engine->lanes)
        return REFUSAL_DISABLED;
    bool fits = options->bench_bytes <= RING_BYTES &&
                batch_address(options) + (uint64_t)count * batch_stride(options) <= RING_BYTES;
    return fits ? REFUSAL_NONE : REFUSAL_BAD_BATCH;
}

enum refusal bench_run(const struct options *options, uint32_t *bytes) {
    enum refusal refusal = check(options);
    if (refusal)
        return refusal;
    pattern_write(options->parameters.engine);

    /* One short message on each lane first, so that the data cache is as it is in use. */
    struct options trial = *options;
    uint32_t lanes_used = options->parameters.tree.leaf ? 1 : options->parameters.engine->lanes;
    trial.bench_messages = lanes_used < trial.bench_messages ? lanes_used : trial.bench_messages;
    trial.bench_bytes = options->bench_bytes ? 1 : 0;
    refusal = run(&trial);
    trial = *options;
    if (refusal || (refusal = run(&trial)))
        return refusal;

    buffer_set_word(PATTERN_DIGESTS, (uint32_t)elapsed);
    buffer_set_word(PATTERN_DIGESTS + 4, (uint32_t)(elapsed >> 32));
    *bytes = digest_offset(options, options->bench_messages);
    for (uint32_t at = 0; at < *bytes; at += 4)
        buffer_word(PATTERN_DIGESTS + at); /* Reading checks the parity. */
    return dma_has_fault() ? REFUSAL_CORRUPTED : REFUSAL_NONE;
}
