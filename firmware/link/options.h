/* The options of a request: each a type, a length, and a little-endian value. */
#pragma once

#include "scheduler/message.h"

struct options {
    struct parameters parameters;
    uint64_t bench_bytes;
    uint32_t engine, algorithm, bench_first, bench_messages;
    bool bench_batch;
};

/* Reads and checks the options in a payload. */
enum refusal options_read(const struct piece *payload, struct options *options);
