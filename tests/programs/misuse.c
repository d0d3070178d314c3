/* Mistakes with <hashsoc.h>, and faults under it. For sha256:x1-ctx and skein256:x4-ppl2; the first
 * argument picks the part. Each failed expectation prints its line. */

#include <hashsoc.h>
#include <stdio.h>
#include <string.h>

#include "drivers/registers.h"

#define EXPECT(condition) ((condition) ? 0 : (failures++, printf("%d: %s\n", __LINE__, #condition)))
#define SKEIN "skein256-256"

static int failures;
static HASH_MEMORY uint8_t cells[64][64], results[64][32];
static uint8_t data[2000], digest[32], right[32];
static struct hash_context a, b, c;
/* The firmware has these names too. */
int lanes, messages, engines, finish, start;

static bool ends_as(struct hash_context *context, const char *name, size_t size) {
    return hash_final(context, digest) == HASH_OK &&
           hash_compute(name, data, size, right) == HASH_OK && !memcmp(digest, right, 32);
}

static void try_names(void) {
    EXPECT(hash_compute("sha3-256", data, 1, digest) == HASH_UNKNOWN_ALGORITHM);
    EXPECT(hash_compute(NULL, data, 1, digest) == HASH_UNKNOWN_ALGORITHM);
    EXPECT(hash_init(&a, hash_find("sha"), "sha", NULL) == HASH_UNKNOWN_ALGORITHM);
    EXPECT(hash_init(&a, hash_find("sha256"), SKEIN, NULL) == HASH_UNKNOWN_ALGORITHM);
    EXPECT(hash_digest_bytes("Skein256_256") == 32 && !hash_digest_bytes("sha2566"));
    EXPECT(hash_lanes(hash_find(SKEIN)) == 2 && hash_alignment(hash_find("SHA256")) == 8);
    EXPECT(!strcmp(hash_status_text(HASH_UNKNOWN_ALGORITHM), "unknown algorithm"));

    char name[] = "sha256"; /* The same address, with another text. */
    EXPECT(hash_compute("sha224", data, 32, right) == HASH_OK);
    EXPECT(hash_compute(name, data, 32, digest) == HASH_OK);
    strcpy(name, "sha224");
    EXPECT(hash_compute(name, data, 32, digest) == HASH_OK && !memcmp(digest, right, 28));
    strcpy(name, "sha2");
    EXPECT(hash_compute(name, data, 32, digest) == HASH_UNKNOWN_ALGORITHM);
}

static void try_options(void) {
    const struct hash_options wrong[] = {{.digest_bytes = 31}, {.salt = data},
                                         {.key_bytes = 1},     {.key = data},
                                         {.person = data},     {.key = HASH_EMPTY, .key_bytes = 1},
                                         {.tree = {1, 1, 2}},  {.digest_bytes = 1u << 29 | 32}};
    for (unsigned i = 0; i < sizeof wrong / sizeof *wrong; i++)
        EXPECT(hash_compute_with("sha256", &wrong[i], data, 1, digest) == HASH_BAD_OPTION);
    EXPECT(hash_compute_with(SKEIN, &(struct hash_options){.tree = {1, 0, 2}}, data, 1, digest) ==
           HASH_BAD_OPTION);
    EXPECT(hash_init(&a, hash_find(SKEIN), SKEIN, &(struct hash_options){.person = data}) ==
           HASH_BAD_OPTION);
    EXPECT(hash_compute_with(SKEIN, &(struct hash_options){.customization = data}, data, 1,
                             digest) == HASH_BAD_OPTION);
    EXPECT(hash_compute("sha256", NULL, 1, digest) == HASH_BAD_OPTION);
    EXPECT(hash_compute("sha256", data, 1, NULL) == HASH_BAD_OPTION);
    EXPECT(hash_compute("sha256", NULL, 0, digest) == HASH_OK && digest[0] == 0xe3);
}

