#include "dma.h"

#include "config.h"
#include "registers.h"

void dma_await_registers(void) {
    while (REGISTER(DMA_PUSHING)) {
    }
}

static void set_side_band(uint64_t count, uint32_t tweak) {
    if (DMA_HAS_COUNT) {
        REGISTER_HIGH(DMA_COUNT) = (uint32_t)(count >> 32);
        REGISTER_LOW(DMA_COUNT) = (uint32_t)count;
    }
    if (DMA_HAS_TWEAK)
        REGISTER(DMA_TWEAK) = tweak;
}

inline __attribute__((always_inline)) void
dma_push_at_once(uint32_t lane, const struct dma_descriptor *descriptor) {
    REGISTER(DMA_ADDRESS) = descriptor->address;
    REGISTER(DMA_SIZE) = descriptor->size;
    REGISTER(DMA_BITS) = descriptor->bits;
    set_side_band(descriptor->count, descriptor->tweak);
    if (descriptor->head) {
        REGISTER(DMA_CHAIN) = descriptor->chain;
        REGISTER(DMA_HEAD) = descriptor->head;
    }
    if (descriptor->last)
        REGISTER(DMA_RESULT) = descriptor->result;
#if DMA_HAS_BATCHES
    if (descriptor->apart)
        REGISTER(DMA_TAIL) = descriptor->tail;
#endif
    REGISTER(DMA_PUSH) =
        FIELD(DMA_PUSH_APART, descriptor->apart) | FIELD(DMA_PUSH_SILENT, descriptor->silent) |
        FIELD(DMA_PUSH_CHECKED, descriptor->checked) | FIELD(DMA_PUSH_LANE, lane) |
        FIELD(DMA_PUSH_MODE, descriptor->mode) | FIELD(DMA_PUSH_RING, descriptor->ring) |
        FIELD(DMA_PUSH_FIRST, descriptor->first) | FIELD(DMA_PUSH_LAST, descriptor->last) |
        FIELD(DMA_PUSH_LOAD, descriptor->load) | FIELD(DMA_PUSH_SAVE, descriptor->save) |
        FIELD(DMA_PUSH_HAS_HEAD, descriptor->head != 0);
}

inline __attribute__((always_inline)) void dma_push(uint32_t lane,
                                                    const struct dma_descriptor *descriptor) {
    dma_await_registers();
    dma_push_at_once(lane, descriptor);
}

#if DMA_HAS_BATCHES
uint32_t dma_batch_room(void) {
    return REGISTER(DMA_BATCH_ROOM);
}

uint32_t dma_format_word(const struct dma_format *format) {
    return FIELD(DMA_FORMAT_LANE, format->lane) | FIELD(DMA_FORMAT_MODE, format->mode) |
           FIELD(DMA_FORMAT_RING, format->ring) | FIELD(DMA_FORMAT_FIRST, format->first) |
           FIELD(DMA_FORMAT_LOAD, format->load) |
           FIELD(DMA_FORMAT_LAST_LANE, format->lane + format->lanes - 1) |
           FIELD(DMA_FORMAT_ADVANCE, format->advance) | FIELD(DMA_FORMAT_CHECKED, format->checked) |
           FIELD(DMA_FORMAT_SHARED, format->shared);
}

void dma_set_format_with(const struct dma_format *format, uint32_t word) {
    set_side_band(format->count, format->tweak);
    REGISTER(DMA_HEAD) = format->head;
    REGISTER(DMA_CHAIN) = format->chain;
    REGISTER(DMA_CHAIN_STRIDE) = format->chain_stride;
    REGISTER(DMA_RESULT_STRIDE) = format->result_stride;
    REGISTER(DMA_KEEP) = format->keep;
    REGISTER(DMA_SQUEEZE) = format->squeeze;
    REGISTER(DMA_FORMAT) = word;
}

void dma_set_format(const struct dma_format *format) {
    dma_await_registers();
    dma_set_format_with(format, dma_format_word(format));
}

inline __attribute__((always_inline)) void dma_push_batch(const struct dma_batch *batch) {
    REGISTER(DMA_ADDRESS) = batch->address;
    REGISTER(DMA_STRIDE) = batch->stride;
    REGISTER(DMA_TAIL) = batch->tail;
    REGISTER(DMA_SIZE) = batch->size;
    REGISTER(DMA_BITS) = batch->bits;
    REGISTER(DMA_RESULT) = batch->result;
    REGISTER(DMA_BATCH) = FIELD(DMA_BATCH_MESSAGES, batch->messages) |
                          FIELD(DMA_BATCH_WAIT, batch->wait) |
                          FIELD(DMA_BATCH_REPORT, batch->report);
}
#else
uint32_t dma_batch_room(void) {
    return 0;
}

void dma_set_format(const struct dma_format *format) {
    (void)format;
}

void dma_push_batch(const struct dma_batch *batch) {
    (void)batch;
}
#endif

void dma_set_checking(bool checking) {
    dma_await_registers();
    REGISTER(DMA_CHECKING) = checking;
}

bool dma_next_event(struct dma_event *event) {
    uint32_t word = REGISTER(DMA_EVENT);
    uint32_t state = word & (FIELD(DMA_EVENT_VALID, 1) | FIELD(DMA_EVENT_FAULT, 1));
    if (state != FIELD(DMA_EVENT_VALID, 1))
        return false;
    event->lane = FIELD_OF(DMA_EVENT_LANE, word);
    event->kind = FIELD_OF(DMA_EVENT_BATCH, word)    ? DMA_BATCH
                  : FIELD_OF(DMA_EVENT_RESULT, word) ? DMA_RESULT
                                                     : DMA_READ;
    event->length = FIELD_OF(DMA_EVENT_LENGTH, word);
    event->checksum = REGISTER(DMA_CHECKSUM);
    return true;
}

bool dma_has_fault(void) {
    return FIELD_OF(DMA_EVENT_FAULT, REGISTER(DMA_EVENT));
}

void dma_reset(void) {
    REGISTER(DMA_CLEAR) = 1;
    while (!FIELD_OF(DMA_CLEARED_ALL, REGISTER(DMA_CLEARED))) {
    }
    REGISTER(DMA_CLEAR) = 0;
    while (FIELD_OF(DMA_CLEARED_ANY, REGISTER(DMA_CLEARED))) {
    }
}

uint32_t dma_blocks(uint32_t port) {
    REGISTER(DMA_SELECT) = port;
    return REGISTER(DMA_BLOCKS);
}
