/* A context's jobs, as descriptors that go straight to the DMA. */

#include "program/descriptors.h"

/* How far jobs have used `staging`, and the results at DISCARD, since the last `hash_wipe_jobs`. */
static struct { uint32_t areas[2], chain, result; } used;

static inline void note_use(uint32_t *mark, size_t bytes) {
    if (*mark < bytes)
        *mark = bytes;
}

/* Copies the piece into an area, unless the DMA can read it where it is, and queues it. */
static inline void send_piece(struct hash_context *context, uint32_t side, size_t held,
                              const uint8_t *data, size_t size, uint32_t flags) {
    uint8_t *area = staging.areas[side];
    bool in_place = HASH_UNLIKELY(is_in_buffer(data)) && !held &&
                    (DMA_HAS_BATCHES || !(flags & HASH_PAD)) &&
                    dma_reaches(data, size, context->engine->port_bytes);
    size_t zeros_from = in_place ? 0 : (held + size) / 32 * 32;
    if (flags & HASH_PAD && HASH_UNLIKELY(used.areas[side] > zeros_from))
        hash_wipe_rows(area + zeros_from,
                       hash_least(used.areas[side] - zeros_from,
                                  32 + SLACK + (in_place ? HASH_MAX_BLOCK_BYTES : 0)));
    if (!in_place)
        staging_fill(area, context, held, data, size);
    note_use(&used.areas[side],
             push_piece(context, area, in_place ? data : NULL, held + size, flags));
    hash_wipe(context->pending, held);
}

static inline void push_zeros(const struct hash_context *context, const uint8_t *result,
                              uint32_t flags) {
    const struct dma_descriptor zeros = {.address = ZEROS,
                                         .ring = ZEROS_LOG2,
                                         .size = context->algorithm->block_bytes,
                                         .silent = DMA_HAS_BATCHES,
                                         .result = dma_address(result)};
    push(context, zeros, flags);
}

/* A word of the buffer takes four cycles to load, so it is loaded only once. */
static inline void copy_twice(hash_word *to, hash_word *also, const hash_word *from, size_t words) {
    for (const hash_word *end = from + words; from != end; from += 4, to += 4, also += 4) {
        uint32_t a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = also[0] = a, to[1] = also[1] = b, to[2] = also[2] = c, to[3] = also[3] = d;
    }
}

/* Sends a job's last piece, and takes its results. A descriptor gives an event when it has been
 * read, and one for a result. With `side` 1, the piece before has yet to give its event. */
static WARM enum hash_status send_last(struct hash_context *context, size_t held,
                                       const uint8_t *data, size_t size, uint32_t flags,
                                       uint8_t *output, size_t bytes, uint32_t side) {
    const struct hash_engine *engine = context->engine;
    size_t step = context->algorithm->digest_bytes;
    uint8_t *result = (uint8_t *)buffer_bytes(DISCARD), *other = staging.areas[0];
    uint32_t first = bytes > step ? flags & ~HASH_SAVE : flags,
             due = side + 1 + !!(flags & HASH_LAST);
    if (HASH_UNLIKELY(flags & HASH_ZEROS))
        push_zeros(context, result, first), due -= DMA_HAS_BATCHES;
    else
        send_piece(context, side, held, data, size, first);
    __asm__ volatile("" ::: "memory"); /* What follows is done while the engine works. */
    size_t last_bytes = flags & HASH_SAVE ? engine->state_bytes : step;
    note_use(&used.result, last_bytes);
    if (bytes > step)
        note_use(&used.areas[0], last_bytes);

    /* The engine squeezes out each result while the CPU copies the one before. */
    for (;; output += step, bytes -= step, due = 2 - DMA_HAS_BATCHES) {
        do {
            if (HASH_UNLIKELY(!take_event(engine)))
                return HASH_ENGINE_FAILED;
        } while (--due);
        if (bytes <= step)
            break;
        push_zeros(context, other, HASH_LAST | (bytes > 2 * step ? 0 : flags & HASH_SAVE));
        hash_copy_bytes(output, result, step);
        uint8_t *copied = result;
        result = other, other = copied;
    }
    if (flags & HASH_LAST && flags & (HASH_SAVE | HASH_STAY)) {
        size_t both = (uintptr_t)output % 4 ? 0 : bytes / 16 * 16;
        copy_twice(context->chain, (hash_word *)output, (hash_word *)result, both / 4);
        hash_copy_bytes(context->chain + both / 4, result + both, last_bytes - both);
        result = (uint8_t *)context->chain + both, output += both, bytes -= both;
    }
    if (bytes)
        hash_copy_bytes(output, result, bytes);
    return check_parity();
}

/* A job that loads, or may be several pieces. While the DMA reads one area, the CPU fills the
 * other. */
static COLD enum hash_status send_pieces(struct hash_context *context, size_t held,
                                         const uint8_t *data, size_t size, uint32_t flags,
                                         uint8_t *output, size_t bytes) {
    uint64_t sent = context->sent;
    uint32_t count = 0;
    bool works = true;
    if (flags & HASH_LOAD) {
        hash_copy_bytes(staging.chain, context->chain, context->chain_bytes);
        note_use(&used.chain, context->chain_bytes);
    }
    for (size_t piece; works && (piece = staging_next_piece(context, held, data, size,
                                                            DMA_HAS_BATCHES)) < held + size;) {
        send_piece(context, count % 2, held, data, piece - held, flags & (HASH_FIRST | HASH_LOAD));
        flags &= ~(HASH_FIRST | HASH_LOAD);
        context->sent += piece, data += piece - held, size -= piece - held, held = 0;
        works = !count++ || take_event(context->engine);
        dma_await_registers();
    }
    if (works && count && count % 2 == 0) /* Only the second area has a piece before it. */
        works = take_event(context->engine);
    enum hash_status status =
        works ? send_last(context, held, data, size, flags, output, bytes, count % 2)
              : HASH_ENGINE_FAILED;
    hash_wipe_rows(staging.areas[1], used.areas[1]); /* `hash_send_whole` needs its zeros. */
    used.areas[1] = 0;
    context->sent = sent;
    return status;
}

enum hash_status hash_send(struct hash_context *context, size_t held, const uint8_t *data,
                           size_t size, uint32_t flags, uint8_t *output, size_t bytes) {
    if (HASH_LIKELY(!(flags & HASH_LOAD) && size <= LEAST_IN_PLACE && held + size <= STAGING_BYTES))
        return send_last(context, held, data, size, flags, output, bytes, 0);
    return send_pieces(context, held, data, size, flags, output, bytes);
}

void hash_wipe_jobs(void) {
    hash_wipe_rows(staging.areas[0], used.areas[0]);
    hash_wipe_rows((uint8_t *)buffer_bytes(DISCARD), used.result);
    hash_wipe_rows(staging.chain, used.chain);
    used.areas[0] = used.chain = used.result = 0;
}

void hash_overwrite(const struct hash_engine *engine, const struct hash_algorithm *algorithm,
                    uint32_t lane) {
    const struct dma_descriptor zeros = wiping_descriptor(engine, algorithm);
    dma_push(lane, &zeros);
    for (uint32_t event = 0; event < 2 * WIPING_MESSAGES; event++) {
        if (event % 2 == 0 && event / 2 + 1 < WIPING_MESSAGES)
            dma_push(lane, &zeros);
        if (!take_event(engine))
            return;
    }
    buffer_word(ZEROS); /* The buffer's parity check keeps the last word that the CPU read. */
}
