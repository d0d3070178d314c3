#include "dma.h"

#include "config.h"
#include "registers.h"

inline __attribute__((always_inline)) void dma_push(uint32_t lane,
                                                    const struct dma_descriptor *descriptor) {
    while (REGISTER(DMA_PUSHING)) {
    }
    REGISTER(DMA_ADDRESS) = descriptor->address;
    REGISTER(DMA_SIZE) = descriptor->size;
    REGISTER(DMA_BITS) = descriptor->bits;
    if (DMA_HAS_COUNT) {
        REGISTER_HIGH(DMA_COUNT) = (uint32_t)(descriptor->count >> 32);
        REGISTER_LOW(DMA_COUNT) = (uint32_t)descriptor->count;
    }
    if (DMA_HAS_TWEAK)
        REGISTER(DMA_TWEAK) = descriptor->tweak;
    if (descriptor->load)
        REGISTER(DMA_CHAIN) = descriptor->chain;
    if (descriptor->last)
        REGISTER(DMA_RESULT) = descriptor->result;
    REGISTER(DMA_PUSH) =
        FIELD(DMA_PUSH_LANE, lane) | FIELD(DMA_PUSH_MODE, descriptor->mode) |
        FIELD(DMA_PUSH_RING, descriptor->ring) | FIELD(DMA_PUSH_FIRST, descriptor->first) |
        FIELD(DMA_PUSH_LAST, descriptor->last) | FIELD(DMA_PUSH_LOAD, descriptor->load);
}

bool dma_next_event(struct dma_event *event) {
    uint32_t word = REGISTER(DMA_EVENT);
    if (!FIELD_OF(DMA_EVENT_VALID, word))
        return false;
    event->lane = FIELD_OF(DMA_EVENT_LANE, word);
    event->result = FIELD_OF(DMA_EVENT_RESULT, word);
    event->length = FIELD_OF(DMA_EVENT_LENGTH, word);
    event->checksum = REGISTER(DMA_CHECKSUM);
    return true;
}

void dma_reset(void) {
    REGISTER(DMA_CLEAR) = 1;
    while (!FIELD_OF(DMA_CLEARED_ALL, REGISTER(DMA_CLEARED))) {
    }
    REGISTER(DMA_CLEAR) = 0;
    while (FIELD_OF(DMA_CLEARED_ANY, REGISTER(DMA_CLEARED))) {
    }
}

struct dma_counters dma_counters(uint32_t engine) {
    REGISTER(DMA_SELECT) = engine;
    return (struct dma_counters){REGISTER(DMA_BLOCKS), REGISTER(DMA_STALLS), REGISTER(DMA_WAITS)};
}
