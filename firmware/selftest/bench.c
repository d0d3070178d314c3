/* The benchmark times messages:
 *
 *   as records   with `bench_batch`; the messages are written to the buffer beforehand
 *   singly       each as a descriptor of its own, with no scheduler
 *   as streams   as from a host: for an algorithm that is not `plain`, messages of 2 MiB or more,
 *                and SoCs with a small ROM or without batches */

#include "selftest/bench.h"

#include "attributes.h"
#include "drivers/buffer.h"
#include "drivers/system.h"
#include "link/link.h"
#include "modes/modes.h"
#include "modes/records.h"
#include "scheduler/padding.h"
#include "selftest/pattern.h"

#define QUIET_POLLS 1024

static enum refusal outcome;
static uint64_t elapsed;

static uint32_t digest_offset(const struct options *options, uint32_t index) {
    return sizeof(uint64_t) + index * ((options->parameters.output_bits + 31) / 32 * 4);
}

static HOT void describe(uint32_t index, struct sample *sample, const void *context) {
    const struct options *options = context;
    sample->parameters = &options->parameters;
    sample->bits = 8 * options->bench_bytes;
    sample->digest = PATTERN_DIGESTS + digest_offset(options, index);
    sample->seed = (uint8_t)(options->bench_first + index);
}

static enum refusal run_streams(const struct options *options) {
    const struct parameters *parameters = &options->parameters;
    uint32_t at_once = parameters->all_lanes ? 1 : lanes_working(parameters->engine);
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
    return hash_round_up(PATTERN_DIGESTS + digest_offset(options, options->bench_messages),
                         GRANULE);
}

static uint32_t batch_stride(const struct options *options) {
    return hash_round_up((uint32_t)options->bench_bytes, options->parameters.engine->port_bytes);
}

/* Takes the DMA's events. The rest of the firmware runs only now and then, as it would delay them.
 * Returns false if the benchmark has failed. */
static inline bool take_events(const struct message *message) {
    static uint32_t quiet_polls;
    struct completion completion;
    if (lanes_next_completion(&completion)) {
        quiet_polls = 0;
        return true;
    }
    return ++quiet_polls % QUIET_POLLS || keep_waiting(message);
}

static void await_results(const struct message *message) {
    while (lanes_busy() && take_events(message)) {
    }
}

static HOT void time_batch(struct message *message, const struct options *options) {
    uint32_t most = records_group_limit(message), stride = batch_stride(options);
    uint32_t address = batch_address(options), count = options->bench_messages;
    uint64_t began = system_cycles();
    for (uint32_t next = 0; next < count; next += most) {
        uint32_t digests = PATTERN_DIGESTS + digest_offset(options, next);
        while (!records_begin_group(message, 1, NO_RING, digests))
            if (!take_events(message))
                return;
        records_add_run(message, address + next * stride, stride, (uint32_t)options->bench_bytes,
                        count - next < most ? count - next : most, (struct job){0});
    }
    await_results(message);
    elapsed = system_cycles() - began;
}

/* Bytes `from` to `to` of message number `index`. With a `padding`, they end the message. */
static inline struct dma_descriptor part_of(const struct options *options, uint32_t index,
                                            uint32_t from, uint32_t to,
                                            const struct padded *padding) {
    const struct hash_engine *engine = options->parameters.engine;
    const struct hash_algorithm *algorithm = options->parameters.algorithm;
    bool load = HAS_CHAINS && !from && algorithm->takes->salted;
    uint8_t seed = (uint8_t)(options->bench_first + index + from);
    return (struct dma_descriptor){
        .address = pattern_address(engine->port_bytes, seed),
        .ring = PATTERN_RING,
        .size = to - from,
        .bits = 8 * ((padding ? padding->bytes : to) - from),
        .count = 8 * from,
        .mode = algorithm->mode,
        .first = !from,
        .last = padding,
        .chain = ZEROS,
        .head = load                          ? algorithm->block_bytes
                : HAS_INITIAL_BLOCKS && !from ? engine->initial_bytes
                                              : 0,
        .load = load,
        .apart = padding,
        .silent = true,
        .tail = padding ? padding->tail + from : 0,
        .result = PATTERN_DIGESTS + digest_offset(options, index),
    };
}

