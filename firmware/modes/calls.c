/* The input is a series of strings, each a queue of pieces in the buffer (scheduler/piece.h). The
 * stages run from the end of this file up, and scheduler/stages.h describes what they use. A core
 * keeps its chaining value, so `chained` calls are queued with no wait for their results. */

#include "modes/calls.h"

#include "attributes.h"
#include "drivers/buffer.h"
#include "modes/frames.h"
#include "modes/passes.h"
#include "modes/prepared.h"
#include "modes/state.h"
#include "modes/tree/tree.h"
#include "scheduler/padding.h"

static struct hash_ending endings[HAS_OWN_CONSTRUCTIONS ? LANE_COUNT : 1];

static const struct hash_construction *construction_of(const struct message *message) {
    static const struct hash_construction only_pads;
    const struct hash_construction *construction = message->parameters->construction;
    return construction ? construction : &only_pads;
}

static bool is_chained(const struct message *message) {
    return HAS_OWN_CONSTRUCTIONS && construction_of(message)->chained;
}

/* What the next call loads. A chained one goes on from the one before, if there was one. */
static uint32_t chain_to_load(const struct message *message) {
    if (is_chained(message))
        return message->has_begun ? NO_CHAIN : ZEROS;
    if (!HAS_CHAINS || !message->parameters->algorithm->takes->salted)
        return NO_CHAIN;
    return parameters_have(message->parameters, ARGUMENT_SALT) ? message->lane->workspace : ZEROS;
}

static void begin_call(struct message *message, const struct hash_call *call, uint32_t result) {
    begin_string(message, chain_to_load(message), call->tweak, result);
    message->has_begun = true;
}

static COLD void absorb_prefix(struct message *message, uint32_t bytes, bool ends) {
    struct piece piece = {
        .address = prefix_address(message), .bits = 8 * bytes, .ring = NO_RING, .ends = ends};
    absorb_piece(message, &piece, NOT_INPUT);
}

static COLD void squeeze(struct message *message) {
    struct dma_descriptor zeros = {
        .address = ZEROS,
        .ring = ZEROS_LOG2,
        .size = message->parameters->algorithm->block_bytes,
        .mode = message->parameters->algorithm->mode,
        .last = true,
        .result = result_address(message),
    };
    lane_submit(message->lane, &zeros, (struct job){0}, NULL);
}

/* Gives the message's own result, and from a sponge further ones. */
static HOT enum progress give_result(struct message *message) {
    return give_output(message, result_address(message), squeeze);
}

static COLD void call_output(struct message *message) {
    const struct hash_call *call = &construction_of(message)->output;
    struct hash_frame frame;
    frames_write(message, call, prefix_address(message), &frame);
    begin_call(message, call, message->lane->workspace);
    if (is_chained(message))
        message->string.chain = value_address(message);
    else /* The message's result lies straight behind the prefix. */
        frame.prefix_bytes += message->parameters->algorithm->digest_bytes;
    absorb_prefix(message, frame.prefix_bytes, true);
}

static enum progress give_output_calls(struct message *message) {
    return give_output(message, message->lane->workspace, call_output);
}

static enum progress start_output(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    if (TREE_COUNT && message->parameters->tree.to) {
        uint32_t bytes = message->parameters->algorithm->block_bytes;
        buffer_copy(message->lane->workspace, value_address(message), bytes);
        return end_with_output(message, message->lane->workspace, bytes);
    }
    call_output(message);
    return continue_with(message, give_output_calls);
}

static enum progress await_result(struct message *message) {
    const struct hash_construction *construction = message->parameters->construction;
    message->stage =
        HAS_CALLS && construction && construction->output.write ? start_output : give_result;
    return PROGRESS_WAITING;
}

static HOT enum progress absorb_message(struct message *message) {
    return absorb(message) ? await_result(message) : PROGRESS_WAITING;
}

/* To the DMA the trailer is padding, so the checksum leaves it out. The message before it may end
 * in a partial byte. */
static COLD void absorb_last(struct message *message, struct piece *piece, uint32_t multiplier) {
    const struct hash_algorithm *algorithm = message->parameters->algorithm;
    const struct hash_ending *ending = &endings[message->lane->number];
    uint32_t end = piece->bits / 8, odd = piece->bits % 8;
    uint32_t bits = odd ? buffer_byte(piece_address(piece, end)) & ((1u << odd) - 1) : 0;
    for (uint32_t i = 0; i <= ending->trailer_bytes; i++, bits >>= 8) {
        bits |= i < ending->trailer_bytes ? (uint32_t)ending->trailer[i] << odd : 0;
        *buffer_bytes(piece_address(piece, end + i)) = (uint8_t)bits;
    }
    struct piece longer = *piece;
    longer.bits += 8u * ending->trailer_bytes;
    struct dma_descriptor descriptor = {
        .address = piece->address,
        .ring = piece->ring,
        .size = padding_append_by(ending->padding, algorithm->block_bytes, &longer,
                                  message->string.bits),
        .bits = piece->bits,
        .count = message->string.bits,
        .mode = algorithm->mode,
        .last = true,
        .result = result_address(message),
    };
    lane_submit(message->lane, &descriptor, (struct job){piece, multiplier}, NULL);
}

