/* What both back ends need of a batch. It is not for programs. */
#pragma once

#include "hash_library.h"

/* Addresses from `start` up to `end`. */
struct hash_span {
    uintptr_t start, end;
};

/* A batch with its defaults filled in. */
struct hash_layout {
    struct hash_choice choice;
    struct hash_span messages, digests;
    size_t stride, digest_stride, digest_bytes;
    size_t output_bytes; /* Of the algorithm, of which `digest_bytes` are kept. */
};

/* Checks a batch, but for its options. */
enum hash_status hash_lay_out(const struct hash_batch *batch, struct hash_layout *layout);

/* The last part of that: given `digest_bytes` and some messages, sets the strides and the spans.
 * Returns false if the digests would overwrite each other, or another message. */
bool hash_place(const struct hash_batch *batch, struct hash_layout *layout);

/* Opens `hash_scratch[0]` with all that comes before each of its messages. */
enum hash_status hash_open_batch(const struct hash_batch *batch, const struct hash_layout *layout);

/* Does the batch from that context, a message at a time. */
enum hash_status hash_one_by_one(const struct hash_batch *batch, const struct hash_layout *layout);
