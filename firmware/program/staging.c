#include "program/staging.h"

HASH_MEMORY struct staging staging;

COLD size_t staging_next_piece(const struct hash_context *context, size_t held, const uint8_t *data,
                               size_t size, bool may_end_in_place) {
    const struct hash_algorithm *algorithm = context->algorithm;
    size_t past = hash_past_blocks(algorithm, held), most = STAGING_BYTES;
    size_t filling = past ? algorithm->block_bytes - past : 0;
    if (size > filling + LEAST_IN_PLACE &&
        dma_reaches(data + filling, size - filling, context->engine->port_bytes)) {
        if (held)
            return held + filling;
        most = hash_least(size - !may_end_in_place, LONGEST_PIECE);
    }
    return held + size <= most ? held + size : most - hash_past_blocks(algorithm, most);
}
