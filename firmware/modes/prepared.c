/* The chaining value stays at `value_address`, and the output call's padded input at
 * `prefix_address`. Both calls store their result where the message's output is wanted. */

#include "modes/prepared.h"

#include <stddef.h>

#include "attributes.h"
#include "modes/frames.h"
#include "scheduler/padding.h"

static struct preparation {
    const struct hash_algorithm *algorithm;
    uint32_t value, input; /* Addresses. */
    uint16_t output_bits;
    uint8_t input_bytes, padded_bytes;
} preparations[HAS_PREPARED_LANES ? LANE_COUNT : 1];

static struct preparation *preparation_of(const struct message *message) {
    return in_register(&preparations[message->lane->number]);
}

bool prepared_suits(const struct parameters *parameters) {
    const struct hash_construction *construction = parameters->construction;
    return construction && construction->chained && construction->output.write &&
           !construction->message.write && !parameters->arguments && !parameters->all_lanes &&
           !parameters->saves && !parameters->resumed_bits &&
           parameters->output_bits <= 8u * parameters->algorithm->digest_bytes;
}

bool prepared_is_ready(const struct message *message) {
    const struct preparation *preparation = preparation_of(message);
    return lane_has_kept_workspace(message->lane) &&
           preparation->algorithm == message->parameters->algorithm &&
           preparation->output_bits == message->parameters->output_bits;
}

static enum progress give_digest(struct message *message) {
    if (!lane_is_idle(message->lane))
        return PROGRESS_WAITING;
    uint32_t bytes = (message->parameters->output_bits + 7) / 8;
    if (!message->deliver(message, result_address(message), bytes, true))
        return PROGRESS_AGAIN;
    lane_keep_workspace(message->lane);
    return PROGRESS_FINISHED;
}

/* The core still holds the message's result, so this call loads nothing. */
static enum progress call_output(struct message *message) {
    message->stage = call_output;
    if (!lane_has_room(message->lane))
        return PROGRESS_WAITING;
    const struct preparation *preparation = preparation_of(message);
    const struct dma_descriptor descriptor = {
        .address = preparation->input,
        .ring = NO_RING,
        .size = preparation->padded_bytes,
        .bits = 8u * preparation->input_bytes,
        .mode = preparation->algorithm->mode,
        .tweak = message->parameters->construction->output.tweak,
        .first = true,
        .last = true,
        .silent = DMA_HAS_BATCHES,
        .result = result_address(message),
    };
    lane_submit(message->lane, &descriptor, (struct job){0}, NULL);
    message->stage = give_digest;
    return PROGRESS_WAITING;
}

static HOT enum progress absorb_message(struct message *message) {
    return absorb(message) ? call_output(message) : PROGRESS_WAITING;
}

enum progress prepared_start(struct message *message) {
    message->string.chain = preparation_of(message)->value;
    message->string.tweak = message->parameters->construction->message.tweak;
    return continue_with(message, absorb_message);
}

COLD enum progress prepared_set_up(struct message *message) {
    if (!is_idle(message))
        return PROGRESS_WAITING;
    const struct parameters *parameters = message->parameters;
    struct hash_frame frame;
    frames_write(message, &parameters->construction->output, prefix_address(message), &frame);
    const struct piece input = {
        .address = prefix_address(message), .bits = 8 * frame.prefix_bytes, .ring = NO_RING};
    *preparation_of(message) = (struct preparation){
        .algorithm = parameters->algorithm,
        .output_bits = (uint16_t)parameters->output_bits,
        .value = value_address(message),
        .input = input.address,
        .input_bytes = (uint8_t)frame.prefix_bytes,
        .padded_bytes = (uint8_t)padding_append(parameters->algorithm, &input, 0),
    };
    begin_string(message, NO_CHAIN, 0, message->lane->workspace);
    return prepared_start(message);
}