static enum progress absorb_with_ending(struct message *message) {
    for (struct piece *piece; (piece = message->oldest) && lane_has_room(message->lane);) {
        uint32_t multiplier = next_multiplier(message, piece->bits);
        (piece->ends ? absorb_last : absorb_piece)(message, piece, multiplier);
        drop_piece(message);
        if (piece->ends)
            return await_result(message);
    }
    return PROGRESS_WAITING;
}

/* It waits for the message's first piece, as the prefix may be the last block of an empty one. */
static enum progress start_message(struct message *message) {
    if (!message->oldest || !lane_has_room(message->lane))
        return PROGRESS_WAITING;
    const struct hash_construction *construction = construction_of(message);
    struct hash_frame frame;
    frames_write(message, &construction->message, prefix_address(message), &frame);
    begin_call(message, &construction->message,
               construction->output.write ? value_address(message) : message->lane->workspace);
    if (frame.chain_bytes)
        message->string.chain = value_address(message);
    if (frame.prefix_bytes && !parameters_resume(message->parameters)) {
        bool ends = !message->oldest->bits && hash_marks_last_block(message->parameters->algorithm);
        absorb_prefix(message, frame.prefix_bytes, ends);
        if (ends) {
            drop_piece(message);
            return await_result(message);
        }
    }
    if (HAS_OWN_CONSTRUCTIONS && frame.ending.padding) {
        endings[message->lane->number] = frame.ending;
        return continue_with(message, absorb_with_ending);
    }
    return HAS_SAVED_STATE ? state_absorb(message, frame.prefix_bytes, absorb_message)
                           : continue_with(message, absorb_message);
}

/* Every node starts from the chaining value, so it has to be in the buffer. */
static enum progress start_tree(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    const struct tree_shape *tree = &message->parameters->tree;
    uint32_t chain = value_address(message);
    if (!tree->in_hardware)
        return tree_start(message, chain, start_output);
    begin_string(message, chain, 1u << SKEIN_TWEAK_TREE | tree_packed_shape(tree), chain);
    return continue_with(message, absorb_message);
}

static enum progress start_records(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    return passes_start(message, construction_of(message),
                        is_chained(message) ? value_address(message) : chain_to_load(message));
}

static stage try_prepared_lane;

static enum progress take_state(struct message *message) {
    if (HAS_PREPARED_LANES && message->parameters->start == try_prepared_lane)
        return continue_with(message, prepared_set_up);
    if (HAS_SAVED_STATE && !state_take(message))
        return without_argument(message);
    return continue_with(message, TREE_COUNT && message->parameters->tree.leaf ? start_tree
                                  : wants_records(message->parameters)         ? start_records
                                                                               : start_message);
}

static stage make_early_calls;

static enum progress absorb_argument(struct message *message) {
    return absorb(message) ? continue_with(message, make_early_calls) : PROGRESS_WAITING;
}

/* A state to resume from holds them already. */
static enum progress make_early_calls(struct message *message) {
    const struct hash_construction *construction = construction_of(message);
    while (HAS_OWN_CONSTRUCTIONS && message->step < construction->early_count &&
           !parameters_resume(message->parameters)) {
        const struct hash_call *call = &construction->early[message->step];
        if (call->write && !lane_has_room(message->lane))
            return PROGRESS_WAITING;
        message->step++;
        if (call->write) {
            struct hash_frame frame;
            frames_write(message, call, prefix_address(message), &frame);
            begin_call(message, call, value_address(message));
            absorb_prefix(message, frame.prefix_bytes, true);
        } else if (parameters_have(message->parameters, call->argument)) {
            begin_call(message, call, value_address(message));
            return continue_with(message, absorb_argument);
        }
    }
    return continue_with(message, take_state);
}

static enum progress shorten_key(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    const struct hash_algorithm *algorithm = message->parameters->algorithm;
    const struct piece digest = {
        .address = value_address(message), .bits = 8u * algorithm->digest_bytes, .ring = NO_RING};
    if (message->string.bits > 8u * algorithm->block_bytes)
        frames_keep_key(message, &digest);
    return continue_with(message, make_early_calls);
}

static enum progress absorb_key(struct message *message) {
    return absorb(message) ? continue_with(message, shorten_key) : PROGRESS_WAITING;
}

/* A key of at most a block lies whole in the oldest piece. It needs no hashing, but is hashed
 * anyway: the host compares the DMA's checksum of all the input with its own. */
static enum progress take_key(struct message *message) {
    if (!message->oldest)
        return PROGRESS_WAITING;
    frames_keep_key(message, message->oldest);
    begin_string(message, chain_to_load(message), 0, value_address(message));
    return continue_with(message, absorb_key);
}

static enum progress take_arguments(struct message *message) {
    if (!frames_take_arguments(message))
        return without_argument(message);
    return continue_with(message,
                         construction_of(message)->shortens_key ? take_key : make_early_calls);
}

static COLD enum progress start_unprepared(struct message *message) {
    return continue_with(message, make_early_calls);
}

static HOT enum progress try_prepared_lane(struct message *message) {
    if (prepared_is_ready(message))
        return prepared_start(message);
    return start_unprepared(message);
}

stage *calls_first_stage(const struct parameters *parameters) {
    if (HAS_PREPARED_LANES && prepared_suits(parameters))
        return try_prepared_lane;
    bool only_pads = !parameters->construction && !parameters->algorithm->takes->salted &&
                     !parameters->records && !parameters->saves && !parameters->resumed_bits;
    return only_pads || !HAS_CALLS ? absorb_message : take_arguments;
}
