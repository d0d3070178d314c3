/* A short message as one descriptor, by way of the second staging area.
 *
 * The CPU's share of such a message is larger than the engine's. So each step ends by calling the
 * next, and none has to save registers; and the wiping is done while the engine works. */

#include "program/descriptors.h"

#define AREA staging.areas[1]
#define RESULT ((uint8_t *)buffer_bytes(DISCARD))

/* A digest is whole words. */
static inline enum hash_status take_digest(const struct hash_algorithm *algorithm,
                                           uint8_t *digest) {
    size_t bytes = algorithm->usual_bytes & -4, result_bytes = algorithm->digest_bytes;
    if (HASH_LIKELY((uintptr_t)digest % 4 == 0))
        hash_copy_bytes(__builtin_assume_aligned(digest, 4), RESULT, bytes);
    else
        for (const hash_word *from = (hash_word *)RESULT, *end = from + bytes / 4; from != end;
             digest += 4) {
            uint32_t word = *from++;
            digest[0] = (uint8_t)word, digest[1] = (uint8_t)(word >> 8);
            digest[2] = (uint8_t)(word >> 16), digest[3] = (uint8_t)(word >> 24);
        }
    hash_wipe_rows(RESULT, result_bytes);
    return check_parity();
}

/* On a slow or faulty engine. */
static RARE enum hash_status finish_slowly(const struct hash_choice *choice, uint8_t *digest,
                                           uint32_t events_due) {
    for (; events_due; events_due--)
        if (!events_await_slowly(choice->engine))
            return HASH_ENGINE_FAILED;
    hash_wipe_rows(AREA, sizeof AREA);
    return take_digest(choice->algorithm, digest);
}

/* The first event says that the message has been read, whichever of the two it is. */
static HOT enum hash_status finish(const struct hash_choice *choice, uint8_t *digest,
                                   size_t written) {
    if (HASH_UNLIKELY(!event_comes()))
        return finish_slowly(choice, digest, 2);
    hash_wipe_rows(AREA, written);
    if (HASH_UNLIKELY(!event_comes()))
        return finish_slowly(choice, digest, 1);
    return take_digest(choice->algorithm, digest);
}

/* The compiler keeps the context's few fields in registers, and leaves out what they rule out. */
static inline size_t push_whole(const struct hash_choice *choice, const uint8_t *in_place,
                                size_t size, uint32_t lane) {
    struct hash_context context;
    context.engine = choice->engine, context.algorithm = choice->algorithm;
    context.padding = &choice->algorithm->padding;
    context.lane = lane, context.sent = context.tweak = 0;
    size_t written = push_piece(&context, AREA, in_place, size % STAGING_BYTES,
                                HASH_FIRST | HASH_PAD | HASH_LAST);
    __asm__ volatile("" ::: "memory"); /* Nothing of what follows may delay the engine's start. */
    return written;
}

/* For data that is not aligned, or lies in HASH_MEMORY. */
static WARM enum hash_status send_any(const struct hash_choice *choice, const uint8_t *data,
                                      size_t size, uint8_t *digest, uint32_t lane) {
    bool in_place = DMA_HAS_BATCHES && dma_reaches(data, size, choice->engine->port_bytes);
    if (!in_place)
        hash_copy_bytes(AREA, data, size);
    return finish(choice, digest, push_whole(choice, in_place ? data : NULL, size, lane));
}

HOT enum hash_status hash_send_whole(const struct hash_choice *choice, const uint8_t *data,
                                     size_t size, uint8_t *digest, uint32_t lane, bool is_held) {
    if (HASH_UNLIKELY((uintptr_t)data % 4 || (is_in_buffer(data) && !is_held)))
        return send_any(choice, data, size, digest, lane);
    hash_copy_bytes(__builtin_assume_aligned(AREA, 4), __builtin_assume_aligned(data, 4),
                    size & -4);
    if (HASH_UNLIKELY(size % 4)) /* Zeros follow. */
        ((volatile hash_word *)AREA)[size / 4] =
            ((const hash_word *)data)[size / 4] & ((1u << size % 4 * 8) - 1);
    size_t written = push_whole(choice, NULL, size, lane);
    hash_wipe_rows((uint8_t *)data, is_held ? size : 0);
    return finish(choice, digest, written);
}
