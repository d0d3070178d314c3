/* The DMA does a batch in chunks, most often in one. The CPU copies the messages and the digests
 * that the DMA cannot reach, while that works on the chunk before. A batch that it cannot do at all
 * goes one message at a time. */

#include "program/passes.h"
#include "program/staging.h"

/* A ticket is the count of batches that must have finished, with this bit so that it is not 0. */
#define TICKET 0x80000000u

static inline bool reaches(struct hash_span span, size_t stride, uint32_t alignment) {
    return HASH_LIKELY(is_in_buffer((const void *)span.start) &&
                       dma_address((const void *)span.end) <= RING_BYTES &&
                       !((span.start | stride) & (alignment - 1)));
}

static inline bool reaches_messages(const struct hash_layout *layout) {
    return HASH_LIKELY(!passes.lead_bytes) &&
           reaches(layout->messages, layout->stride, passes.port_bytes);
}

static inline bool reaches_digests(const struct hash_layout *layout) {
    return reaches(layout->digests, layout->digest_stride | layout->digest_bytes, 4);
}

static struct hash_span span_at(const void *start, size_t size) {
    return (struct hash_span){(uintptr_t)start, (uintptr_t)start + size};
}

static HOT void copy_items(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                           size_t size, size_t count) {
    for (; count; count--, to += to_stride, from += from_stride)
        hash_copy_bytes(to, from, size);
}

/* How many messages fit into one chunk. It sets the chunks' strides. */
static size_t lay_out_chunks(const struct hash_layout *layout, size_t size,
                             struct hash_layout *chunk) {
    size_t most = passes.most_messages;
    *chunk = *layout;
    if (!reaches_messages(layout)) {
        chunk->stride = hash_round_up(size ? size : 1, passes.engine->port_bytes);
        most = hash_least(most, STAGING_BYTES / chunk->stride);
    }
    if (!reaches_digests(layout)) {
        chunk->digest_stride = hash_round_up(layout->digest_bytes, 4);
        most = hash_least(most, AREA_BYTES / chunk->digest_stride);
    }
    return most;
}

static enum hash_status in_chunks(const struct hash_batch *batch, const struct hash_layout *layout,
                                  struct hash_layout *chunk, size_t most) {
    bool stages_messages = !reaches_messages(layout), stages_digests = !reaches_digests(layout);
    uint8_t *staged = (uint8_t *)buffer_bytes(area_address(passes.engine, STAGED_DIGESTS));
    size_t lead = passes.lead_bytes, earlier = 0;
    if (stages_messages)
        hash_await();
    for (uint32_t side = 0; side < 2 && lead; side++)
        copy_items(staging.areas[side], chunk->stride, hash_scratch->pending, 0, lead, most);

    enum hash_status status = HASH_OK;
    for (size_t done = 0, side = 0; !status && (done < batch->count || earlier); side ^= 1) {
        size_t count = hash_least(batch->count - done, most);
        const uint8_t *messages = (const uint8_t *)batch->messages + done * layout->stride;
        uint8_t *digests = (uint8_t *)batch->digests + done * layout->digest_stride;
        uint32_t before = events.started;
        if (stages_messages) {
            copy_items(staging.areas[side] + lead, chunk->stride, messages, layout->stride,
                       batch->size, count);
            messages = staging.areas[side];
        }
        chunk->messages = span_at(messages, count * chunk->stride + batch->size);
        chunk->digests = span_at(stages_digests ? staged + side * AREA_BYTES : digests,
                                 count * chunk->digest_stride + layout->digest_bytes);
        if (count)
            status = passes_queue(chunk, lead + batch->size, count);
        if (stages_messages || stages_digests)
            events_await_batches(before);
        if (stages_digests)
            copy_items(digests - earlier * layout->digest_stride, layout->digest_stride,
                       staged + (side ^ 1) * AREA_BYTES, chunk->digest_stride, layout->digest_bytes,
                       earlier);
        done += count, earlier = count;
    }
    for (uint32_t side = 0; side < 2; side++) {
        hash_wipe(staging.areas[side], stages_messages ? most * chunk->stride : 0);
        hash_wipe(staged + side * AREA_BYTES, stages_digests ? most * chunk->digest_stride : 0);
    }
    return status;
}

