/* A batch as the DMA does it: a pass for the messages' calls, and one for any output calls. The
 * latest batch's passes are kept, as the next is often the same but for its addresses.
 *
 * The engine's shared space holds five areas of AREA_BYTES, and then the tails with the padding. */
#pragma once

#include "hash_batches.h"
#include "scheduler/padding.h"

#define AREA_BYTES RECORD_DIGEST_BYTES
enum area { FIRST_HEAD, SECOND_HEAD, FIRST_RESULTS, STAGED_DIGESTS /* and the next */, TAILS = 5 };

extern struct passes {
    /* What they are for. `algorithm` is NULL if they serve no further batch. */
    const struct hash_algorithm *algorithm;
    const char *name; /* If it is constant. */
    const struct hash_context *prefix;
    uint32_t version, asked_bytes, digest_bytes;

    const struct hash_engine *engine;
    uint32_t most_bytes;    /* Of a message. */
    uint32_t most_messages; /* In one call of `passes_queue`. */
    uint32_t lead_bytes;    /* Held by `hash_scratch[0]`: the caller puts them before a message. */
    bool has_copies;        /* The areas hold something to wipe. */
    bool secret;

    struct dma_format first, second;
    const struct hash_padding *padding;
    struct padded second_message;     /* Its `size` is 0 if there is no second pass. */
    uint32_t first_word, second_word; /* Their `dma_format_word`. */
    uint32_t port_bytes, first_results, second_address, generation, resets, lanes_serial;
} passes;

static inline uint32_t area_address(const struct hash_engine *engine, enum area area) {
    return engine->shared_space + area * AREA_BYTES;
}

/* Whether they suit this batch, apart from its sizes and addresses. */
static inline bool passes_serve(const struct hash_batch *batch) {
    return HASH_LIKELY(passes.prefix == batch->prefix && !batch->options &&
                       passes.asked_bytes == batch->digest_bytes &&
                       passes.version == (batch->prefix ? batch->prefix->version : 0) &&
                       passes.resets == events.resets && passes.algorithm) &&
           (HASH_LIKELY(passes.name == batch->algorithm && passes.name) ||
            passes.algorithm == hash_choose(batch->algorithm).algorithm);
}

/* Makes the passes from `hash_scratch[0]`. Returns false if the DMA cannot do such a batch. */
bool passes_prepare(const struct hash_batch *batch, const struct hash_layout *layout);

/* Queues messages and digests that the DMA reaches. Blocks only while there is no room for them. */
enum hash_status passes_queue(const struct hash_layout *layout, size_t size, size_t count);
