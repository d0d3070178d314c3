/* The root of a Merkle tree over 1,024 leaves of 64 bytes, and the proof for one leaf.
 *
 *     hashsoc run -d sim:sha256:x1-par4 examples/merkle/merkle.c -- 700
 *
 * A leaf's node is its SHA-256, and a parent is the SHA-256 of its two children. So every level is
 * one batch of 64-byte messages, and its digests are the messages of the next level.
 * For a board, whose HASH_MEMORY is 64 KiB, add --cflags -DLEAVES=256.
 */
#include <hashsoc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef LEAVES
#define LEAVES 1024 /* A power of two. */
#endif

static HASH_MEMORY uint8_t leaves[LEAVES][64];
/* Node 1 is the root, and node n has the children 2n and 2n + 1. Leaf i has node LEAVES + i. */
static HASH_MEMORY uint8_t nodes[2 * LEAVES][32];

static void check(enum hash_status status) {
    if (status != HASH_OK) {
        fprintf(stderr, "merkle: %s\n", hash_status_text(status));
        exit(1);
    }
}

static void print(const char *label, const uint8_t node[32]) {
    printf("%s ", label);
    for (int i = 0; i < 32; i++)
        printf("%02x", node[i]);
    printf("\n");
}

static void build_tree(void) {
    struct hash_batch level = {.algorithm = "sha256", .messages = leaves, .size = 64};
    for (level.count = LEAVES; level.count; level.count /= 2) {
        level.digests = nodes[level.count];
        check(hash_batch_start(&level)); /* Batches take effect in order. */
        level.messages = level.digests;
    }
    check(hash_batch_wait(&level));
}

/* Prints the siblings from the leaf up, and checks that they lead to the root. */
static bool prove(unsigned leaf) {
    uint8_t pair[2][32], node[32];
    check(hash_compute("sha256", leaves[leaf], 64, node));
    for (unsigned n = LEAVES + leaf; n > 1; n /= 2) {
        print("proof", nodes[n ^ 1]);
        memcpy(pair[n % 2], node, 32);
        memcpy(pair[1 - n % 2], nodes[n ^ 1], 32);
        check(hash_compute("sha256", pair, 64, node));
    }
    return memcmp(node, nodes[1], 32) == 0;
}

int main(int argc, char **argv) {
    unsigned leaf = argc > 1 ? strtoul(argv[1], NULL, 10) % LEAVES : 0;
    for (unsigned i = 0; i < LEAVES; i++) /* Leaf i is the number i, little-endian. */
        leaves[i][0] = i % 256, leaves[i][1] = i / 256;

    uint64_t start = cycles();
    build_tree();
    printf("tree %u cycles\n", (unsigned)(cycles() - start));
    print("root", nodes[1]);
    bool valid = prove(leaf);
    printf("leaf %u is %s\n", leaf, valid ? "in the tree" : "NOT in the tree");
    return !valid;
}