static enum hash_status prepare_and_start(const struct hash_batch *batch) {
    struct hash_layout whole, *layout = &whole;
    enum hash_status status = hash_lay_out(batch, layout);
    if (status || (status = hash_open_batch(batch, layout)))
        return status;
    struct hash_layout chunk;
    size_t most = 0, size = batch->size;
    /* A block that must be marked as the last cannot be one that was sent before. */
    if (DMA_HAS_BATCHES && batch->count && passes_prepare(batch, layout) &&
        size <= passes.most_bytes && (size += passes.lead_bytes) <= passes.most_bytes &&
        (size || !passes.first.count))
        most = hash_least(lay_out_chunks(layout, size, &chunk), batch->count);
    if (!most) {
        hash_forget_batch();
        status = hash_one_by_one(batch, layout);
        return events.unreported ? events.unreported = false, HASH_ENGINE_FAILED : status;
    }

    hash_scratch->secret = false; /* The passes wipe the lanes. */
    status = in_chunks(batch, layout, &chunk, most);
    hash_close(hash_scratch);
    if (!batch->prefix && (passes.has_copies || batch->options))
        hash_forget_batch();
    if (dma_has_fault())
        events_fail(NULL);
    return passes.resets != events.resets ? events.unreported = false, HASH_ENGINE_FAILED : status;
}

static RARE enum hash_status start_anew(struct hash_batch *batch) {
    uint32_t before = events.started;
    enum hash_status status = prepare_and_start(batch);
    /* A batch that the CPU has done gets a count too, which no earlier failure covers. */
    if (!status && events.started == before) {
        hash_await();
        events.finished = ++events.started;
    }
    batch->ticket = status ? 0 : events.started | TICKET;
    return status;
}

/* Most batches are like the one before, and are one chunk that lies where the DMA reaches it. */
HOT enum hash_status hash_batch_start(struct hash_batch *batch) {
    if (HASH_UNLIKELY(!batch))
        return HASH_BAD_OPTION;
    struct hash_layout layout;
    layout.digest_bytes = passes.digest_bytes;
    if (HASH_UNLIKELY(!DMA_HAS_BATCHES || !passes_serve(batch) ||
                      batch->count - 1 >= passes.most_messages ||
                      batch->size - 1 >= passes.most_bytes || !hash_place(batch, &layout) ||
                      !reaches_messages(&layout) || !reaches_digests(&layout)))
        return start_anew(batch);
    enum hash_status status = passes_queue(&layout, batch->size, batch->count);
    batch->ticket = status ? 0 : events.started | TICKET;
    return status;
}

static uint32_t count_of(uint32_t ticket) {
    return events.started - ((events.started - ticket) & ~TICKET);
}

/* How the batches up to `count` have ended. */
static enum hash_status outcome(uint32_t count) {
    if (!events.lost || (int32_t)(count - events.lost) > 0)
        return HASH_OK;
    events.unreported = false;
    return HASH_ENGINE_FAILED;
}

HOT enum hash_status hash_batch_poll(const struct hash_batch *batch) {
    if (!batch || !(batch->ticket & TICKET))
        return HASH_NOT_OPEN;
    uint32_t count = count_of(batch->ticket);
    while (events_take()) {
    }
    if (!events_have_reached(count) && events_check(events_oldest_engine()))
        return HASH_BUSY;
    return outcome(count);
}

HOT enum hash_status hash_batch_wait(const struct hash_batch *batch) {
    if (!batch || !(batch->ticket & TICKET))
        return HASH_NOT_OPEN;
    uint32_t count = count_of(batch->ticket);
    if (!events_have_reached(count))
        events_await_batches(count);
    return outcome(count);
}
