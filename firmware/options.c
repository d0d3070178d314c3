#include "options.h"

#include "drivers/buffer.h"

/* A type with this bit may be passed over by firmware that does not know it. */
#define OPTIONAL 0x80

static uint8_t byte_at(const struct piece *payload, uint32_t offset) {
    return buffer_byte(piece_address(payload, offset));
}

enum refusal options_read(const struct piece *payload, struct options *options) {
    uint64_t engine = ENGINE_COUNT, algorithm = UINT64_MAX, messages = 0;
    *options = (struct options){0};

    for (uint32_t at = 0, end = payload->bits / 8; at < end;) {
        if (end - at < 2 || end - at - 2 < byte_at(payload, at + 1))
            return REFUSAL_BAD_OPTION;
        uint32_t type = byte_at(payload, at), length = byte_at(payload, at + 1);
        at += 2 + length;
        if (type & OPTIONAL)
            continue;
        if (length > sizeof(uint64_t))
            return REFUSAL_BAD_OPTION;
        uint64_t value = 0;
        for (uint32_t i = 1; i <= length; i++)
            value = value << 8 | byte_at(payload, at - i);

        switch (type) {
        case OPTION_ENGINE:
            engine = value;
            break;
        case OPTION_ALGORITHM:
            algorithm = value;
            break;
        case OPTION_BENCH_BYTES:
            options->bench_bytes = value;
            break;
        case OPTION_BENCH_FIRST:
            options->bench_first = (uint32_t)value;
            break;
        case OPTION_BENCH_MESSAGES:
            messages = value;
            break;
        default:
            return REFUSAL_UNKNOWN_OPTION;
        }
    }

    if (engine >= ENGINE_COUNT || algorithm >= engines[engine].algorithm_count ||
        messages > MAX_BENCH_MESSAGES || options->bench_bytes > UINT64_MAX / 8)
        return REFUSAL_BAD_OPTION;
    options->recipe.engine = &engines[engine];
    options->recipe.algorithm = &engines[engine].algorithms[algorithm];
    options->bench_messages = (uint32_t)messages;
    return REFUSAL_NONE;
}
