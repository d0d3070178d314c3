/* Runs the cases of cases.h through every call of <hashsoc.h>, on hashsoc or in a LiteX SoC.
 * api_cases.py writes that header, and checks the lines: case, way, status and digest. */

#include <hashsoc.h>

struct test_case {
    const char *algorithm;
    struct hash_options options;
    bool has_options;
    size_t size, count, kept;
};

static HASH_MEMORY uint8_t near[4608], near_digests[512];
static uint8_t far[4608 + 4] __attribute__((aligned(4))), digests[512];
static struct hash_context context, copy;

/* Where a string of the options lies; so it is the pattern too. */
#define STRING (far + 1)
#include "cases.h"

void put_character(char character);

static void put_hex(uint8_t byte) {
    put_character("0123456789abcdef"[byte >> 4]), put_character("0123456789abcdef"[byte & 15]);
}

/* Prints `count` digests, and spoils them for the next way. */
static void report(unsigned number, char way, enum hash_status status, uint8_t *digest, size_t size,
                   size_t count, size_t stride) {
    put_hex(number), put_character(' '), put_character(way), put_character(' '), put_hex(status);
    put_character(' '), put_character(':');
    for (size_t i = 0; i < count && !status; i++)
        for (size_t at = 0; at < size; at++)
            put_hex(digest[i * stride + at]), digest[i * stride + at] = 0xee;
    put_character('\n');
}

static void update_in_pieces(struct hash_context *message, const uint8_t *data, size_t size) {
    for (size_t piece = 1; size; data += piece, size -= piece, piece = piece * 5 + 2)
        hash_update(message, data, piece = piece < size ? piece : size);
}

static void try_message(unsigned number, const struct test_case *c,
                        const struct hash_options *options, size_t bytes) {
    const char *name = c->algorithm;
    for (unsigned i = 0; i < 3 && !options; i++) /* The later calls repeat the first. */
        report(number, 'c', hash_compute(name, i % 2 ? near : far + 1, c->size, digests + i),
               digests + i, bytes, 1, 0);
    report(number, 'w', hash_compute_with(name, options, near, c->size, digests + 3), digests + 3,
           bytes, 1, 0);

    enum hash_status status = hash_init(&context, hash_find(name), name, options);
    size_t half = c->size / 2;
    update_in_pieces(&context, far + 1, half);
    enum hash_status copied = hash_copy(&copy, &context);
    hash_update(&context, near + half, c->size - half);
    report(number, 'p', status ? status : hash_final(&context, digests), digests, bytes, 1, 0);
    update_in_pieces(&copy, far + 1 + half, c->size - half);
    report(number, 'k',
           status   ? status
           : copied ? copied
                    : hash_final(&copy, digests),
           digests, bytes, 1, 0);

    /* The message again, squeezed in pieces; and as a batch of its second half, behind a prefix. */
    enum hash_status opened = status = hash_init(&context, hash_find(name), name, options);
    hash_update(&context, near, c->size);
    for (size_t at = 0, piece = 0; at < bytes && !status; at += piece)
        status =
            hash_squeeze(&context, digests + at, piece = at + 3 < bytes - at ? at + 3 : bytes - at);
    report(number, 's', status, digests, bytes, 1, 0);
    status = hash_init(&context, hash_find(name), name, options);
    hash_update(&context, near, half);
    const struct hash_batch batch = {.algorithm = name,
                                     .count = 1,
                                     .messages = near + half,
                                     .size = c->size - half,
                                     .digests = near_digests,
                                     .prefix = &context};
    report(number, 'x', opened ? opened : hash_batch(&batch), near_digests, bytes, 1, 0);
    hash_abort(&context);
}

/* Message i starts at byte `stride` * i of the pattern. */
static void try_batch(unsigned number, const struct test_case *c,
                      const struct hash_options *options, size_t bytes) {
    size_t kept = c->kept ? c->kept : bytes;
    struct hash_batch batch = {c->algorithm, options, c->count, near, c->size, BATCH_STRIDE,
                               near_digests, c->kept, 0,        0,    NULL};
    report(number, 'b', hash_batch(&batch), near_digests, kept, c->count, kept);
    batch.messages = far + 1, batch.digests = digests + 1, batch.digest_stride = kept + 3;
    enum hash_status status = hash_batch_start(&batch);
    while (!status && hash_batch_poll(&batch) == HASH_BUSY) {
    }
    report(number, 'b', status ? status : hash_batch_poll(&batch), digests + 1, kept, c->count,
           kept + 3);
}

void try_cases(void) {
    for (size_t i = 0; i < sizeof near; i++)
        near[i] = far[1 + i] = (uint8_t)(i + i / 256);
    for (unsigned i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct test_case *c = &cases[i];
        size_t bytes =
            c->options.digest_bytes ? c->options.digest_bytes : hash_digest_bytes(c->algorithm);
        (c->count ? try_batch : try_message)(i, c, c->has_options ? &c->options : NULL, bytes);
    }
}
