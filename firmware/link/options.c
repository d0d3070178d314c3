#include "link/options.h"

#include "drivers/buffer.h"
#include "modes/modes.h"
#include "scheduler/lane.h"

/* A type with this bit may be passed over by firmware that does not know it. */
#define OPTIONAL 0x80

static uint8_t byte_at(const struct piece *payload, uint32_t offset) {
    return buffer_byte(piece_address(payload, offset));
}

static enum refusal within(uint64_t value, uint64_t most) {
    return value <= most ? REFUSAL_NONE : REFUSAL_BAD_OPTION;
}

static enum refusal take(struct options *options, uint32_t type, uint64_t value) {
    struct parameters *parameters = &options->parameters;
    switch (type) {
    case OPTION_ENGINE:
        options->engine = (uint32_t)value;
        return within(value, ENGINE_COUNT - 1);
    case OPTION_ALGORITHM:
        options->algorithm = (uint32_t)value;
        return within(value, UINT8_MAX);
    case OPTION_OUTPUT_BITS:
        parameters->output_bits = (uint32_t)value;
        return within(value - 1, UINT32_MAX - 1);
    case OPTION_ARGUMENTS:
        parameters->arguments = (uint8_t)value;
        return within(value, (1u << ARGUMENT_COUNT) - 1);
    case OPTION_TREE:
        parameters->tree.leaf = (uint8_t)value;
        parameters->tree.fanout = (uint8_t)(value >> 8);
        parameters->tree.height = (uint8_t)(value >> 16);
        return within(value - 1, 0xffffff - 1);
    case OPTION_TREE_FROM:
        parameters->tree.from = (uint8_t)value;
        return within(value, UINT8_MAX);
    case OPTION_TREE_TO:
        parameters->tree.to = (uint8_t)value;
        return within(value, UINT8_MAX);
    case OPTION_TREE_OFFSET:
        parameters->tree.offset = value;
        return REFUSAL_NONE;
    case OPTION_TREE_IN_HARDWARE:
        parameters->tree.in_hardware = value;
        return within(value, 1);
    case OPTION_RECORDS:
        parameters->records = value;
        return within(value, 1);
    case OPTION_SAVE:
        parameters->saves = value;
        return within(value, 1);
    case OPTION_RESUME:
        parameters->resumed_bits = value;
        return REFUSAL_NONE;
    case OPTION_BENCH_BATCH:
        options->bench_batch = value;
        return within(value, DMA_HAS_BATCHES);
    case OPTION_BENCH_BYTES:
        options->bench_bytes = value;
        return within(value, UINT64_MAX / 8);
    case OPTION_BENCH_FIRST:
        options->bench_first = (uint32_t)value;
        return REFUSAL_NONE;
    case OPTION_BENCH_MESSAGES:
        options->bench_messages = (uint32_t)value;
        return within(value, DMA_MAX_MESSAGES);
    default:
        return REFUSAL_UNKNOWN_OPTION;
    }
}

enum refusal options_read(const struct piece *payload, struct options *options) {
    *options = (struct options){.engine = ENGINE_COUNT, .algorithm = UINT32_MAX};

    for (uint32_t at = 0, end = payload->bits / 8; at < end;) {
        if (end - at < 2 || end - at - 2 < byte_at(payload, at + 1))
            return REFUSAL_BAD_OPTION;
        uint32_t type = byte_at(payload, at), length = byte_at(payload, at + 1);
        at += 2 + length;
        if (type & OPTIONAL)
            continue;
        uint64_t value = 0;
        for (uint32_t i = 1; i <= length; i++)
            value = value << 8 | byte_at(payload, at - i);
        enum refusal refusal =
            length > sizeof value ? REFUSAL_BAD_OPTION : take(options, type, value);
        if (refusal)
            return refusal;
    }

    if (options->engine == ENGINE_COUNT ||
        options->algorithm >= engines[options->engine].algorithm_count)
        return REFUSAL_BAD_OPTION;
    const struct hash_engine *engine = options->parameters.engine = &engines[options->engine];
    options->parameters.algorithm = &engine->algorithms[options->algorithm];
    bool all_lanes = options->parameters.tree.leaf || options->parameters.records ||
                     options->parameters.algorithm->takes->chunk_bytes;
    if (lanes_working(engine) < (all_lanes ? engine->lanes : 1))
        return REFUSAL_DISABLED;
    return parameters_complete(&options->parameters);
}
