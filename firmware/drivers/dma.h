/* The DMA: single descriptors, and batches. docs/dma.md is the guide.
 *
 * Addresses count bytes in the message buffer. Those that are read are multiples of the engine's
 * `port_bytes`, and results go to multiples of 4. Nothing here checks its arguments. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whole blocks for one lane: a head, if it has one, and then a body. */
struct dma_descriptor {
    uint64_t count;   /* Message bits before the body. */
    uint32_t address; /* Of the body. Reading wraps within the aligned 2^ring bytes that hold it. */
    uint32_t size;    /* Its bytes, padding included; less than DMA_MAX_BYTES. */
    uint32_t bits;    /* How many of their bits are message. */
    uint32_t tweak;
    uint32_t chain, head; /* The head's address and bytes: whole blocks, or 0 for no head. */
    uint32_t result;      /* With `last`: where the result goes. */
    uint32_t tail;        /* With `apart`: as in a batch. */
    uint8_t ring;
    uint8_t mode;
    bool first, last;
    bool load;    /* The head is a chaining value, a saved state or a salt; else it is a prefix. */
    bool save;    /* With `last`: the result is the lane's state. */
    bool apart;   /* The padding does not follow the message. It needs DMA_HAS_BATCHES. */
    bool silent;  /* Gives no DMA_READ event. It needs DMA_HAS_BATCHES too. */
    bool checked; /* Its DMA_READ event has a length and a CRC; see `dma_set_checking`. */
};

/* What the messages of some batches have in common. The fields are a descriptor's, but for: */
struct dma_format {
    uint64_t count;
    uint32_t tweak, chain, head;
    uint32_t chain_stride, result_stride; /* From one message's head, and result, to the next's. */
    uint8_t lane, lanes;                  /* The messages go to these lanes in rotation. */
    /* Bytes of whole blocks of zeros that follow each message of a sponge, less than 64 KiB. Each
     * is marked `last`, so it gives a further result, which is written behind the one before. */
    uint32_t squeeze;
    /* Words to write of a message's results together, at most DMA_MAX_KEEP; 0 for all of its one
     * result. With `squeeze` they must end within the last result. */
    uint16_t keep;
    uint8_t ring, mode;
    bool first, load;
    bool advance; /* `count` grows by `bits` from one message to the next. */
    bool checked; /* The messages' CRCs are added to the event's checksum. */
    bool shared;  /* The lanes may also get single descriptors meanwhile, each marked `last`. */
};

/* Messages of one length. Byte i of the padded message is read at `address` + i if it is part of
 * the message, and else at `tail` + i. */
struct dma_batch {
    uint32_t address, stride, tail;
    uint32_t size, bits; /* As in a descriptor; `bits` is whole bytes. */
    uint32_t result;
    uint32_t messages; /* At most DMA_MAX_MESSAGES. */
    bool wait;         /* Start only when all earlier batches have finished. */
    bool report;       /* Give an event when this and all earlier batches have finished. */
};

enum dma_event_kind {
    DMA_READ,   /* A descriptor's bytes have been read, so they may change. */
    DMA_RESULT, /* The result of one marked `last` has been stored. */
    DMA_BATCH,  /* A batch marked `report` has finished; `lane` is its first. */
};

/* A lane's events of one kind keep their order. */
struct dma_event {
    uint32_t lane;
    enum dma_event_kind kind;
    uint32_t length;   /* DMA_READ: the whole message bytes, if `checked`; else 0. */
    uint32_t checksum; /* Their CRC-32. DMA_BATCH: the sum of the CRCs since the last report. */
};

/* Queues a descriptor. The caller keeps at most DMA_QUEUE_DEPTH on a lane that still have an event
 * to give. Blocks for a few cycles at most. */
void dma_push(uint32_t lane, const struct dma_descriptor *descriptor);

/* Its two steps. The first is not needed once the descriptor before has given an event. */
void dma_await_registers(void);
void dma_push_at_once(uint32_t lane, const struct dma_descriptor *descriptor);

/* How many batches can be queued now. */
uint32_t dma_batch_room(void);

/* Sets the format of the batches that follow, until the next `dma_push`. */
void dma_set_format(const struct dma_format *format);

/* The same in two steps, for a format that is set often. No descriptor may be unfinished. */
uint32_t dma_format_word(const struct dma_format *format);
void dma_set_format_with(const struct dma_format *format, uint32_t word);

/* Queues a batch, for which there must be room. Does not block. */
void dma_push_batch(const struct dma_batch *batch);

/* Whether `checked` has any effect, from now on. Such a descriptor has at most a frame's bytes, and
 * is read at 32 bits a CPU cycle. So this is only for input from the link. It starts as true. */
void dma_set_checking(bool checking);

/* Takes the oldest event, if there is one and no fault. Does not block. */
bool dma_next_event(struct dma_event *event);

/* Whether a check has failed: parity, a result's length, or a full queue. Nothing that has been
 * read from the buffer or computed since the last event can then be trusted. */
bool dma_has_fault(void);

/* Drops all work, events and any fault, and resets every engine. Blocks for a few of their cycles.
 */
void dma_reset(void);

/* The blocks that have been read for a port, modulo 2^32. */
uint32_t dma_blocks(uint32_t port);