static void try_contexts(const char *name) {
    const struct hash_engine *engine = hash_find(name);
    memset(&a, 0x5a, sizeof a);
    hash_update(&a, data, 500);
    EXPECT(hash_final(&a, digest) == HASH_NOT_OPEN && hash_copy(&b, &a) == HASH_NOT_OPEN);
    EXPECT(!hash_init(&a, engine, name, NULL));
    hash_update(&a, NULL, 5);
    EXPECT(hash_final(&a, digest) == HASH_BAD_OPTION && hash_final(&a, digest) == HASH_NOT_OPEN);
    EXPECT(!hash_init(&a, engine, name, NULL));
    hash_abort(&a);
    EXPECT(hash_final(&a, digest) == HASH_NOT_OPEN);

    /* Three messages: more than either engine has lanes. Each has more than a context holds. */
    struct hash_context *all[] = {&a, &b, &c};
    for (int i = 0; i < 3; i++) {
        EXPECT(!hash_init(all[i], engine, name, NULL));
        hash_update(all[i], data, 500);
    }
    for (int i = 0; i < 3; i++)
        hash_update(all[i], data + 500, 400 + i);
    EXPECT(ends_as(&b, name, 901) && ends_as(&c, name, 902));
    EXPECT(strcmp(name, SKEIN) ? ends_as(&a, name, 900) : hash_final(&a, digest) == HASH_NOT_OPEN);

    EXPECT(!hash_init(&a, engine, name, NULL));
    hash_scrub();
    hash_update(&a, data, 500);
    hash_scrub();
    hash_update(&a, data + 500, 500);
    EXPECT(ends_as(&a, name, 1000));

    /* A copy by assignment either goes on rightly, or is not open. */
    EXPECT(!hash_init(&a, engine, name, NULL));
    hash_update(&a, data, 500);
    b = a;
    hash_update(&b, data + 500, 500);
    EXPECT(strcmp(name, SKEIN) ? ends_as(&a, name, 500) : hash_final(&a, digest) == HASH_NOT_OPEN);
    EXPECT(ends_as(&b, name, 1000));
}

static void try_prefixes_and_squeezes(void) {
    struct hash_batch batch = {"sha224", NULL, 2, cells, 64, 0, results, 0, 0, 0, &a};
    EXPECT(!hash_init(&a, hash_find("sha256"), "sha256", NULL));
    hash_update(&a, data, 500);
    EXPECT(hash_batch(&batch) == HASH_BAD_OPTION);
    batch.algorithm = SKEIN;
    EXPECT(hash_batch(&batch) == HASH_BAD_OPTION);
    batch.algorithm = "sha256", batch.options = &(struct hash_options){.key = HASH_EMPTY};
    EXPECT(hash_batch(&batch) == HASH_BAD_OPTION);
    EXPECT(hash_squeeze(&a, digest, 32) == HASH_BAD_OPTION);
    batch.prefix = NULL; /* A keyed batch ends no message. */
    EXPECT(!hash_batch(&batch) && ends_as(&a, "sha256", 500));
    EXPECT(hash_squeeze(&a, digest, 32) == HASH_NOT_OPEN);

    batch.options = NULL, batch.prefix = &a;
    EXPECT(!hash_init(&a, hash_find("sha256"), "sha256", NULL) && !hash_batch(&batch));
    EXPECT(ends_as(&a, "sha256", 0) && hash_batch(&batch) == HASH_NOT_OPEN);
    EXPECT(!hash_init(&a, hash_find("sha256"), "sha256", NULL) && !hash_batch(&batch));
    hash_update(&a, NULL, 1);
    EXPECT(hash_batch(&batch) == HASH_BAD_OPTION);
    batch.algorithm = SKEIN;
    EXPECT(!hash_init(&a, hash_find(SKEIN), SKEIN, NULL) && hash_batch(&batch) == HASH_UNSUPPORTED);
    memset(results, 0, sizeof results);
}

