/* The library's lowest layer: it sends strings of bytes to a context's lane. A string is a message,
 * or one of Skein's calls. It is not for programs. */
#pragma once

#include "hash_support.h"

#define HASH_REGISTER(engine, name) (*(volatile uint32_t *)(engine)->registers.name)

/* The `control` register; see gateware/peripheral.py. */
enum {
    HASH_MODE_SHIFT = 8,
    HASH_FIRST = 1 << 16,
    HASH_LAST = 1 << 17,
    HASH_LOAD = 1 << 18,
    HASH_INTERRUPT = 1 << 19,
};

#define HASH_INLINE static inline __attribute__((always_inline))

HASH_INLINE void hash_wait(const struct hash_engine *engine) {
    while (HASH_REGISTER(engine, busy)) {
    }
    __sync_synchronize();
}

HASH_INLINE void hash_string_begin(struct hash_context *context, uint32_t tweak) {
    context->sent = context->held = 0;
    context->tweak = tweak;
}

/* Returns while the engine may still be reading `data`. `flags` go with the last job. */
void hash_string_add(struct hash_context *context, const void *data, size_t size, uint32_t flags);

/* Pads the string, and blocks until its result is ready. */
void hash_string_end(struct hash_context *context);

/* Sends `size` bytes, filled up with zeros, as a block that is no part of a string. Blocks. */
void hash_send_block(struct hash_context *context, const void *data, uint32_t size, uint32_t flags);

/* Copies the start of the latest result. Call it once for a result. */
void hash_read_result(const struct hash_engine *engine, uint8_t *to, size_t size);

/* The modes, in hash_modes.c. The first says whether the algorithm takes these options. The second
 * sends what comes before the message, and the third what follows it. */
enum hash_status hash_mode_check(const struct hash_context *context,
                                 const struct hash_options *options);
void hash_mode_begin(struct hash_context *context, const struct hash_options *options);
void hash_mode_end(struct hash_context *context, uint8_t *digest, size_t size);

/* The engine's algorithm of this name, or NULL. */
const struct hash_algorithm *hash_algorithm_of(const struct hash_engine *engine, const char *name);

/* `hash_init`, once the algorithm has been found. */
enum hash_status hash_open(struct hash_context *context, const struct hash_engine *engine,
                           const struct hash_algorithm *algorithm,
                           const struct hash_options *options);