/* Every lane starts on the whole blocks of its first message while the padding is written. */
static HOT void time_singles(struct message *message, const struct options *options) {
    const struct hash_algorithm *algorithm = options->parameters.algorithm;
    uint32_t bytes = (uint32_t)options->bench_bytes, count = options->bench_messages;
    uint32_t kept = bytes && hash_marks_last_block(algorithm);
    uint32_t whole = bytes - kept - hash_past_blocks(algorithm, bytes - kept);
    uint32_t started = whole ? hash_least(count, message->lane_count) : 0;

    uint64_t began = system_cycles();
    for (uint32_t i = 0; i < started; i++) {
        const struct dma_descriptor part = part_of(options, i, 0, whole, NULL);
        dma_push(message->lane->number + i, &part);
    }
    const struct padded padding = padding_write(algorithm, message->lane->workspace, 0, bytes);
    struct lane *lane = message->lane;
    for (uint32_t i = 0; i < count; i++) {
        while (!lane_has_room(lane))
            if (!take_events(message))
                return;
        const struct dma_descriptor rest =
            part_of(options, i, i < started ? whole : 0, padding.size, &padding);
        lane_submit(lane, &rest, (struct job){0}, NULL);
        lane = lane + 1 == message->lane + message->lane_count ? message->lane : lane + 1;
    }
    await_results(message);
    elapsed = system_cycles() - began;
}

/* A message of records holds the lanes meanwhile, and learns of any fault or hang. */
static enum refusal run_on_all_lanes(const struct options *options) {
    struct message *message = messages;
    struct parameters parameters = options->parameters;
    parameters.records = true;
    outcome = parameters_complete(&parameters);
    if (outcome || (outcome = message_open(message, &parameters, note_end)))
        return outcome;
    message_wake(message);
    while (!records_are_ready(message) && keep_waiting(message)) {
    }
    if (!outcome)
        (options->bench_batch || HAS_SMALL_ROM ? time_batch : time_singles)(message, options);
    messages_reset();
    return outcome;
}

static enum refusal run(const struct options *options) {
    const struct parameters *parameters = &options->parameters;
    const struct hash_engine *engine = parameters->engine;
    if (DMA_HAS_BATCHES && options->bench_batch) {
        for (uint32_t i = 0; i < options->bench_messages; i++)
            pattern_copy(batch_address(options) + i * batch_stride(options),
                         (uint8_t)(options->bench_first + i), (uint32_t)options->bench_bytes);
        return run_on_all_lanes(options);
    }
    bool singly = DMA_HAS_BATCHES && !HAS_SMALL_ROM &&
                  options->bench_bytes < DMA_MAX_BYTES - SLACK && parameters->algorithm->plain &&
                  parameters->output_bits == 8u * parameters->algorithm->digest_bytes &&
                  lanes_working(engine) == engine->lanes;
    return singly ? run_on_all_lanes(options) : run_streams(options);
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
                fits_a_record(parameters->algorithm, options->bench_bytes) &&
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
    dma_set_checking(false);
    if (!(refusal = run(&trial)))
        refusal = run(options);
    dma_set_checking(true);
    if (refusal)
        return refusal;

    buffer_set_word(PATTERN_DIGESTS, (uint32_t)elapsed);
    buffer_set_word(PATTERN_DIGESTS + 4, (uint32_t)(elapsed >> 32));
    *bytes = digest_offset(options, options->bench_messages);
    for (uint32_t at = 0; at < *bytes; at += 4)
        buffer_word(PATTERN_DIGESTS + at); /* Reading checks the parity. */
    return dma_has_fault() ? REFUSAL_CORRUPTED : REFUSAL_NONE;
}
