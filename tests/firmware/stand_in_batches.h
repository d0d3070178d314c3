/* The batch calls of dma.h, for the firmware on the host. A message is read some time after its
 * batch was queued, its result is stored later still, and the lanes overtake one another. */
#pragma once

#include "stand_in.h"

#define BATCH_SLOTS 64

/* Does a few steps, chosen by `chance`. Returns true if a batch marked `report` has finished. */
bool batches_next_event(uint32_t chance, struct dma_event *event);

void batches_reset(void);

/* `dma_push` calls this, as it overwrites the format's registers. */
void batches_forget_format(void);

/* The stand-in DMA supplies these three. `slot` names a batch until it has finished. Returning
 * false puts the step off. */
void on_batch_queued(uint32_t slot, uint32_t lane);
bool on_batch_read(uint32_t slot, const struct work *work);
bool on_batch_store(uint32_t slot, const struct work *work, struct result result);
