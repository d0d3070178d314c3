/* Every hash here is SHAKE256(PK.seed, ADRS, input), cut to 16 bytes. The messages stay in
 * HASH_MEMORY, and each digest is written straight into the message that needs it next. So the CPU
 * only writes addresses, and does that while the engine works on other messages. */

#include "trees.h"

#include <string.h>

#define STEPS 15 /* w - 1 */
#define XMSS_LEAVES (1 << XMSS_HEIGHT)
#define FORS_LEAVES (1 << FORS_HEIGHT)
#define FORS_TREES_AT_ONCE 3

enum type { WOTS_HASH, WOTS_PK, TREE, FORS_TREE, FORS_ROOTS, WOTS_PRF, FORS_PRF };

/* PK.seed and ADRS, whose words are big-endian. */
struct header {
    node seed;
    uint32_t layer, tree[3], type, key_pair;
    uint32_t chain; /* In a tree, the height. */
    uint32_t step;  /* In a tree, the index. */
};

struct single {
    struct header header;
    node input;
}; /* For PRF and F. */
struct pair {
    struct header header;
    node children[2];
}; /* For H. */
struct list {
    struct header header;
    node inputs[CHAINS];
}; /* For T. */

static HASH_MEMORY struct single singles[XMSS_LEAVES * CHAINS];
static HASH_MEMORY struct pair pairs[FORS_TREES_AT_ONCE * FORS_LEAVES];
static HASH_MEMORY struct list lists[XMSS_LEAVES];
static HASH_MEMORY node results[FORS_TREES];

enum hash_status trees_status;
static node public_seed, secret_seed;

static node load(const uint8_t *bytes) {
    node value;
    if ((uintptr_t)bytes % 4)
        memcpy(&value, bytes, SLH_N);
    else
        memcpy(&value, __builtin_assume_aligned(bytes, 4), SLH_N);
    return value;
}

static void store(uint8_t *bytes, node value) {
    if ((uintptr_t)bytes % 4)
        memcpy(bytes, &value, SLH_N);
    else
        memcpy(__builtin_assume_aligned(bytes, 4), &value, SLH_N);
}

/* For numbers below 2^16, which all but a tree's are. */
static uint32_t big_endian(uint32_t number) {
    return number << 24 | (number >> 8) << 16;
}

static struct header header_for(struct position at, enum type type) {
    return (struct header){
        .seed = public_seed,
        .layer = big_endian(at.layer),
        .tree = {0, __builtin_bswap32(at.tree >> 32), __builtin_bswap32((uint32_t)at.tree)},
        .type = big_endian(type),
        .key_pair = type == TREE ? 0 : big_endian(at.leaf),
    };
}

/* Field by field, as the compiler would call memcpy for the whole. */
static inline void write_header(struct header *to, const struct header *from, uint32_t chain,
                                uint32_t step) {
    to->seed = from->seed;
    to->layer = from->layer, to->type = from->type, to->key_pair = from->key_pair;
    to->tree[0] = 0, to->tree[1] = from->tree[1], to->tree[2] = from->tree[2];
    to->chain = big_endian(chain), to->step = big_endian(step);
}

static void note(enum hash_status status) {
    trees_status = trees_status ? trees_status : status;
}

/* Starts `count` hashes. The caller waits for the batch that this returns. */
static struct hash_batch start(size_t count, const void *messages, size_t size, size_t stride,
                               node *digests, size_t digest_stride) {
    struct hash_batch batch = {.algorithm = "shake256",
                               .count = count,
                               .messages = messages,
                               .size = size,
                               .stride = stride,
                               .digests = digests,
                               .digest_bytes = SLH_N,
                               .digest_stride = digest_stride};
    note(hash_batch_start(&batch));
    return batch;
}

static void finish(struct hash_batch batch) {
    note(hash_batch_wait(&batch));
}

/* Replaces each message's input by its digest: one step of `count` chains. */
static struct hash_batch start_step(struct single *first, size_t count) {
    return start(count, first, sizeof *first, sizeof *first, &first->input, sizeof *first);
}

static node hash_list(struct position at, enum type type, size_t count) {
    const struct header header = header_for(at, type);
    write_header(&lists->header, &header, 0, 0);
    finish(start(1, lists, sizeof header + count * SLH_N, 0, results, 0));
    return results[0];
}

/* Hashes the `leaves` messages of `size` bytes, and builds trees of `height` over them, side by
 * side. The first leaf has the index `first`. The levels stay in `pairs`, from the lowest up. */
