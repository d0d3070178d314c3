/* SLH-DSA-SHAKE-128f, from NIST's FIPS 205, "Stateless Hash-Based Digital Signature Standard".
 *
 * This is an example. It is NOT hardened against side channels or faults, and it leaves secrets in
 * memory. Do not protect anything with it. */
#pragma once

#include <hashsoc.h>

#define SLH_N 16
#define SLH_SIGNATURE_BYTES 17088

struct slh_public_key {
    uint8_t seed[SLH_N], root[SLH_N];
};

struct slh_secret_key {
    uint8_t seed[SLH_N], prf[SLH_N];
    struct slh_public_key public;
};

struct slh_message {
    const void *data;
    size_t size;
    /* The context string of algorithms 22 and 24, which may be empty. With NULL, the message is
     * taken as it is, as by the internal algorithms 19 and 20. */
    const void *context;
    uint8_t context_bytes;
};

/* Computes `public.root` from the three seeds, which the caller has drawn at random. */
HASH_MUST_USE enum hash_status slh_make_key(struct slh_secret_key *key);

/* `randomness` is SLH_N bytes, or NULL for the deterministic variant. */
HASH_MUST_USE enum hash_status slh_sign(const struct slh_secret_key *key,
                                        const struct slh_message *message,
                                        const uint8_t *randomness,
                                        uint8_t signature[SLH_SIGNATURE_BYTES]);

/* False too if an engine fails. */
HASH_MUST_USE bool slh_verify(const struct slh_public_key *key, const struct slh_message *message,
                              const uint8_t *signature, size_t signature_bytes);