/* A tree needs all the lanes of its engine, and loses them to any other message. */
static void try_trees(void) {
    const struct hash_options tree = {.tree = {1, 1, 9}};
    EXPECT(!hash_compute_with(SKEIN, &tree, data, 2000, right));
    EXPECT(!hash_init(&b, hash_find(SKEIN), SKEIN, NULL));
    hash_update(&b, data, 500);
    EXPECT(!hash_init(&a, hash_find(SKEIN), SKEIN, &tree));
    hash_update(&a, data, 1000);
    EXPECT(!hash_compute("sha256", data, 3, digest) && hash_final(&b, digest) == HASH_NOT_OPEN);
    hash_scrub();
    hash_update(&a, data + 1000, 1000);
    EXPECT(!hash_final(&a, digest) && !memcmp(digest, right, 32));
    EXPECT(!hash_init(&a, hash_find(SKEIN), SKEIN, &tree));
    hash_update(&a, data, 1000);
    EXPECT(!hash_compute(SKEIN, data, 3, digest) && hash_final(&a, digest) == HASH_NOT_OPEN);
}

static void try_batches(void) {
    const struct hash_batch good = {"sha256", NULL, 64, cells, 64, 0, results, 0, 0, 0, NULL};
    struct hash_batch batch = good;
    EXPECT(hash_batch_poll(&batch) == HASH_NOT_OPEN && hash_batch(NULL) == HASH_BAD_OPTION);
    batch.digests = cells;
    EXPECT(hash_batch_start(&batch) == HASH_BAD_BATCH && hash_batch_wait(&batch) == HASH_NOT_OPEN);
    batch = good, batch.digest_stride = 16;
    EXPECT(hash_batch(&batch) == HASH_BAD_BATCH);
    batch = good, batch.stride = 1u << 31;
    EXPECT(hash_batch(&batch) == HASH_BAD_BATCH);
    batch = good, batch.count = 1, batch.digest_bytes = 36;
    EXPECT(hash_batch(&batch) == HASH_BAD_OPTION);
    batch = good, batch.count = 0;
    EXPECT(hash_batch(&batch) == HASH_OK && !results[0][0]);

    /* Six steps of a chain that are started at once, with other calls in between. */
    batch = good, batch.count = 1, batch.size = 32, batch.digests = cells;
    EXPECT(!hash_init(&a, hash_find(SKEIN), SKEIN, NULL));
    memset(right, 0, 32);
    for (int i = 0; i < 6; i++)
        EXPECT(!hash_batch_start(&batch));
    hash_update(&a, data, 700);
    for (int i = 0; i < 6; i++)
        EXPECT(!hash_compute("sha256", right, 32, right));
    EXPECT(!hash_batch_poll(&batch) && !memcmp(cells, right, 32) && ends_as(&a, SKEIN, 700));

    batch = good;
    EXPECT(!hash_batch_start(&batch) && hash_batch_poll(&batch) == HASH_BUSY);
    EXPECT(!hash_compute("sha256", cells[63], 64, digest) && !memcmp(digest, results[63], 32));
}

static void try_interleaved_batches(void) {
    static HASH_MEMORY struct { uint8_t digest[32], text[64]; } items[6];
    for (int i = 0; i < 6; i++)
        memcpy(items[i].text, data + i, 64);
    /* Each digest goes before its own text, before a later one, or into every second item. */
    for (unsigned way = 0; way < 3; way++) {
        unsigned first = 2 * way % 3, step = way == 2 ? 2 : 1;
        struct hash_batch batch = {"sha256",
                                   NULL,
                                   3,
                                   items[0].text,
                                   64,
                                   sizeof *items,
                                   items[first].digest,
                                   0,
                                   step * sizeof *items,
                                   0,
                                   NULL};
        EXPECT(!hash_batch(&batch));
        for (unsigned i = 0; i < 3; i++)
            EXPECT(!hash_compute("sha256", data + i, 64, right) &&
                   !memcmp(items[first + i * step].digest, right, 32));
        batch.size = 65;
        EXPECT(hash_batch(&batch) == HASH_BAD_BATCH);
    }
}

/* Starts a batch whose last digest is not written for thousands of cycles, and returns its place.
 */
static const uint8_t *start_long_batch(void) {
    struct hash_batch batch = {"sha256", NULL, 64, cells, 64, 0, results, 0, 0, 0, NULL};
    memset(results[63], 0, 32);
    EXPECT(!hash_batch_start(&batch));
    return results[63];
}

