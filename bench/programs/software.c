#include "software.h"

#include <math.h>

uint32_t sha256_iv[8];
static uint32_t k[64];
static uint64_t round_constants[24];

static uint32_t fraction(double root) {
    return (uint32_t)((root - floor(root)) * 4294967296.0);
}

void software_start(void) {
    for (int prime = 2, count = 0; count < 64; prime++) {
        int divisor = 2;
        while (prime % divisor)
            divisor++;
        if (divisor == prime && count < 8)
            sha256_iv[count] = fraction(sqrt(prime));
        if (divisor == prime)
            k[count++] = fraction(cbrt(prime));
    }
    for (int i = 0, shifter = 1; i < 7 * 24; i++, shifter = shifter << 1 ^ (shifter >> 7) * 0x171)
        round_constants[i / 7] |= (uint64_t)(shifter & 1) << ((1 << i % 7) - 1);
}

static inline uint32_t ror(uint32_t x, int n) {
    return x >> n | x << (32 - n);
}

void sha256_compress(uint32_t state[8], const uint32_t block[16]) {
    uint32_t w[16], a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
#pragma GCC unroll 64
    for (int t = 0; t < 64; t++) {
        if (t < 16) {
            w[t] = block[t];
        } else {
            uint32_t x = w[(t - 15) % 16], y = w[(t - 2) % 16];
            w[t % 16] += (ror(x, 7) ^ ror(x, 18) ^ x >> 3) + w[(t - 7) % 16] +
                         (ror(y, 17) ^ ror(y, 19) ^ y >> 10);
        }
        uint32_t t1 =
            h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + (g ^ (e & (f ^ g))) + k[t] + w[t % 16];
        uint32_t t2 = (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static inline uint64_t rol(uint64_t x, int n) {
    return x << n | x >> (-n & 63);
}

#define UNROLLED _Pragma("GCC unroll 25")

void shake256_step(uint64_t message[8]) {
    static const int rho[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
    uint64_t a[25], b[25], c[5];
    UNROLLED for (int i = 0; i < 25; i++) a[i] = i < 8    ? message[i]
                                                 : i == 8 ? 0x1f
                                                          : (uint64_t)(i == 16) << 63;
    for (int round = 0; round < 24; round++) {
        UNROLLED for (int x = 0; x < 5; x++) c[x] =
            a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        UNROLLED for (int i = 0; i < 25; i++) {
            int x = i % 5, y = i / 5;
            b[y + 5 * ((2 * x + 3 * y) % 5)] =
                rol(a[i] ^ c[(x + 4) % 5] ^ rol(c[(x + 1) % 5], 1), rho[i]);
        }
        UNROLLED for (int i = 0; i < 25; i++) a[i] =
            b[i] ^ (~b[i - i % 5 + (i + 1) % 5] & b[i - i % 5 + (i + 2) % 5]);
        a[0] ^= round_constants[round];
    }
    message[6] = a[0], message[7] = a[1];
}
