/* One hash, and what it cost.
 *
 *     hashsoc run examples/hello/hello.c
 */
#include <hashsoc.h>
#include <stdio.h>

int main(void) {
    uint8_t digest[32];
    uint64_t start = cycles();
    if (hash_compute("sha256", "abc", 3, digest) != HASH_OK)
        return 1;
    printf("%02x... in %u cycles\n", digest[0], (unsigned)(cycles() - start));
    return 0;
}
