/* The descriptor DMA. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whole blocks for one lane. `address` and `chain` are multiples of the engine's port. */
struct dma_descriptor {
    uint64_t count;   /* Message bits before these. */
    uint32_t address; /* Reading wraps within the aligned 2^ring bytes that hold it. */
    uint32_t size;    /* Bytes, padding included; less than DMA_MAX_BYTES. */
    uint32_t bits;    /* How many of their bits are message. */
    uint32_t tweak;
    uint32_t chain;  /* With `load`: a block to send first, as chaining value or salt. */
    uint32_t result; /* With `last`: where the result goes. */
    uint8_t ring;
    uint8_t mode;
    bool first, last, load;
};

/* A descriptor has been read or, with `result`, its result has been stored. A lane's events of
 * one kind keep their order. */
struct dma_event {
    uint32_t lane;
    bool result;
    uint32_t length, checksum; /* Of the whole message bytes read. */
};

struct dma_counters {
    uint32_t blocks, stalls, waits;
};

/* Queues a descriptor. The caller keeps at most DMA_QUEUE_DEPTH on a lane that still have an event
 * to give. Blocks for a few cycles at most. */
void dma_push(uint32_t lane, const struct dma_descriptor *descriptor);

/* Takes the oldest event, if there is one. Does not block. */
bool dma_next_event(struct dma_event *event);

/* Drops all descriptors and events, and resets every engine. Blocks for a few of their cycles. */
void dma_reset(void);

struct dma_counters dma_counters(uint32_t engine);
