/* PBKDF2-HMAC-SHA256 (RFC 8018), for a key of 32 bytes.
 *
 *     hashsoc run examples/pbkdf2/pbkdf2.c -- PASSWORD SALT 1000
 *
 * An open HMAC with no input yet is the prefix of every iteration, so the key is set up once. Each
 * iteration is a batch of one message: the digest before. Batches take effect in order, so the DMA
 * goes from one to the next while the CPU adds up the earlier digests.
 */
#include <hashsoc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AHEAD 4 /* So many batches can be unfinished. */

static HASH_MEMORY uint32_t values[2 * AHEAD][8];

static void check(enum hash_status status) {
    if (status != HASH_OK) {
        fprintf(stderr, "pbkdf2: %s\n", hash_status_text(status));
        exit(1);
    }
}

static inline void add(uint32_t key[8], unsigned iteration) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        key[i] ^= values[iteration % (2 * AHEAD)][i];
}

static void derive(const char *password, const char *salt, unsigned iterations, uint32_t key[8]) {
    size_t size = strlen(password);
    struct hash_options keyed = {.key = size ? password : HASH_EMPTY, .key_bytes = size};
    struct hash_context hmac, first;
    check(hash_init(&hmac, hash_find("sha256"), "sha256", &keyed));
    check(hash_copy(&first, &hmac));
    hash_update(&first, salt, strlen(salt));
    hash_update(&first, "\0\0\0\1", 4); /* The number of the key's block. */
    check(hash_final(&first, (uint8_t *)values[0]));

    struct hash_batch step = {.algorithm = "sha256", .count = 1, .size = 32, .prefix = &hmac};
    uint32_t sum[8] = {0};
    unsigned added = 0;
    for (unsigned i = 1; i < iterations; i++) {
        step.messages = values[(i - 1) % (2 * AHEAD)];
        step.digests = values[i % (2 * AHEAD)];
        check(hash_batch_start(&step));
        if (i >= AHEAD)
            add(sum, added++);
    }
    if (iterations > 1)
        check(hash_batch_wait(&step));
    while (added < iterations)
        add(sum, added++);
    hash_abort(&hmac);
    memcpy(key, sum, sizeof sum);
}

int main(int argc, char **argv) {
    int iterations = argc > 3 ? atoi(argv[3]) : 1000;
    if (iterations < 1) {
        fprintf(stderr, "usage: pbkdf2 [PASSWORD [SALT [ITERATIONS]]]\n");
        return 2;
    }
    uint32_t key[8];
    uint64_t start = cycles();
    derive(argc > 1 ? argv[1] : "password", argc > 2 ? argv[2] : "salt", iterations, key);
    printf("derive %llu cycles\nkey ", (unsigned long long)(cycles() - start));
    for (int i = 0; i < 32; i++)
        printf("%02x", ((uint8_t *)key)[i]);
    printf("\n");
    return 0;
}
