/* HMAC: NIST, FIPS 198-1. The workspace holds the padded key and, straight behind it, the inner
 * digest, so the outer hash is one piece. */

#include <stddef.h>

#include "drivers/buffer.h"
#include "modes/padded.h"

#define INNER_PAD 0x36363636u
#define OUTER_PAD 0x5c5c5c5cu

static uint32_t block_bytes(const struct message *message) {
    return message->recipe->algorithm->block_bytes;
}

static uint32_t digest_address(const struct message *message) {
    return message->lane->workspace + block_bytes(message);
}

static struct piece in_workspace(uint32_t address, uint32_t bytes, bool ends) {
    return (struct piece){.address = address, .bits = 8 * bytes, .ring = NO_RING, .ends = ends};
}

/* Fills the first block of the workspace with `key`, zeros behind it, all XORed with `pad`. */
static void lay_key(const struct message *message, const struct piece *key, uint32_t pad) {
    for (uint32_t at = 0, bytes = key->bits / 8; at < block_bytes(message); at += 4) {
        uint32_t word = at < bytes ? buffer_word(piece_address(key, at)) : 0;
        if (at < bytes && bytes - at < 4)
            word &= (1u << 8 * (bytes - at)) - 1;
        buffer_set_word(message->lane->workspace + at, word ^ pad);
    }
}

static enum progress output(struct message *message) {
    return give_output(message, message->lane->workspace, NULL);
}

static enum progress start_outer(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    uint32_t workspace = message->lane->workspace;
    struct piece piece = in_workspace(workspace, block_bytes(message), true);
    lay_key(message, &piece, INNER_PAD ^ OUTER_PAD);
    piece.bits += 8u * message->recipe->algorithm->digest_bytes;
    padded_begin(message, workspace);
    absorb_piece(message, &piece, 0);
    return go_on(message, output);
}

static enum progress inner(struct message *message) {
    return absorb(message) ? go_on(message, start_outer) : PROGRESS_WAITING;
}

static enum progress start_inner(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    if (message->string.bits > 8 * block_bytes(message)) {
        uint32_t bytes = message->recipe->algorithm->digest_bytes;
        struct piece shortened = in_workspace(digest_address(message), bytes, true);
        lay_key(message, &shortened, INNER_PAD);
    }
    struct piece key = in_workspace(message->lane->workspace, block_bytes(message), false);
    padded_begin(message, digest_address(message));
    absorb_piece(message, &key, 0);
    return go_on(message, inner);
}

static enum progress hash_key(struct message *message) {
    return absorb(message) ? go_on(message, start_inner) : PROGRESS_WAITING;
}

/* Even a short key is hashed, for nothing but the DMA's account of it. */
static enum progress take_key(struct message *message) {
    if (!message->oldest)
        return PROGRESS_WAITING;
    lay_key(message, message->oldest, INNER_PAD);
    padded_begin(message, digest_address(message));
    return go_on(message, hash_key);
}

enum progress hmac_start(struct message *message) {
    if (padded_take_salt(message))
        return go_on(message, take_key);
    return message->refusal ? PROGRESS_AGAIN : PROGRESS_WAITING;
}
