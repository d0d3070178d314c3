/* cSHAKE, KMAC and KMACXOF, on the sponge of SHAKE; common/hash_cshake.h shows their input.
 *
 * The key and the customisation string are hashed after their lengths, and in the other order than
 * they come in. So both are first copied to the workspace. Each block of them is then put together
 * at its start, where it overwrites only bytes of the string that have been used. */

#include <stddef.h>

#include "attributes.h"
#include "common/hash_cshake.h"
#include "drivers/buffer.h"
#include "modes/modes.h"
#include "modes/padded.h"
#include "scheduler/padding.h"

#define CUSTOMIZATION_OFFSET 12
#define KEY_OFFSET (CUSTOMIZATION_OFFSET + CSHAKE_MAX_CUSTOMIZATION_BYTES)

_Static_assert(CUSTOMIZATION_OFFSET >= CSHAKE_MAX_HEADER_BYTES, "a block would overtake its bytes");
_Static_assert(KEY_OFFSET + KMAC_MAX_KEY_BYTES <= CSHAKE_WORKSPACE_BYTES, "the strings must fit");
_Static_assert(!HAS_KMAC || SLACK > CSHAKE_MAX_BLOCK_BYTES + KMAC_MAX_TRAILER_BYTES,
               "the trailer and the padding must fit behind a last piece");

static struct sizes { uint16_t key, customization; } sizes_by_lane[LANE_COUNT];

static struct sizes *sizes_of(const struct message *message) {
    return &sizes_by_lane[message->lane->number];
}

static bool is_kmac(const struct parameters *parameters) {
    return parameters->algorithm->construction != CONSTRUCTION_CSHAKE;
}

/* Writes KMAC's trailer behind the message, which may end in a partial byte. Returns its bits. */
static uint32_t append_trailer(const struct parameters *parameters, const struct piece *piece) {
    uint8_t trailer[KMAC_MAX_TRAILER_BYTES];
    bool extendable = parameters->algorithm->construction == CONSTRUCTION_KMACXOF;
    uint32_t size = kmac_trailer(trailer, extendable ? 0 : parameters->output_bits);
    uint32_t end = piece->bits / 8, odd = piece->bits % 8;
    uint32_t bits = odd ? buffer_byte(piece_address(piece, end)) & ((1u << odd) - 1) : 0;
    for (uint32_t i = 0; i <= size; i++, bits >>= 8) {
        bits |= i < size ? (uint32_t)trailer[i] << odd : 0;
        *buffer_bytes(piece_address(piece, end + i)) = (uint8_t)bits;
    }
    return 8 * size;
}

/* To the DMA the trailer is padding, so the checksum leaves it out. */
static COLD void absorb_last(struct message *message, struct piece *piece, uint32_t multiplier) {
    const struct parameters *parameters = message->parameters;
    struct piece longer = *piece;
    longer.bits += is_kmac(parameters) ? append_trailer(parameters, piece) : 0;
    struct dma_descriptor descriptor = {
        .address = piece->address,
        .ring = piece->ring,
        .size = padding_append_by(&cshake_padding, parameters->algorithm->block_bytes, &longer, 0),
        .bits = piece->bits,
        .count = message->string.bits,
        .mode = parameters->algorithm->mode,
        .last = true,
        .result = result_address(message),
    };
    lane_submit(message->lane, &descriptor, (struct job){piece, multiplier}, NULL);
}

static enum progress absorbing(struct message *message) {
    for (struct piece *piece; (piece = message->oldest) && lane_has_room(message->lane);) {
        uint32_t multiplier = next_multiplier(message, piece->bits);
        (piece->ends ? absorb_last : absorb_piece)(message, piece, multiplier);
        drop_piece(message);
        if (piece->ends)
            return continue_with(message, padded_output);
    }
    return PROGRESS_WAITING;
}

/* Queues the next block of a header, the string at `offset` and zeros; `count` bytes have gone.
 * Returns true once the last block is queued. */
static COLD bool send_block(struct message *message, const uint8_t *header, uint32_t header_bytes,
                            uint32_t offset, uint32_t bytes) {
    if (!is_idle(message))
        return false;
    uint32_t block = message->parameters->algorithm->block_bytes, end = header_bytes + bytes;
    uint32_t workspace = message->lane->workspace, at = message->count, used = 0;
    volatile uint8_t *to = buffer_bytes(workspace), *string = to + offset;
    for (; used < block && (at < end || used % 4); at++)
        to[used++] = at < header_bytes ? header[at] : at < end ? string[at - header_bytes] : 0;
    buffer_clear(workspace + used, block - used);
    struct piece piece = {.address = workspace, .bits = 8 * block, .ring = NO_RING};
    absorb_piece(message, &piece, NOT_INPUT);
    message->count = at < end ? at : 0;
    return at >= end;
}

static enum progress send_key(struct message *message) {
    uint8_t header[CSHAKE_MAX_HEADER_BYTES];
    uint32_t bytes = sizes_of(message)->key;
    uint32_t size = kmac_key_header(header, message->parameters->algorithm->block_bytes, bytes);
    if (!send_block(message, header, size, KEY_OFFSET, bytes))
        return PROGRESS_WAITING;
    return continue_with(message, absorbing);
}

static enum progress send_customization(struct message *message) {
    uint8_t header[CSHAKE_MAX_HEADER_BYTES];
    bool kmac = is_kmac(message->parameters);
    uint32_t bytes = sizes_of(message)->customization;
    uint32_t size = cshake_header(header, message->parameters->algorithm->block_bytes, kmac, bytes);
    if (!send_block(message, header, size, CUSTOMIZATION_OFFSET, bytes))
        return PROGRESS_WAITING;
    return continue_with(message, kmac ? send_key : absorbing);
}

static enum progress take_customization(struct message *message) {
    int32_t size = take_optional_argument(message, ARGUMENT_CUSTOMIZATION,
                                          message->lane->workspace + CUSTOMIZATION_OFFSET,
                                          CSHAKE_MAX_CUSTOMIZATION_BYTES);
    if (size < 0)
        return without_argument(message);
    sizes_of(message)->customization = (uint16_t)size;
    bool is_shake = !size && !is_kmac(message->parameters);
    return continue_with(message, is_shake ? padded_absorb : send_customization);
}

static enum progress take_key(struct message *message) {
    int32_t size =
        take_argument(message, message->lane->workspace + KEY_OFFSET, 0, KMAC_MAX_KEY_BYTES);
    if (size < 0)
        return without_argument(message);
    sizes_of(message)->key = (uint16_t)size;
    return continue_with(message, take_customization);
}

static enum refusal start_with(struct parameters *parameters, stage *start) {
    parameters->start = start;
    bool has_state = parameters->saves || parameters->resumed_bits;
    return parameters->records || has_state ? REFUSAL_BAD_OPTION : REFUSAL_NONE;
}

enum refusal cshake_check(struct parameters *parameters) {
    if (parameters->arguments)
        return start_with(parameters, take_customization);
    parameters->start = padded_first_stage(parameters);
    return REFUSAL_NONE;
}

enum refusal kmac_check(struct parameters *parameters) {
    bool keyed = parameters_have(parameters, ARGUMENT_KEY);
    return keyed ? start_with(parameters, take_key) : REFUSAL_BAD_OPTION;
}

enum refusal kmacxof_check(struct parameters *parameters) {
    return kmac_check(parameters);
}
