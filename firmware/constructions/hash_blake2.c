/* BLAKE2 (RFC 7693) with a key, a salt, a personalisation or a shorter digest. The core loads its
 * IV XORed with the parameter block, which is half a block. A key is the message's first block. */

#include "hash_construction.h"

/* BLAKE2b's, each word's low half first. BLAKE2s has the high halves. */
static const uint32_t iv[16] = {
    0xf3bcc908, 0x6a09e667, 0x84caa73b, 0xbb67ae85, 0xfe94f82b, 0x3c6ef372, 0x5f1d36f1, 0xa54ff53a,
    0xade682d1, 0x510e527f, 0x2b3e6c1f, 0x9b05688c, 0xfb41bd6b, 0x1f83d9ab, 0x137e2179, 0x5be0cd19};

static void write_parameters(const struct hash_request *request, struct hash_frame *frame) {
    const struct hash_string *salt = &request->strings[ARGUMENT_SALT];
    const struct hash_string *key = &request->strings[ARGUMENT_KEY];
    const struct hash_string *person = &request->strings[ARGUMENT_PERSON];
    uint32_t words = request->algorithm->block_bytes / 8;
    hash_word *chain = frame->chain;
    hash_wipe(chain, frame->chain_bytes = 4 * words);
    chain[0] = 0x01010000 | key->size << 8 | request->output_bits / 8; /* Depth and fan-out: 1. */
    hash_copy_bytes(chain + words / 2, salt->data, salt->size);
    hash_copy_bytes(chain + 3 * words / 4, person->data, person->size);
    for (uint32_t i = 0; i < words; i++)
        chain[i] ^= iv[words == 8 ? 2 * i + 1 : i];

    hash_frame_add(frame, key->data, key->size);
    hash_frame_fill(frame, request);
}

const struct hash_construction hash_blake2_construction = {.message = {.write = write_parameters}};