static void build_trees(const struct header *header, const void *messages, size_t size,
                        uint32_t leaves, uint32_t first, uint32_t height, node *roots) {
    struct pair *level = pairs;
    for (uint32_t z = 1, count = leaves / 2; z <= height; z++, level += count, count /= 2) {
        for (uint32_t side = 0; side < 2; side++)
            start(count, (const uint8_t *)messages + side * size, size, 2 * size,
                  &level->children[side], sizeof *level);
        for (uint32_t i = 0; i < count; i++)
            write_header(&level[i].header, header, z, (first >> z) + i);
        messages = level, size = sizeof *level;
    }
    finish(start(leaves >> height, messages, size, size, roots, SLH_N));
}

/* Copies a leaf's authentication path out of what `build_trees` has left. */
static void copy_path(uint32_t leaves, uint32_t leaf, uint32_t height, uint8_t *path) {
    const struct pair *level = pairs;
    for (uint32_t z = 0; z < height; z++, leaf /= 2, leaves /= 2, level += leaves)
        store(path + z * SLH_N, level[leaf / 2].children[1 - leaf % 2]);
}

/* Replaces each of the first `count` results, which are leaves with these indices, by its root. */
static void climb(const struct header *header, uint32_t count, const uint32_t *indices,
                  uint32_t height, const uint8_t *paths, size_t path_stride) {
    for (uint32_t z = 0; z < height; z++) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t index = indices[i] >> z;
            write_header(&pairs[i].header, header, z + 1, index / 2);
            pairs[i].children[index % 2] = results[i];
            pairs[i].children[1 - index % 2] = load(paths + i * path_stride + z * SLH_N);
        }
        finish(start(count, pairs, sizeof *pairs, 0, results, 0));
    }
}

/* The message in base 16, and then its checksum: how far each chain is advanced in a signature. */
static void to_digits(node message, uint8_t digits[CHAINS]) {
    uint32_t sum = 0;
    for (int i = 0; i < 2 * SLH_N; i++) {
        digits[i] = ((const uint8_t *)&message)[i / 2] >> (i % 2 ? 0 : 4) & 15;
        sum += STEPS - digits[i];
    }
    digits[32] = sum >> 8, digits[33] = sum >> 4 & 15, digits[34] = sum & 15;
}

static void set_steps(struct single *chains, uint32_t count, uint32_t step) {
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++)
        chains[i].header.step = big_endian(step);
}

void trees_begin(const uint8_t *public, const uint8_t *secret) {
    trees_status = HASH_OK;
    public_seed = load(public);
    if (secret)
        secret_seed = load(secret);
}

/* All the chains of all the leaves advance together, in two halves: the CPU sets the next step of
 * one half while the engine hashes the other. */
node xmss_sign(struct position at, node message, uint8_t *signature) {
    enum { HALF = XMSS_LEAVES / 2 * CHAINS };
    struct hash_batch halves[2];
    struct header header = header_for(at, WOTS_PRF);
    for (uint32_t leaf = 0; leaf < XMSS_LEAVES; leaf++) {
        struct single *chains = &singles[leaf * CHAINS];
        header.key_pair = big_endian(leaf);
        for (uint32_t i = 0; i < CHAINS; i++) {
            write_header(&chains[i].header, &header, i, 0);
            chains[i].input = secret_seed;
        }
        halves[leaf * CHAINS / HALF] = start_step(chains, CHAINS);
    }

    uint8_t digits[CHAINS];
    to_digits(message, digits);
    const struct single *signer = &singles[at.leaf * CHAINS];
    for (uint32_t step = 0; step < STEPS; step++)
        for (uint32_t half = 0; half < 2; half++) {
            struct single *chains = &singles[half * HALF];
            finish(halves[half]);
            for (uint32_t i = 0; at.leaf * CHAINS / HALF == half && i < CHAINS; i++)
                if (digits[i] == step)
                    store(signature + i * SLH_N, signer[i].input);
            for (uint32_t i = 0; !step && i < HALF; i++)
                chains[i].header.type = big_endian(WOTS_HASH);
            set_steps(chains, step ? HALF : 0, step);
            if (step < STEPS - 1)
                halves[half] = start_step(chains, HALF);
            else /* The ends of a leaf's chains are the input of its public key. */
                for (uint32_t i = 0; i < HALF; i += CHAINS)
                    start(CHAINS, &chains[i], sizeof *chains, 0,
                          lists[(half * HALF + i) / CHAINS].inputs, 0);
        }

    header.type = big_endian(WOTS_PK);
    for (uint32_t leaf = 0; leaf < XMSS_LEAVES; leaf++) {
        header.key_pair = big_endian(leaf);
        write_header(&lists[leaf].header, &header, 0, 0);
    }
    header = header_for(at, TREE);
    build_trees(&header, lists, sizeof *lists, XMSS_LEAVES, 0, XMSS_HEIGHT, results);
    for (uint32_t i = 0; i < CHAINS; i++)
        if (digits[i] == STEPS)
            store(signature + i * SLH_N, lists[at.leaf].inputs[i]);
    copy_path(XMSS_LEAVES, at.leaf, XMSS_HEIGHT, signature + CHAINS * SLH_N);
    return results[0];
}

