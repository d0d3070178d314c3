/* Key generation, signing and verifying: algorithms 18 to 20 of FIPS 205. */

#include "slh_dsa.h"

#include <string.h>

#include "trees.h"

#define FORS_DIGEST_BYTES 25
#define TREE_BITS 63 /* h - h' */

/* What the digest of a message selects. */
struct selection {
    uint8_t fors_leaves[FORS_TREES];
    struct position position;
};

/* SHAKE256 of three values and the message, which is both PRF_msg and H_msg. */
static enum hash_status hash_message(const uint8_t *first, const void *second, size_t second_bytes,
                                     const struct slh_message *message, uint8_t *digest,
                                     size_t digest_bytes) {
    struct hash_context context;
    const struct hash_options options = {.digest_bytes = digest_bytes};
    enum hash_status status = hash_init(&context, hash_find("shake256"), "shake256", &options);
    if (status)
        return status;
    hash_update(&context, first, SLH_N);
    hash_update(&context, second, second_bytes);
    if (message->context) {
        hash_update(&context, (uint8_t[]){0, message->context_bytes}, 2);
        hash_update(&context, message->context, message->context_bytes);
    }
    hash_update(&context, message->data, message->size);
    return hash_final(&context, digest);
}

static enum hash_status select_leaves(const uint8_t *randomizer, const struct slh_public_key *key,
                                      const struct slh_message *message, struct selection *chosen) {
    uint8_t digest[FORS_DIGEST_BYTES + 8 + 1];
    enum hash_status status =
        hash_message(randomizer, key, sizeof *key, message, digest, sizeof digest);
    for (uint32_t i = 0, bit = 0; i < FORS_TREES; i++, bit += FORS_HEIGHT) {
        uint32_t two_bytes = digest[bit / 8] << 8 | digest[bit / 8 + 1];
        chosen->fors_leaves[i] =
            two_bytes >> (16 - FORS_HEIGHT - bit % 8) & ((1 << FORS_HEIGHT) - 1);
    }
    uint64_t tree = 0;
    for (int i = 0; i < 8; i++)
        tree = tree << 8 | digest[FORS_DIGEST_BYTES + i];
    chosen->position = (struct position){.tree = tree % (1ull << TREE_BITS),
                                         .leaf = digest[sizeof digest - 1] % (1 << XMSS_HEIGHT)};
    return status;
}

/* The leaf that signs this one's tree. */
static struct position above(struct position at) {
    return (struct position){.layer = at.layer + 1,
                             .tree = at.tree >> XMSS_HEIGHT,
                             .leaf = at.tree % (1 << XMSS_HEIGHT)};
}

enum hash_status slh_make_key(struct slh_secret_key *key) {
    uint8_t unused_signature[XMSS_SIGNATURE_BYTES];
    trees_begin(key->public.seed, key->seed);
    node root = xmss_sign((struct position){.layer = LAYERS - 1}, (node){0}, unused_signature);
    memcpy(key->public.root, &root, SLH_N);
    return trees_status;
}

enum hash_status slh_sign(const struct slh_secret_key *key, const struct slh_message *message,
                          const uint8_t *randomness, uint8_t signature[SLH_SIGNATURE_BYTES]) {
    struct selection chosen;
    enum hash_status status = hash_message(key->prf, randomness ? randomness : key->public.seed,
                                           SLH_N, message, signature, SLH_N);
    if (status || (status = select_leaves(signature, &key->public, message, &chosen)))
        return status;
    trees_begin(key->public.seed, key->seed);
    node root = fors_sign(chosen.position, chosen.fors_leaves, signature + SLH_N);
    uint8_t *next = signature + SLH_N + FORS_SIGNATURE_BYTES;
    for (struct position at = chosen.position; at.layer < LAYERS; at = above(at)) {
        root = xmss_sign(at, root, next);
        next += XMSS_SIGNATURE_BYTES;
    }
    return trees_status;
}

bool slh_verify(const struct slh_public_key *key, const struct slh_message *message,
                const uint8_t *signature, size_t signature_bytes) {
    struct selection chosen;
    if (signature_bytes != SLH_SIGNATURE_BYTES || select_leaves(signature, key, message, &chosen))
        return false;
    trees_begin(key->seed, NULL);
    node root = fors_key_from_signature(chosen.position, chosen.fors_leaves, signature + SLH_N);
    const uint8_t *next = signature + SLH_N + FORS_SIGNATURE_BYTES;
    for (struct position at = chosen.position; at.layer < LAYERS; at = above(at)) {
        root = xmss_root_from_signature(at, root, next);
        next += XMSS_SIGNATURE_BYTES;
    }
    return trees_status == HASH_OK && memcmp(&root, key->root, SLH_N) == 0;
}
