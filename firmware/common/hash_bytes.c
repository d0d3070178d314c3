#include "hash_bytes.h"

static __attribute__((noinline)) void copy_unaligned(volatile uint8_t *to, const uint8_t *from,
                                                     size_t size) {
    volatile uint8_t *end = to + size;
    while ((uintptr_t)to % 4 && to != end)
        *to++ = *from++;
    uint32_t skew = (uintptr_t)from % 4;
    const hash_word *words = (const hash_word *)(from - skew);
    volatile uint8_t *stop = to + (size_t)(end - to) / 4 * 4;
    if (!skew) {
        for (; to != stop; to += 4)
            *(volatile hash_word *)to = *words++;
    } else if (to != stop) {
        for (uint32_t low = *words, high; to != stop; to += 4, low = high) {
            high = *++words;
            *(volatile hash_word *)to = low >> 8 * skew | high << (32 - 8 * skew);
        }
    }
    for (from = (const uint8_t *)words + skew; to != end;)
        *to++ = *from++;
}

void hash_copy_bytes(void *target, const void *source, size_t size) {
    if (HASH_UNLIKELY(((uintptr_t)target | (uintptr_t)source) % 4)) {
        copy_unaligned(target, source, size);
        return;
    }
    volatile hash_word *to = target;
    const hash_word *from = source;
    for (const hash_word *end = from + size / 32 * 8; from != end; to += 8, from += 8) {
        uint32_t a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = a, to[1] = b, to[2] = c, to[3] = d;
        a = from[4], b = from[5], c = from[6], d = from[7];
        to[4] = a, to[5] = b, to[6] = c, to[7] = d;
    }
    if (HASH_LIKELY(size % 32 == 0))
        return;
    if (HASH_UNLIKELY(size & 16)) {
        uint32_t a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = a, to[1] = b, to[2] = c, to[3] = d, to += 4, from += 4;
    }
    for (const hash_word *end = from + size % 16 / 4; from != end;)
        *to++ = *from++;
    if (HASH_LIKELY(size % 4 == 0))
        return;
    volatile uint8_t *byte = (volatile uint8_t *)to, *end = byte + size % 4;
    for (uint32_t word = *from; byte != end; word >>= 8)
        *byte++ = (uint8_t)word;
}

void hash_copy_words(void *target, const void *source, size_t size) {
    if (HASH_UNLIKELY(((uintptr_t)target | (uintptr_t)source) % 4))
        copy_unaligned(target, source, size);
    else
        hash_copy_bytes(__builtin_assume_aligned(target, 4), __builtin_assume_aligned(source, 4),
                        hash_round_up(size, 4));
}

void hash_wipe_rows(void *words, size_t size) {
    volatile hash_word *word = words;
    for (volatile hash_word *end = word + (size + 31) / 32 * 8; word != end; word += 8) {
        word[0] = 0, word[1] = 0, word[2] = 0, word[3] = 0;
        word[4] = 0, word[5] = 0, word[6] = 0, word[7] = 0;
    }
}

void hash_wipe(void *words, size_t size) {
    volatile hash_word *word = words, *end = word + (size + 3) / 4;
    hash_wipe_rows(words, size / 32 * 32);
    for (word += size / 32 * 8; word != end;)
        *word++ = 0;
}
