#include "scheduler/batch.h"

#include "attributes.h"
#include "common/hash_overlap.h"

/* A division takes 35 cycles, so it is avoided if possible. */
static inline bool is_whole_blocks(uint32_t bytes, uint32_t block) {
    if (__builtin_expect(block & (block - 1), 0))
        return !bytes || bytes == block || !(bytes % block);
    return !(bytes & (block - 1));
}

/* Whether `keep` ends within the last of a message's results. */
static inline bool keeps_last_result(const struct hash_algorithm *algorithm,
                                     const struct dma_format *format) {
    uint32_t squeeze = format->squeeze, block = algorithm->block_bytes, kept = 4u * format->keep;
    if (!squeeze)
        return kept <= algorithm->digest_bytes;
    return algorithm->sponge && squeeze < 1u << 16 && kept && format->keep <= DMA_MAX_KEEP &&
           (kept - 1) / algorithm->digest_bytes * block == squeeze;
}

struct batch_format batch_set_format(const struct hash_engine *engine,
                                     const struct hash_algorithm *algorithm,
                                     const struct dma_format *format) {
    struct batch_format checked = {
        .format = format,
        .block_bytes = algorithm->block_bytes,
        .port_mask = engine->port_bytes - 1u,
        .result_bytes = format->keep ? 4u * format->keep : algorithm->digest_bytes,
        .ring_mask = (1u << format->ring % 32) - 1,
    };
    bool is_simple = !format->chain_stride && format->chain < BUFFER_BYTES &&
                     format->result_stride >= checked.result_bytes &&
                     format->result_stride < 1u << 16;
    checked.floor = is_simple ? format->chain + format->head : UINT32_MAX;
    if (!format->lanes || format->lane < engine->first_lane ||
        format->lane + format->lanes > engine->first_lane + engine->lanes)
        checked.error = BATCH_BAD_LANES;
    else if (format->ring > 31 || format->head > DMA_MAX_HEAD_BYTES ||
             !is_whole_blocks(format->head, checked.block_bytes) ||
             format->mode != algorithm->mode || !keeps_last_result(algorithm, format))
        checked.error = BATCH_BAD_SIZE;
    else if (format->result_stride % 4 || checked.ring_mask < checked.port_mask ||
             (format->head && (format->chain | format->chain_stride) & checked.port_mask))
        checked.error = BATCH_UNALIGNED;
    else
        dma_set_format(format);
    return checked;
}

/* An `end` that would overflow is UINT32_MAX. */
static inline struct hash_items items(uint32_t start, uint32_t stride, uint32_t size,
                                      uint32_t count) {
    uint32_t end;
    if (__builtin_mul_overflow(stride, count - 1, &end) ||
        __builtin_add_overflow(end, start, &end) || __builtin_add_overflow(end, size, &end))
        end = UINT32_MAX;
    return (struct hash_items){start, end, stride, size};
}

static inline enum batch_error check_input(struct hash_items input, struct hash_items results,
                                           uint32_t count) {
    return input.end > BUFFER_BYTES                 ? BATCH_OUTSIDE_BUFFER
           : hash_overwrites(results, input, count) ? BATCH_OVERLAP
                                                    : BATCH_OK;
}

static HOT enum batch_error check_spans(const struct dma_format *format, uint32_t result_bytes,
                                        uint32_t address, uint32_t stride, uint32_t bytes,
                                        uint32_t padding, uint32_t result, uint32_t count,
                                        uint32_t padding_bytes) {
    const struct hash_items results = items(result, format->result_stride, result_bytes, count);
    if (results.end > BUFFER_BYTES)
        return BATCH_OUTSIDE_BUFFER;
    if (results.stride < results.size && count > 1)
        return BATCH_OVERLAP;

    /* Messages that wrap round their ring count as all of it. */
    struct hash_items body = items(address, stride, bytes, count);
    uint32_t ring_bytes = 1u << format->ring, ring = address & -ring_bytes;
    if (body.end - ring > ring_bytes)
        body = items(ring, 0, ring_bytes, 1);
    enum batch_error error = check_input(body, results, count);
    if (!error && padding_bytes)
        error = check_input(items(padding, 0, padding_bytes, 1), results, count);
    if (!error && format->head)
        error = check_input(items(format->chain, format->chain_stride, format->head, count),
                            results, count);
    return error;
}

static inline enum batch_error check(const struct batch_format *checked,
                                     const struct dma_batch *batch) {
    uint32_t count = batch->messages, bytes = batch->bits / 8, result = batch->result;
    if (count > DMA_MAX_MESSAGES || batch->size - 1 >= DMA_MAX_BYTES - 1 || batch->bits % 8 ||
        bytes > batch->size || !is_whole_blocks(batch->size, checked->block_bytes))
        return BATCH_BAD_SIZE;
    if (((batch->address | batch->stride | batch->tail) & checked->port_mask) | result % 4)
        return BATCH_UNALIGNED;

    /* A frame of records has many small batches, so their layout is recognised first: the ring and
     * the head, then the results, and then the padding. */
    uint32_t padding = batch->tail + bytes, padding_bytes = batch->size - bytes;
    bool in_order = (batch->address | checked->ring_mask) < result && checked->floor <= result &&
                    result <= padding &&
                    count * checked->format->result_stride <= padding - result &&
                    padding <= BUFFER_BYTES && padding_bytes <= BUFFER_BYTES - padding;
    return __builtin_expect(in_order, 1)
               ? BATCH_OK
               : check_spans(checked->format, checked->result_bytes, batch->address, batch->stride,
                             bytes, padding, result, count, padding_bytes);
}

enum batch_error batch_submit(const struct batch_format *checked, const struct dma_batch *batch,
                              struct job job) {
    enum batch_error error = checked->error;
    if (error || (batch->messages && (error = check(checked, batch))))
        return error;
    dma_push_batch(batch);
    if (batch->report)
        lane_note_group(&lanes[checked->format->lane], job);
    return BATCH_OK;
}
