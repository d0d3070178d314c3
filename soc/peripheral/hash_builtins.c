/* GCC calls these to clear or copy a `struct hash_options`, even in a program with no C library. A
 * program's own definitions replace them. */

#include "hash_bytes.h"

__attribute__((weak, used)) void *memset(void *target, int value, size_t size) {
    volatile uint8_t *to = target, *end = to + size;
    if ((uintptr_t)to % 4 == 0)
        for (; end - to >= 4; to += 4)
            *(volatile hash_word *)to = (uint8_t)value * 0x01010101u;
    while (to != end)
        *to++ = (uint8_t)value;
    return target;
}

__attribute__((weak, used)) void *memcpy(void *restrict to, const void *restrict from,
                                         size_t size) {
    hash_copy_bytes(to, from, size);
    return to;
}
