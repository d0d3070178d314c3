/* The trees of SLH-DSA: XMSS over WOTS+ keys (sections 5 and 6), and FORS (section 8). */
#pragma once

#include "slh_dsa.h"

#define LAYERS 22     /* d */
#define XMSS_HEIGHT 3 /* h' */
#define CHAINS 35     /* len */
#define FORS_TREES 33 /* k */
#define FORS_HEIGHT 6 /* a */
#define XMSS_SIGNATURE_BYTES ((CHAINS + XMSS_HEIGHT) * SLH_N)
#define FORS_SIGNATURE_BYTES (FORS_TREES * (1 + FORS_HEIGHT) * SLH_N)

/* One hash value. Words are quicker to copy than bytes. */
typedef struct {
    uint32_t words[SLH_N / 4];
} node;

/* A leaf of the hypertree, which is a WOTS+ key or, in layer 0, also a FORS key. */
struct position {
    uint64_t tree;
    uint32_t layer, leaf;
};

/* The first failure of any hash since `trees_begin`. */
extern enum hash_status trees_status;

/* `secret_seed` may be NULL for verifying. */
void trees_begin(const uint8_t *public_seed, const uint8_t *secret_seed);

/* Returns the root of the tree, and signs `message` with its leaf. */
node xmss_sign(struct position at, node message, uint8_t *signature);
node xmss_root_from_signature(struct position at, node message, const uint8_t *signature);

/* Both return the FORS public key. `leaves` has the chosen leaf of each tree. */
node fors_sign(struct position at, const uint8_t *leaves, uint8_t *signature);
node fors_key_from_signature(struct position at, const uint8_t *leaves, const uint8_t *signature);
