/* Makes the calls of steps.h, on hashsoc or in a LiteX SoC. random_calls.py writes that header, and
 * checks what this prints. It never waits for a batch: later calls read and overwrite its bytes. */

#include <hashsoc.h>

enum kind { INIT, UPDATE, FINAL, SQUEEZE, ABORT, COPY, ASSIGN, COMPUTE, BATCH, SCRUB };

struct step {
    const char *algorithm;
    uint8_t kind, context, other, key_bytes, count;
    uint16_t from, to, size, stride, digest_bytes; /* Addresses are places in the two pools. */
};

#include "steps.h"

void put_character(char character);

static HASH_MEMORY uint8_t near_pool[POOL_BYTES];
static uint8_t far_pool[POOL_BYTES] __attribute__((aligned(4)));
static struct hash_context contexts[CONTEXTS];

static uint8_t *at(unsigned place) {
    return place < POOL_BYTES ? near_pool + place : far_pool + place - POOL_BYTES;
}

static enum hash_status take(const struct step *s) {
    struct hash_context *context = &contexts[s->context], *other = &contexts[s->other % CONTEXTS];
    const struct hash_options keyed = {.key = at(s->to), .key_bytes = s->key_bytes};
    const struct hash_options *options = s->key_bytes ? &keyed : NULL;
    struct hash_batch batch = {.algorithm = s->algorithm,
                               .options = options,
                               .count = s->count,
                               .messages = at(s->from),
                               .size = s->size,
                               .stride = s->stride,
                               .digests = at(s->to),
                               .digest_bytes = s->digest_bytes,
                               .prefix = s->other < CONTEXTS ? other : NULL};
    switch (s->kind) {
    case INIT:
        return hash_init(context, hash_find(s->algorithm), s->algorithm, options);
    case UPDATE:
        return hash_update(context, at(s->from), s->size), HASH_OK;
    case FINAL:
        return hash_final(context, at(s->to));
    case SQUEEZE:
        return hash_squeeze(context, at(s->to), s->size);
    case ABORT:
        return hash_abort(context), HASH_OK;
    case COPY:
        return hash_copy(context, other);
    case ASSIGN:
        return *context = *other, HASH_OK;
    case COMPUTE:
        return hash_compute_with(s->algorithm, options, at(s->from), s->size, at(s->to)) |
               (options ? HASH_OK : hash_compute(s->algorithm, at(s->to), 20, at(s->to)));
    case BATCH:
        return hash_batch_start(&batch);
    default:
        return hash_scrub(), HASH_OK;
    }
}

static void put_hex(uint32_t word) {
    for (int shift = 28; shift >= 0; shift -= 4)
        put_character("0123456789abcdef"[word >> shift & 15]);
}

/* After each call that gives output, and at the end, prints the status and an FNV-1a of it. */
static void report(enum hash_status status, const uint8_t *bytes, size_t size) {
    uint32_t sum = 0x811c9dc5;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ bytes[i]) * 0x01000193;
    put_character('='), put_character('0' + status), put_hex(sum), put_character('\n');
}

void take_steps(void) {
    for (unsigned i = 0; i < 2 * POOL_BYTES; i++)
        *at(i) = (uint8_t)(i + i / 256);
    for (const struct step *s = steps; s < steps + sizeof steps / sizeof *steps; s++) {
        enum hash_status status = take(s);
        if (status || s->kind == FINAL || s->kind == SQUEEZE || s->kind == COMPUTE)
            report(status, at(s->to), s->kind == SQUEEZE ? s->size : s->digest_bytes);
    }
    hash_scrub();
    report(HASH_OK, near_pool, POOL_BYTES), report(HASH_OK, far_pool, POOL_BYTES);
}
