/* What GCC calls even in freestanding code, to clear and copy structures. */

#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) word;

__attribute__((used)) void *memset(void *to, int value, size_t size) {
    uint8_t *byte = to, *end = byte + size;
    if (((uintptr_t)to | size) % sizeof(word) == 0)
        for (; byte != end; byte += sizeof(word))
            *(word *)byte = (uint8_t)value * 0x01010101u;
    while (byte != end)
        *byte++ = (uint8_t)value;
    return to;
}

__attribute__((used)) void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    return to;
}