/* The chains have unequal lengths. Each joins the batch at the step where its signature ends. */
node xmss_root_from_signature(struct position at, node message, const uint8_t *signature) {
    uint8_t digits[CHAINS], chain_of[CHAINS];
    to_digits(message, digits);
    struct header header = header_for(at, WOTS_HASH);
    uint32_t count = 0;
    for (uint32_t step = 0; step <= STEPS; step++) {
        for (uint32_t i = 0; i < CHAINS; i++)
            if (digits[i] == step) {
                write_header(&singles[count].header, &header, i, 0);
                singles[count].input = load(signature + i * SLH_N);
                chain_of[count++] = i;
            }
        set_steps(singles, count, step);
        if (step < STEPS)
            finish(start_step(singles, count));
    }
    for (uint32_t i = 0; i < CHAINS; i++)
        lists->inputs[chain_of[i]] = singles[i].input;
    hash_list(at, WOTS_PK, CHAINS);
    header = header_for(at, TREE);
    climb(&header, 1, &at.leaf, XMSS_HEIGHT, signature + CHAINS * SLH_N, 0);
    return results[0];
}

node fors_sign(struct position at, const uint8_t *leaves, uint8_t *signature) {
    enum { COUNT = FORS_TREES_AT_ONCE * FORS_LEAVES, STRIDE = (1 + FORS_HEIGHT) * SLH_N };
    const struct header secret = header_for(at, FORS_PRF), header = header_for(at, FORS_TREE);
    for (uint32_t tree = 0; tree < FORS_TREES; tree += FORS_TREES_AT_ONCE) {
        struct hash_batch batch;
        for (uint32_t i = 0; i < COUNT; i++) {
            write_header(&singles[i].header, &secret, 0, tree * FORS_LEAVES + i);
            singles[i].input = secret_seed;
            if ((i + 1) % FORS_LEAVES == 0)
                batch = start_step(&singles[i + 1 - FORS_LEAVES], FORS_LEAVES);
        }
        finish(batch);
        for (uint32_t i = 0; i < COUNT; i++)
            singles[i].header.type = header.type;
        build_trees(&header, singles, sizeof *singles, COUNT, tree * FORS_LEAVES, FORS_HEIGHT,
                    &lists->inputs[tree]);
        for (uint32_t i = 0; i < FORS_TREES_AT_ONCE; i++, signature += STRIDE) {
            uint32_t leaf = i * FORS_LEAVES + leaves[tree + i];
            store(signature, singles[leaf].input);
            copy_path(COUNT, leaf, FORS_HEIGHT, signature + SLH_N);
        }
    }
    return hash_list(at, FORS_ROOTS, FORS_TREES);
}

node fors_key_from_signature(struct position at, const uint8_t *leaves, const uint8_t *signature) {
    enum { STRIDE = (1 + FORS_HEIGHT) * SLH_N };
    const struct header header = header_for(at, FORS_TREE);
    uint32_t indices[FORS_TREES];
    for (uint32_t i = 0; i < FORS_TREES; i++) {
        indices[i] = i * FORS_LEAVES + leaves[i];
        write_header(&singles[i].header, &header, 0, indices[i]);
        singles[i].input = load(signature + i * STRIDE);
    }
    finish(start(FORS_TREES, singles, sizeof *singles, 0, results, 0));
    climb(&header, FORS_TREES, indices, FORS_HEIGHT, signature + SLH_N, STRIDE);
    for (uint32_t i = 0; i < FORS_TREES; i++)
        lists->inputs[i] = results[i];
    return hash_list(at, FORS_ROOTS, FORS_TREES);
}
