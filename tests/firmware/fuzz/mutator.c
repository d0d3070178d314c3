/* Mutations that keep a script's steps in their places, as most of libFuzzer's own do not. */

#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t most);

/* Of a step, or of the end. */
static size_t any_place(size_t bytes, unsigned *seed) {
    return rand_r(seed) % (bytes / STEP_BYTES + 1) * STEP_BYTES;
}

size_t LLVMFuzzerCustomMutator(uint8_t *script, size_t bytes, size_t most, unsigned seed) {
    size_t at = any_place(bytes, &seed), from = any_place(bytes, &seed);
    if (at + STEP_BYTES > bytes || from + STEP_BYTES > bytes || bytes + STEP_BYTES > most)
        return LLVMFuzzerMutate(script, bytes, most);

    uint8_t copy[STEP_BYTES];
    switch (rand_r(&seed) % 4) {
    case 0:
        memmove(script + at, script + at + STEP_BYTES, bytes - at - STEP_BYTES);
        return bytes - STEP_BYTES;
    case 1:
        memcpy(copy, script + from, STEP_BYTES);
        memmove(script + at + STEP_BYTES, script + at, bytes - at);
        memcpy(script + at, copy, STEP_BYTES);
        return bytes + STEP_BYTES;
    default:
        LLVMFuzzerMutate(script + at + rand_r(&seed) % (STEP_BYTES - 1), 2, 2);
        return bytes;
    }
}

/* The start of one script, and the end of another. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *one, size_t one_bytes, const uint8_t *other,
                                 size_t other_bytes, uint8_t *out, size_t most, unsigned seed) {
    size_t start = any_place(one_bytes, &seed), skipped = any_place(other_bytes, &seed);
    size_t bytes = start + other_bytes - skipped;
    if (bytes > most)
        return 0;
    memcpy(out, one, start);
    memcpy(out + start, other + skipped, other_bytes - skipped);
    return bytes;
}
