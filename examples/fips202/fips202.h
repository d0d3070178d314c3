/* The SHA-3 functions that PQClean's schemes call, on a Keccak engine. Put this folder in place of
 * PQClean's common/fips202.c and common/fips202.h:
 *
 *     hashsoc run -d sim:keccak:x1 --cflags -Iexamples/fips202 examples/fips202/fips202.c
 * SCHEME/... */
#pragma once

#include <hashsoc.h>

enum { SHAKE128_RATE = 168, SHAKE256_RATE = 136 };
enum { SHA3_256_RATE = 136, SHA3_384_RATE = 104, SHA3_512_RATE = 72 };

typedef struct hash_context shake128ctx, shake128incctx, shake256ctx, shake256incctx;
typedef struct hash_context sha3_256incctx, sha3_384incctx, sha3_512incctx;

/* These have no status to return, so a failure ends the program. */
void fips202_check(enum hash_status status);

#define FIPS202_COMMON(name, text)                                                                 \
    static inline void name##_inc_init(struct hash_context *state) {                               \
        fips202_check(hash_init(state, hash_find(text), text, NULL));                              \
    }                                                                                              \
    static inline void name##_inc_absorb(struct hash_context *state, const uint8_t *input,         \
                                         size_t size) {                                            \
        hash_update(state, input, size);                                                           \
    }                                                                                              \
    static inline void name##_inc_ctx_clone(struct hash_context *copy,                             \
                                            const struct hash_context *state) {                    \
        fips202_check(hash_copy(copy, state));                                                     \
    }                                                                                              \
    static inline void name##_inc_ctx_release(struct hash_context *state) {                        \
        hash_abort(state);                                                                         \
    }

#define FIPS202_SHA3(name, text)                                                                   \
    FIPS202_COMMON(name, text)                                                                     \
    static inline void name##_inc_finalize(uint8_t *digest, struct hash_context *state) {          \
        fips202_check(hash_final(state, digest));                                                  \
    }                                                                                              \
    static inline void name(uint8_t *digest, const uint8_t *input, size_t size) {                  \
        fips202_check(hash_compute(text, input, size, digest));                                    \
    }

/* The first squeeze ends the input, so there is nothing to finalise. */
#define FIPS202_SHAKE(name, rate)                                                                  \
    FIPS202_COMMON(name, #name)                                                                    \
    static inline void name##_inc_finalize(struct hash_context *state) {                           \
        (void)state;                                                                               \
    }                                                                                              \
    static inline void name##_inc_squeeze(uint8_t *output, size_t size,                            \
                                          struct hash_context *state) {                            \
        fips202_check(hash_squeeze(state, output, size));                                          \
    }                                                                                              \
    static inline void name##_absorb(struct hash_context *state, const uint8_t *input,             \
                                     size_t size) {                                                \
        name##_inc_init(state), hash_update(state, input, size);                                   \
    }                                                                                              \
    static inline void name##_squeezeblocks(uint8_t *output, size_t blocks,                        \
                                            struct hash_context *state) {                          \
        name##_inc_squeeze(output, blocks *(rate), state);                                         \
    }                                                                                              \
    static inline void name(uint8_t *output, size_t bytes, const uint8_t *input, size_t size) {    \
        const struct hash_options options = {.digest_bytes = bytes};                               \
        fips202_check(bytes ? hash_compute_with(#name, &options, input, size, output) : HASH_OK);  \
    }

FIPS202_SHA3(sha3_256, "sha3-256")
FIPS202_SHA3(sha3_384, "sha3-384")
FIPS202_SHA3(sha3_512, "sha3-512")
FIPS202_SHAKE(shake128, SHAKE128_RATE)
FIPS202_SHAKE(shake256, SHAKE256_RATE)

#define shake128_ctx_clone shake128_inc_ctx_clone
#define shake128_ctx_release hash_abort
#define shake256_ctx_clone shake256_inc_ctx_clone
#define shake256_ctx_release hash_abort
