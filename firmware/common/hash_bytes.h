/* Copying and clearing memory by words, with no need of a C library. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HASH_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef uint32_t __attribute__((may_alias)) hash_word;

/* As memcpy, at any alignment. It goes forwards, so `target` may overlap a `source` at a
 * higher address. It may read the rest of the words that hold the first and last byte. */
void hash_copy_bytes(void *target, const void *source, size_t size);

/* The same, but it may also copy the rest of the last word, which is quicker. */
void hash_copy_words(void *target, const void *source, size_t size);

/* Clears the aligned words that hold `size` bytes. The compiler cannot leave this out. */
void hash_wipe(void *words, size_t size);

/* The same up to a multiple of 32 bytes, which is quicker. */
void hash_wipe_rows(void *words, size_t size);

static inline size_t hash_least(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline uint32_t hash_round_up(uint32_t value, uint32_t power_of_two) {
    return (value + power_of_two - 1) & -power_of_two;
}
