/* Engines for the firmware on the host. A result is a CRC-32 of all that the lane was given, plus
 * the word's index; native.py has the same in Python. */
#pragma once

#include "catalogue.h"
#include "drivers/dma.h"

/* Descriptors that the hardware holds for each lane. */
#define LANE_DEPTH 4

/* A descriptor as a lane gets it, from `dma_push` or as one message of a batch. */
struct work {
    struct dma_descriptor descriptor;
    uint32_t lane;
    uint32_t keep, squeeze; /* As in a `dma_format`. */
};

/* `bytes` in all. After each `part_bytes` of them, a block of zeros goes into the CRC. */
struct result {
    uint32_t crc, bytes, part_bytes, block_bytes;
};

struct outcome {
    struct dma_event completion;
    struct result result; /* Counts only for a `last` descriptor. */
};

const struct hash_engine *engine_of(uint32_t lane);
const struct hash_algorithm *algorithm_of(uint32_t lane, uint32_t mode);

/* Reads all of a descriptor from the buffer, at once. */
struct outcome stand_in_run(const struct work *work);

void stand_in_store(uint32_t address, struct result result);

/* Spoils whatever the lanes held. */
void stand_in_reset(void);
