/* Skein: a chain of UBI calls, each with its type in the tweak. */

#include "hash_construction.h"

#define TYPE(name) (SKEIN_TYPE_##name << SKEIN_TWEAK_TYPE)

static void write_configuration(const struct hash_request *request, struct hash_frame *frame) {
    hash_word *words = (hash_word *)frame->prefix;
    hash_wipe(words, frame->prefix_bytes = SKEIN_CONFIGURATION_BYTES);
    words[0] = (uint32_t)SKEIN_SCHEMA_AND_VERSION;
    words[1] = (uint32_t)((uint64_t)SKEIN_SCHEMA_AND_VERSION >> 32);
    words[2] = request->output_bits;
    words[4] = request->tree;
}

static void write_counter(const struct hash_request *request, struct hash_frame *frame) {
    hash_word *words = (hash_word *)frame->prefix;
    words[0] = request->number, words[1] = 0;
    frame->prefix_bytes = SKEIN_COUNTER_BYTES;
}

static const struct hash_call early[] = {
    {.tweak = TYPE(KEY), .argument = ARGUMENT_KEY},
    {.tweak = TYPE(CONFIGURATION), .write = write_configuration},
    {.tweak = TYPE(PERSON), .argument = ARGUMENT_PERSON},
    {.tweak = TYPE(PUBLIC_KEY), .argument = ARGUMENT_PUBLIC_KEY},
    {.tweak = TYPE(KEY_ID), .argument = ARGUMENT_KEY_ID},
    {.tweak = TYPE(NONCE), .argument = ARGUMENT_NONCE},
};

const struct hash_construction hash_ubi_construction = {
    .chained = true,
    .early = early,
    .early_count = sizeof early / sizeof *early,
    .message = {.tweak = TYPE(MESSAGE)},
    .output = {.tweak = TYPE(OUTPUT), .write = write_counter},
};
