#include "scheduler/stages.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/buffer.h"
#include "scheduler/padding.h"

/* Adds a piece to the string. Returns the descriptor that it has unless it is the first or last. */
static inline __attribute__((always_inline)) struct dma_descriptor
extend_string(struct message *message, const struct piece *piece) {
    uint64_t before = message->string.bits;
    message->string.bits += piece->bits;
    return (struct dma_descriptor){
        .address = piece->address,
        .ring = piece->ring,
        .size = piece->bits / 8,
        .bits = piece->bits,
        .count = before,
        .mode = message->parameters->algorithm->mode,
        .tweak = message->string.tweak,
    };
}

static bool needs_padding(const struct hash_algorithm *algorithm, const struct piece *last) {
    return !hash_marks_last_block(algorithm) || !last->bits || last->bits % 8 ||
           hash_past_blocks(algorithm, last->bits / 8);
}

void absorb_piece(struct message *message, struct piece *piece, uint32_t multiplier) {
    const struct hash_algorithm *algorithm = message->parameters->algorithm;
    struct string *string = &message->string;
    struct dma_descriptor descriptor = extend_string(message, piece);
    uint64_t before = descriptor.count;
    descriptor.first = !before;
    descriptor.last = piece->ends;
    descriptor.save = HAS_SAVED_STATE && string->saves && piece->ends;
    descriptor.result = result_address(message);
    if (piece->ends && !descriptor.save && (HAS_SMALL_ROM || needs_padding(algorithm, piece)))
        descriptor.size = padding_append(algorithm, piece, before);
    if (HAS_SAVED_STATE && string->load_bytes) {
        descriptor.load = true;
        descriptor.chain = string->chain;
        descriptor.head = string->load_bytes;
        string->load_bytes = 0;
    } else if (HAS_CHAINS && !before && string->chain != NO_CHAIN) {
        descriptor.load = true;
        descriptor.chain = string->chain;
        descriptor.head = algorithm->block_bytes;
    } else if (HAS_INITIAL_BLOCKS && !before) {
        descriptor.chain = ZEROS;
        descriptor.head = message->parameters->engine->initial_bytes;
    }
    lane_submit(message->lane, &descriptor, (struct job){multiplier ? piece : NULL, multiplier},
                NULL);
}

static bool is_in_the_middle(const struct string *string, const struct piece *piece) {
    return !piece->ends && string->bits && !(HAS_SAVED_STATE && string->load_bytes);
}

bool absorb(struct message *message) {
    struct lane *lane = message->lane;
    for (struct piece *piece; (piece = message->oldest) && lane_has_room(lane);) {
        uint32_t multiplier = next_multiplier(message, piece->bits);
        if (is_in_the_middle(&message->string, piece)) {
            struct dma_descriptor descriptor = extend_string(message, piece);
            lane_submit(lane, &descriptor, (struct job){piece, multiplier}, NULL);
        } else {
            absorb_piece(message, piece, multiplier);
        }
        drop_piece(message);
        if (piece->ends)
            return true;
    }
    return false;
}

COLD enum progress message_fail(struct message *message, enum refusal refusal) {
    if (message->open)
        close_input(message);
    while (message->oldest)
        drop_piece(message);
    message->refusal = refusal;
    message->final_bytes = message->wipes = 0;
    message->stage = wipe_and_deliver;
    return PROGRESS_AGAIN;
}

int32_t take_argument(struct message *message, uint32_t address, uint32_t least, uint32_t most) {
    for (const struct piece *piece; (piece = message->oldest);) {
        uint32_t size = piece->bits / 8, total = message->done_bytes + size;
        if (total > most || (piece->ends && total < least)) {
            message_fail(message, REFUSAL_BAD_LENGTH);
            break;
        }
        for (uint32_t at = 0; at < size; at += 4) {
            uint32_t mask = size - at < 4 ? (1u << 8 * (size - at)) - 1 : UINT32_MAX;
            buffer_set_word(address + message->done_bytes + at,
                            buffer_word(piece_address(piece, at)) & mask);
        }
        message->done_bytes = piece->ends ? 0 : total;
        drop_piece(message);
        if (piece->ends)
            return (int32_t)total;
    }
    return -1;
}

bool is_idle(const struct message *message) {
    for (uint32_t i = 0; i < message->lane_count; i++)
        if (!lane_is_idle(&message->lane[i]))
            return false;
    return true;
}

static COLD enum progress give_part(struct message *message, uint32_t address,
                                    void (*more)(struct message *message)) {
    uint32_t bytes = message->parameters->algorithm->digest_bytes;
    if (!message->deliver(message, address, bytes, false))
        return PROGRESS_AGAIN;
    message->done_bytes += bytes;
    more(message);
    return PROGRESS_WAITING;
}

COLD enum progress end_with_output(struct message *message, uint32_t address, uint32_t bytes) {
    message->final_address = address;
    message->final_bytes = bytes;
    return continue_with(message, wipe_and_deliver);
}

enum progress give_output(struct message *message, uint32_t address,
                          void (*more)(struct message *message)) {
    if (!lane_is_idle(message->lane))
        return PROGRESS_WAITING;
    uint32_t wanted = (message->parameters->output_bits + 7) / 8 - message->done_bytes;
    if (wanted > message->parameters->algorithm->digest_bytes)
        return give_part(message, address, more);
    if (!parameters_are_secret(message->parameters))
        return message->deliver(message, address, wanted, true) ? PROGRESS_FINISHED
                                                                : PROGRESS_AGAIN;
    return end_with_output(message, address, wanted);
}

/* All but the final output, which lies at the start of the lane's workspace. */
static void wipe_workspace(const struct message *message, uint32_t from, uint32_t bytes) {
    uint32_t kept = message->final_address == from ? (message->final_bytes + 3) / 4 * 4 : 0;
    buffer_clear(from + kept, bytes - kept);
}

COLD void wipe_workspaces(const struct message *message) {
    const struct hash_engine *engine = message->parameters->engine;
    bool had_state = HAS_SAVED_STATE && parameters_are_secret(message->parameters);
    uint32_t unused = had_state ? 0 : engine->state_space;
    wipe_workspace(message, message->lane->workspace, engine->workspace_bytes - unused);
    if (message->parameters->all_lanes)
        wipe_workspace(message, engine->shared_space, engine->shared_space_bytes);
    buffer_word(ZEROS); /* The buffer's parity check keeps the last word that the CPU read. */
}

/* Returns true once it is done. */
static bool wipe(struct message *message) {
    const struct parameters *parameters = message->parameters;
    if (message->lane == &no_lane)
        return true;
    if (message->wipes < WIPING_MESSAGES) {
        message->wipes++;
        for (uint32_t i = 0; i < message->lane_count; i++)
            lane_submit_zeros(&message->lane[i], parameters->engine, parameters->algorithm);
        return false;
    }
    wipe_workspaces(message);
    return true;
}

COLD enum progress wipe_and_deliver(struct message *message) {
    if (!is_idle(message) || (parameters_are_secret(message->parameters) && !wipe(message)))
        return PROGRESS_WAITING;
    bool taken = message->deliver(message, message->final_address, message->final_bytes, true);
    return taken ? PROGRESS_FINISHED : PROGRESS_AGAIN;
}
