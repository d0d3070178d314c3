/* HMAC (NIST, FIPS 198-1): H((K ^ opad) || H((K ^ ipad) || message)). */

#include "hash_construction.h"

static __attribute__((noinline)) void write_key(const struct hash_request *request,
                                                struct hash_frame *frame, uint32_t pad) {
    const hash_word *key = request->strings[ARGUMENT_KEY].data;
    int32_t left = (int32_t)request->strings[ARGUMENT_KEY].size;
    frame->prefix_bytes = request->algorithm->block_bytes;
    for (uint32_t i = 0; i < frame->prefix_bytes / 4; i++, left -= 4) {
        uint32_t word = left <= 0 ? 0 : left < 4 ? key[i] & ((1u << 8 * left) - 1) : key[i];
        ((hash_word *)frame->prefix)[i] = word ^ pad;
    }
}

static void write_inner(const struct hash_request *request, struct hash_frame *frame) {
    write_key(request, frame, 0x36363636);
}

static void write_outer(const struct hash_request *request, struct hash_frame *frame) {
    write_key(request, frame, 0x5c5c5c5c);
}

/* For an algorithm that only pads, a key means HMAC. */
const struct hash_construction hash_padded_construction = {
    .shortens_key = true, .message = {.write = write_inner}, .output = {.write = write_outer}};
