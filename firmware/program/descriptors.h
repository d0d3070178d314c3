/* Single descriptors and their events, for jobs.c and whole.c. */
#pragma once

#include "program/staging.h"
#include "scheduler/stages.h"

/* Fills in what all of a context's descriptors have in common, and queues this one. Any before it
 * has given an event, or else the caller has waited for the registers. */
static inline void push(const struct hash_context *context, struct dma_descriptor descriptor,
                        uint32_t flags) {
    descriptor.tweak = context->tweak;
    descriptor.mode = context->algorithm->mode;
    descriptor.first = flags & HASH_FIRST;
    descriptor.last = flags & HASH_LAST;
    descriptor.save = flags & HASH_SAVE;
    if (HASH_UNLIKELY(flags & HASH_LOAD)) {
        descriptor.load = true;
        descriptor.chain = dma_address(staging.chain);
        descriptor.head = staging_load_bytes(context);
    } else if (HAS_INITIAL_BLOCKS && flags & HASH_FIRST) {
        descriptor.chain = ZEROS;
        descriptor.head = context->engine->initial_bytes;
    }
    dma_push_at_once(context->lane, &descriptor);
}

/* Queues a piece that is `in_place`, or else at the start of the area. The rest of that holds
 * zeros, and takes any padding. Returns how far the area is used. */
static inline size_t push_piece(const struct hash_context *context, uint8_t *area,
                                const uint8_t *in_place, size_t bytes, uint32_t flags) {
    const struct hash_algorithm *algorithm = context->algorithm;
    size_t padded = bytes;
    size_t skipped = 0; /* Whole blocks that are not in the area. */
    if (HASH_UNLIKELY(in_place))
        skipped = bytes - hash_past_blocks(algorithm, bytes);
    if (HASH_LIKELY(flags & HASH_PAD)) {
        const struct hash_tail tail = {area, 0, UINT32_MAX, 8 * (bytes - skipped),
                                       8 * (context->sent + skipped)};
        padded = hash_padded_size(context->padding, algorithm->block_bytes, 8 * bytes);
        hash_pad_zeros(context->padding, algorithm->block_bytes, &tail, padded - skipped);
    }
    const struct dma_descriptor descriptor = {
        .count = 8 * context->sent,
        .address = dma_address(in_place ? in_place : area),
        .size = padded,
        .bits = 8 * bytes,
        .ring = NO_RING,
        .apart = in_place,
        .tail = dma_address(area) - skipped,
        .result = DISCARD,
    };
    push(context, descriptor, flags);
    return padded - skipped;
}

/* Takes the next event, if it comes within a few thousand cycles. */
static inline bool event_comes(void) {
    struct dma_event event;
    for (uint32_t polls = 256; !dma_next_event(&event);)
        if (HASH_UNLIKELY(!--polls))
            return false;
    return true;
}

/* Takes the next event. Returns false if the hardware has failed. */
static inline bool take_event(const struct hash_engine *engine) {
    return HASH_LIKELY(event_comes()) || events_await_slowly(engine);
}

/* What has been copied from the buffer is right only if its parity was. */
static inline enum hash_status check_parity(void) {
    return HASH_UNLIKELY(dma_has_fault()) ? events_fail(NULL) : HASH_OK;
}
