/* Hashing on an engine that `add_hash_engine` has put into a LiteX SoC. It needs no C library.
 *
 * hashsoc.h describes most calls. This header adds those that only such an engine has.
 *
 * Data may lie at any address in memory that the bus reaches, and so must each context. If the
 * SoC has memory at address 0, such as a boot ROM, NULL is that address. An engine
 * does one job at a time. So a batch is finished when it has started, and is no quicker than its
 * messages one by one. Skein's trees give HASH_UNSUPPORTED. */
#pragma once

#include "hashsoc.h"

/* As `hash_update`, but returns while the engine is still reading, and raises its interrupt once
 * when it has finished. Until then `data` must stay as it is, and any further call waits,
 * but for this one on another engine. That call may write to `context`, so end the message before
 * the context goes out of scope. */
void hash_update_start(struct hash_context *context, const void *data, size_t size);

/* These do not block, and a handler may call them. */
bool hash_is_busy(const struct hash_engine *engine);
void hash_interrupt_enable(const struct hash_engine *engine, bool enabled);
void hash_interrupt_clear(const struct hash_engine *engine);
