#include "hash_batches.h"

#include "hash_overlap.h"

/* Returns false if the last item would lie past the end of the address space. */
static inline bool span_of(const void *first, size_t count, size_t stride, size_t size,
                           struct hash_span *span) {
    uintptr_t last;
    span->start = (uintptr_t)first;
    return HASH_LIKELY(!__builtin_mul_overflow(count - 1, stride, &last) &&
                       !__builtin_add_overflow(last, span->start, &last) &&
                       !__builtin_add_overflow(last, size, &span->end));
}

/* Whether the digests would overwrite each other, or another message. */
static inline bool collide(const struct hash_layout *layout, size_t size, size_t count) {
    const struct hash_items digests = {layout->digests.start, layout->digests.end,
                                       layout->digest_stride, layout->digest_bytes};
    const struct hash_items messages = {layout->messages.start, layout->messages.end,
                                        layout->stride, size};
    return digests.stride < digests.size || hash_overwrites(digests, messages, count);
}

bool hash_place(const struct hash_batch *batch, struct hash_layout *layout) {
    size_t count = batch->count;
    layout->stride = batch->stride ? batch->stride : batch->size;
    layout->digest_stride = batch->digest_stride ? batch->digest_stride : layout->digest_bytes;
    return span_of(batch->messages, count, layout->stride, batch->size, &layout->messages) &&
           span_of(batch->digests, count, layout->digest_stride, layout->digest_bytes,
                   &layout->digests) &&
           (count == 1 || !collide(layout, batch->size, count));
}

/* The prefix says which engine is used, and how long the output is unless that is extendable. */
static inline enum hash_status check_prefix(const struct hash_batch *batch,
                                            struct hash_layout *layout) {
    const struct hash_context *prefix = batch->prefix;
    if (prefix->phase != HASH_ABSORBING)
        return HASH_NOT_OPEN;
    if (batch->options ||
        (prefix->algorithm != layout->choice.algorithm &&
         prefix->algorithm != hash_algorithm_in(prefix->engine, batch->algorithm)))
        return HASH_BAD_OPTION;
    layout->choice = prefix->choice;
    if (!prefix->algorithm->extendable || !batch->digest_bytes)
        layout->output_bytes = prefix->output_bytes;
    return hash_can_copy(prefix) ? prefix->failure : HASH_UNSUPPORTED;
}

enum hash_status hash_lay_out(const struct hash_batch *batch, struct hash_layout *layout) {
    layout->choice = hash_choose(batch->algorithm);
    if (!layout->choice.algorithm)
        return HASH_UNKNOWN_ALGORITHM;
    size_t asked = batch->options ? batch->options->digest_bytes : 0;
    size_t usual = layout->choice.algorithm->usual_bytes;
    layout->output_bytes = asked                         ? asked
                           : batch->digest_bytes > usual ? batch->digest_bytes
                                                         : usual;
    enum hash_status status = batch->prefix ? check_prefix(batch, layout) : HASH_OK;
    if (status)
        return status;

    layout->digest_bytes = batch->digest_bytes ? batch->digest_bytes : layout->output_bytes;
    if (layout->digest_bytes > layout->output_bytes)
        return HASH_BAD_OPTION;
    if (!batch->count)
        return HASH_OK;
    if (!batch->digests || !hash_data_exists(batch->messages, batch->size))
        return HASH_BAD_OPTION;
    return hash_place(batch, layout) ? HASH_OK : HASH_BAD_BATCH;
}

enum hash_status hash_open_batch(const struct hash_batch *batch, const struct hash_layout *layout) {
    struct hash_context *start = hash_scratch;
    if (batch->prefix) {
        hash_await();
        hash_duplicate(start, batch->prefix);
        start->secret = false; /* The engine is wiped when the prefix ends. */
    } else {
        enum hash_status status =
            hash_open(start, layout->choice, batch->options, layout->output_bytes);
        if (status)
            return status;
    }
    /* Whole blocks are compressed once, and not for each message. */
    if (start->held + !hash_marks_last_block(start->algorithm) > start->algorithm->block_bytes &&
        hash_can_copy(start))
        hash_flush(start, NULL, 0);
    enum hash_status status = start->failure;
    if (status)
        hash_close(start);
    return status;
}

enum hash_status hash_one_by_one(const struct hash_batch *batch, const struct hash_layout *layout) {
    struct hash_context *start = &hash_scratch[0], *each = &hash_scratch[1];
    enum hash_status status = HASH_OK;
    hash_await();
    for (size_t i = 0; i < batch->count && !status; i++) {
        if (start->is_tree && i) { /* A tree cannot be copied, so each is opened anew. */
            if ((status = hash_open_batch(batch, layout)))
                return status;
        } else if (!start->is_tree) {
            hash_duplicate(each, start);
            each->secret = false;
        }
        status = hash_finish(start->is_tree ? start : each,
                             (const uint8_t *)batch->messages + i * layout->stride, batch->size,
                             (uint8_t *)batch->digests + i * layout->digest_stride,
                             layout->digest_bytes);
        start->lane = each->lane;
    }
    hash_abort(start);
    return status;
}

enum hash_status hash_batch(const struct hash_batch *batch) {
    if (!batch)
        return HASH_BAD_OPTION;
    struct hash_batch started = *batch;
    enum hash_status status = hash_batch_start(&started);
    return status ? status : hash_batch_wait(&started);
}
