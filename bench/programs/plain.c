/* The examples' work with no engine. Each part prints its cycles and its result. The data stays in
 * big-endian words and HMAC's key blocks are compressed once, which both favour this side. */

#include <hashsoc.h>
#include <stdio.h>
#include <stdlib.h>

#include "software.h"

#define LEAVES 1024
#define SHAKES 16

typedef struct {
    uint32_t words[8];
} digest;

static uint32_t leaves[LEAVES][16];
static digest nodes[2 * LEAVES];
static uint64_t started;

static void report(const char *label, unsigned repeats) {
    printf("%s %u\n", label, (unsigned)(cycles() - started) / repeats);
}

static void print(const char *label, digest value) {
    printf("%s ", label);
    for (int i = 0; i < 8; i++)
        printf("%08lx", value.words[i]);
    printf("\n");
}

static digest compress(digest state, const uint32_t block[16]) {
    sha256_compress(state.words, block);
    return state;
}

static digest first_block(const uint32_t block[16]) {
    digest state;
    for (int i = 0; i < 8; i++)
        state.words[i] = sha256_iv[i];
    return compress(state, block);
}

static void merkle(void) {
    static const uint32_t padding[16] = {0x80000000, [15] = 512};
    for (uint32_t i = 0; i < LEAVES; i++)
        leaves[i][0] = __builtin_bswap32(i);
    started = cycles();
    for (uint32_t n = 2 * LEAVES - 1; n; n--)
        nodes[n] = compress(
            first_block(n < LEAVES ? (uint32_t *)&nodes[2 * n] : leaves[n - LEAVES]), padding);
    report("tree", 1);
    print("root", nodes[1]);
}

/* Hashes a digest after the key block that `keyed` has had. */
static digest after_key(digest keyed, digest value) {
    static uint32_t block[16] = {[8] = 0x80000000, [15] = 8 * (64 + 32)};
    for (int i = 0; i < 8; i++)
        block[i] = value.words[i];
    return compress(keyed, block);
}

static void pbkdf2(int iterations) {
    static const uint32_t password[16] = {0x70617373, 0x776f7264};
    static const uint32_t salt[16] = {0x73616c74, 1, 0x80000000, [15] = 8 * (64 + 8)};
    uint32_t pads[2][16];
    started = cycles();
    for (int i = 0; i < 16; i++)
        pads[0][i] = password[i] ^ 0x36363636, pads[1][i] = password[i] ^ 0x5c5c5c5c;
    digest inner = first_block(pads[0]), outer = first_block(pads[1]);
    digest value = after_key(outer, compress(inner, salt)), key = value;
    while (--iterations) {
        value = after_key(outer, after_key(inner, value));
        for (int i = 0; i < 8; i++)
            key.words[i] ^= value.words[i];
    }
    report("derive", 1);
    print("key", key);
}

static void shake(void) {
    uint64_t message[8] = {0};
    started = cycles();
    for (int i = 0; i < SHAKES; i++)
        shake256_step(message);
    report("shake", SHAKES);
    printf("shakes %d\nshaken ", SHAKES);
    for (int i = 48; i < 64; i++)
        printf("%02x", ((uint8_t *)message)[i]);
    printf("\n");
}

int main(int argc, char **argv) {
    static const uint32_t abc[16] = {0x61626380, [15] = 24};
    software_start();
    started = cycles();
    digest hello = first_block(abc);
    report("hello", 1);
    print("abc", hello);
    merkle();
    pbkdf2(argc > 1 ? atoi(argv[1]) : 1);
    shake();
    return 0;
}
