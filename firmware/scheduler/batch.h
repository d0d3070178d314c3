/* The only way to queue a batch, which it checks first. docs/dma.md is the guide. */
#pragma once

#include "scheduler/lane.h"

enum batch_error {
    BATCH_OK,
    BATCH_BAD_LANES,      /* They are not all lanes of this engine. */
    BATCH_BAD_SIZE,       /* A count, a size, `keep`, `squeeze` or `mode` does not suit. */
    BATCH_UNALIGNED,      /* An address or a stride. */
    BATCH_OUTSIDE_BUFFER, /* Something would be read or written there. */
    BATCH_OVERLAP,        /* Results would overwrite each other, or another message's input. */
};

/* A format that has been checked. */
struct batch_format {
    const struct dma_format *format;
    uint32_t block_bytes, port_mask, result_bytes;
    uint32_t ring_mask, floor; /* Results above `floor` overlap neither a head nor each other. */
    enum batch_error error;
};

/* Checks a format and, if it is valid, gives it to the DMA. It serves until the next format or
 * single descriptor, and must not change meanwhile. The caller must own its lanes. */
struct batch_format batch_set_format(const struct hash_engine *engine,
                                     const struct hash_algorithm *algorithm,
                                     const struct dma_format *format);

/* Gives the DMA an unchanged format once more, with no check. */
static inline void batch_set_format_again(const struct batch_format *checked) {
    if (!checked->error)
        dma_set_format(checked->format);
}

/* Checks a batch and queues it; on an error, also of its format, nothing is queued. There must be
 * room; see `lanes_have_room_for_group`. With `report`, `job` is retired when this and all earlier
 * batches have finished. A batch of no messages only reports. Does not block. */
enum batch_error batch_submit(const struct batch_format *checked, const struct dma_batch *batch,
                              struct job job);
