#include "construction.h"
#include "hot.h"
#include "padding.h"

enum stage { STAGE_FRESH, STAGE_ABSORBING, STAGE_CLOSING };

static HOT void submit(struct message *message, struct piece *piece) {
    const struct algorithm *algorithm = message->recipe.algorithm;
    uint64_t before = message->bits;
    message->bits += piece->bits;
    struct dma_descriptor descriptor = {
        .address = piece->address,
        .ring = piece->ring,
        .size = piece->ends ? padding_append(algorithm, piece, message->bits) : piece->bits / 8,
        .bits = piece->bits,
        .count = before,
        .mode = algorithm->mode,
        .first = message->stage == STAGE_FRESH,
        .last = piece->ends,
        .result = message->lane->workspace,
    };
    lane_submit(message->lane, &descriptor, piece, checksum_weight(before));
    message->stage = piece->ends ? STAGE_CLOSING : STAGE_ABSORBING;
}

enum progress padded_advance(struct message *message) {
    struct lane *lane = message->lane;
    while (message->oldest && lane_has_room(lane)) {
        submit(message, message->oldest);
        message_drop_piece(message);
    }
    if (message->stage != STAGE_CLOSING || !lane_is_idle(lane))
        return PROGRESS_WAITING;
    uint32_t bytes = message->recipe.algorithm->digest_bytes;
    return message->deliver(message, lane->workspace, bytes, true) ? PROGRESS_FINISHED
                                                                   : PROGRESS_AGAIN;
}
