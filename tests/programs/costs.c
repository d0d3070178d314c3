/* Prints what ordinary calls cost, a line each: a name, the mean cycles, and the last output. */

#include <hashsoc.h>
#include <stdio.h>
#include <stdlib.h>

#define RUNS 33
#define ITEMS 1024

static struct hash_context context;
static uint8_t data[1360] __attribute__((aligned(4))), output[504] __attribute__((aligned(4)));
static HASH_MEMORY uint8_t items[ITEMS][16], digests[ITEMS][32];
static uint64_t began;

static inline void check(enum hash_status status) {
    if (status)
        exit(status);
}

static void report(const char *name, unsigned runs, const uint8_t *bytes, size_t size) {
    printf("%s %u ", name, (unsigned)(cycles() - began) / runs);
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

static void time_sha256(void) {
    began = cycles();
    for (unsigned size = 20; size < 20 + RUNS; size++) {
        check(hash_init(&context, hash_find("sha256"), "sha256", NULL));
        hash_update(&context, data, size);
        check(hash_final(&context, output));
    }
    report("pieces", RUNS, output, 32);

    began = cycles();
    for (unsigned i = 0; i < RUNS; i++)
        check(hash_compute("sha256", data, i % 2 ? 20 + i : 32, output));
    report("other-length", RUNS, output, 32);

    for (unsigned i = 0; i < ITEMS * 16; i++)
        items[i / 16][i % 16] = (uint8_t)(i / 16 >> i % 2 * 8);
    check(hash_init(&context, hash_find("sha256"), "sha256", NULL));
    hash_update(&context, data, 64);
    began = cycles();
    check(hash_batch(&(struct hash_batch){.algorithm = "sha256",
                                          .count = ITEMS,
                                          .messages = items,
                                          .size = 16,
                                          .digests = digests,
                                          .prefix = &context}));
    report("prefix", ITEMS, digests[ITEMS - 1], 32);
}

static void time_keccak(void) {
    began = cycles();
    for (unsigned i = 0; i < RUNS; i++) {
        check(hash_init(&context, hash_find("sha3-256"), "sha3-256", NULL));
        for (unsigned at = 0; at < sizeof data; at += 136)
            hash_update(&context, data + at, 136);
        check(hash_final(&context, output));
    }
    report("ten-updates", RUNS, output, 32);

    /* The `hash_abort` that wipes the context afterwards is not counted. */
    uint32_t total = 0;
    for (unsigned i = 0; i < RUNS; i++) {
        uint64_t before = cycles();
        began = cycles();
        check(hash_init(&context, hash_find("shake128"), "shake128", NULL));
        hash_update(&context, data, 34);
        check(hash_squeeze(&context, output, sizeof output));
        total += (uint32_t)((cycles() - began) - (began - before)); /* Less the timer's own. */
        hash_abort(&context);
    }
    began = cycles() - total;
    report("squeeze", RUNS, output, sizeof output);
}

int main(void) {
    for (unsigned i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)(7 * i);
    (hash_find("sha256") ? time_sha256 : time_keccak)();
    return 0;
}
