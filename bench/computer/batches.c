/* Keeps four batches of 64-byte messages queued. Prints the cycles that they take, and then the
 * SHA-256 of the digests of the last four. */
#include <hashsoc.h>
#include <stdio.h>
#include <stdlib.h>

#define QUEUED 4

static HASH_MEMORY uint8_t messages[MESSAGES][64];
static HASH_MEMORY uint8_t digests[QUEUED][MESSAGES][32];

static void check(enum hash_status status) {
    if (status != HASH_OK) {
        fprintf(stderr, "batches: %s\n", hash_status_text(status));
        exit(1);
    }
}

int main(void) {
    struct hash_batch batches[QUEUED];
    for (unsigned i = 0; i < MESSAGES; i++) /* Message i is the number i, little-endian. */
        messages[i][0] = i % 256, messages[i][1] = i / 256;
    for (unsigned i = 0; i < QUEUED; i++)
        batches[i] = (struct hash_batch){.algorithm = "sha256",
                                         .count = MESSAGES,
                                         .messages = messages,
                                         .size = 64,
                                         .digests = digests[i]};

    uint64_t start = cycles();
    for (unsigned i = 0; i < BATCHES + QUEUED; i++) {
        if (i >= QUEUED)
            check(hash_batch_wait(&batches[i % QUEUED]));
        if (i < BATCHES)
            check(hash_batch_start(&batches[i % QUEUED]));
    }
    printf("batches %u cycles\n", (unsigned)(cycles() - start));

    uint8_t all[32];
    check(hash_compute("sha256", digests, sizeof digests, all));
    printf("digests ");
    for (int i = 0; i < 32; i++)
        printf("%02x", all[i]);
    printf("\n");
    return 0;
}