static void try_calls_during_a_batch(const char *name) {
    const struct hash_engine *engine = hash_find(name);
    EXPECT(!hash_init(&a, engine, name, NULL));
    hash_update(&a, start_long_batch(), 32);
    EXPECT(!hash_final(&a, digest) && !hash_compute(name, results[63], 32, right));
    EXPECT(!memcmp(digest, right, 32));

    struct hash_options keyed = {.key = start_long_batch(), .key_bytes = 32};
    EXPECT(!hash_init(&a, engine, name, &keyed) && !hash_final(&a, digest));
    EXPECT(!hash_compute_with(name, &keyed, NULL, 0, right) && !memcmp(digest, right, 32));

    EXPECT(!hash_init(&a, engine, name, NULL));
    EXPECT(!hash_final(&a, (uint8_t *)start_long_batch()));
    EXPECT(!hash_compute(name, NULL, 0, right) && !memcmp(results[63], right, 32));
}

/* A descriptor for a lane that does not exist sets the DMA's fault, as bad parity would. */
static void cause_fault(void) {
    uint32_t flags = REGISTER(DMA_PUSH);
    REGISTER(DMA_PUSH) = flags | FIELD(DMA_PUSH_LANE, 3);
}

static void try_faults(void) {
    struct hash_batch first = {"sha256", NULL, 64, cells, 64, 0, results, 0, 0, 0, NULL},
                      second = first;
    EXPECT(!hash_init(&a, hash_find(SKEIN), SKEIN, NULL));
    EXPECT(!hash_init(&b, hash_find("sha256"), "sha256", NULL));
    hash_update(&a, data, 500), hash_update(&b, data, 500);
    EXPECT(!hash_batch_start(&first) && !hash_batch_start(&second));
    cause_fault();
    EXPECT(hash_batch_wait(&second) == HASH_ENGINE_FAILED &&
           hash_batch_poll(&first) == HASH_ENGINE_FAILED);
    EXPECT(hash_final(&a, digest) == HASH_NOT_OPEN && ends_as(&b, "sha256", 500));
    EXPECT(hash_batch(&first) == HASH_OK);

    /* Another call meets the fault, and the next batch reports it. */
    EXPECT(!hash_batch_start(&first));
    cause_fault();
    EXPECT(!hash_compute("sha256", cells, 64, right));
    EXPECT(hash_batch(&second) == HASH_ENGINE_FAILED && hash_batch(&second) == HASH_OK);
    EXPECT(!memcmp(right, results, 32));

    for (int calls = 0; calls < 2; calls++) {
        EXPECT(!hash_compute("sha256", data, 20 + calls, digest));
        cause_fault();
        EXPECT(hash_compute("sha256", data, 20, digest) == HASH_ENGINE_FAILED);
    }
    cause_fault();
    EXPECT(hash_compute(SKEIN, data, 20, digest) == HASH_ENGINE_FAILED);
    EXPECT(hash_compute(SKEIN, data, 20, digest) == HASH_OK);
}

/* An engine that is held in reset gives no result. */
static void try_hang(void) {
    struct hash_batch batch = {"sha256", NULL, 64, cells, 64, 0, results, 0, 0, 0, NULL};
    EXPECT(!hash_batch_start(&batch));
    REGISTER(DMA_CLEAR) = 1;
    EXPECT(hash_batch_wait(&batch) == HASH_ENGINE_FAILED);
    EXPECT(hash_compute("sha256", data, 3, digest) == HASH_ENGINE_FAILED);
    EXPECT(hash_batch(&batch) == HASH_ENGINE_FAILED && !hash_compute(SKEIN, data, 3, digest));
}

int main(int argc, char **argv) {
    for (unsigned i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)(7 * i);
    if (argc > 1 && !strcmp(argv[1], "hang")) {
        try_hang();
    } else {
        try_names(), try_options(), try_contexts("sha256"), try_contexts(SKEIN);
        try_prefixes_and_squeezes(), try_trees(), try_batches(), try_interleaved_batches();
        try_calls_during_a_batch("sha256"), try_calls_during_a_batch(SKEIN);
        try_faults();
    }
    return failures;
}
