/* Hashes a secret with the algorithm NAME in each way, and looks for it and its digest in the
 * library's memory. It prints the line of each way that left some. test_wiping.py then searches the
 * whole SoC. */

#include <hashsoc.h>
#include <stdio.h>
#include <string.h>

#include "drivers/buffer.h"

#define EXPECT(condition) ((condition) ? 0 : printf("%d\n", __LINE__))
#define EXPECT_WIPED(condition) EXPECT((condition) && is_wiped())

extern char hash_memory_end[];

/* Inverted, so that the program itself leaves no copy. */
static volatile uint32_t not_secret = ~SECRET, not_digest;
static uint32_t secret[600], digest[128];
static struct hash_context context, others[4];

static bool has_none(const volatile uint32_t *word, const volatile void *end) {
    for (; (const volatile void *)word < end; word++)
        if (~*word == not_secret || (*word && ~*word == not_digest))
            return false;
    return true;
}

static bool is_wiped(void) {
    not_digest = ~digest[0];
    return has_none(buffer_memory, hash_memory_end) &&
           has_none(buffer_memory + RING_BYTES / 4, buffer_memory + BUFFER_BYTES / 4) &&
           has_none((uint32_t *)&context, &context + 1);
}

static bool open_with(const struct hash_options *options, size_t size) {
    bool opened = !hash_init(&context, hash_find(NAME), NAME, options);
    hash_update(&context, secret, size);
    return opened && !is_wiped();
}

static void try_ways(const struct hash_options *options) {
    uint8_t *out = (uint8_t *)digest;
    struct hash_batch batch = {NAME, options, 5, secret, 100, 0, digest, 0, 0, 0, NULL};
    EXPECT_WIPED(!hash_compute_with(NAME, options, secret, sizeof secret, out));
    EXPECT_WIPED(!hash_batch(&batch));
    EXPECT_WIPED(open_with(options, 1000) && !hash_final(&context, out));
    struct hash_batch behind = {NAME, NULL, 5, secret, 100, 0, digest, 0, 0, 0, &context};
    EXPECT_WIPED(open_with(options, 1000) && hash_batch(&behind) != HASH_BAD_OPTION &&
                 (hash_abort(&context), true));
    EXPECT_WIPED(open_with(options, 1000) && hash_squeeze(&context, out, 400) != HASH_NOT_OPEN &&
                 (hash_abort(&context), true));
    EXPECT_WIPED(open_with(options, 1000) && (hash_abort(&context), true));
    EXPECT_WIPED(open_with(options, 40) && hash_final(&context, NULL));
    EXPECT_WIPED(open_with(options, 1000) && hash_init(&context, NULL, NAME, NULL));
    EXPECT_WIPED(open_with(options, 40) && hash_copy(&context, &others[0]));

    EXPECT(open_with(options, 1000)); /* It may lose its lane. */
    for (unsigned i = 0; i < hash_lanes(hash_find(NAME)); i++)
        EXPECT(!hash_init(&others[i], hash_find(NAME), NAME, NULL));
    EXPECT_WIPED(hash_final(&context, out) != HASH_BAD_OPTION);
    for (unsigned i = 0; i < 4; i++)
        hash_abort(&others[i]);
}

int main(void) {
    for (unsigned i = 0; i < sizeof secret / 4; i++)
        secret[i] = ~not_secret;
    if (KEYED)
        try_ways(&(struct hash_options){.key = secret, .key_bytes = 32});
    try_ways(NULL);
    for (int i = 0; i < 2; i++) /* The second call repeats the first. */
        EXPECT_WIPED(!hash_compute(NAME, secret, 400, (uint8_t *)digest));
    for (unsigned i = 0; i < sizeof secret / 4; i++)
        ((volatile uint32_t *)secret)[i] = ((volatile uint32_t *)digest)[i % 128] = 0;

    /* A message that has hashed nothing yet does not keep the scrub from its lane. */
    if (OPEN)
        EXPECT(!hash_init(&context, hash_find(NAME), NAME, NULL));
    if (SCRUB)
        hash_scrub();
    return 0;
}
