#include "modes/frames.h"

#include "attributes.h"
#include "drivers/buffer.h"
#include "modes/tree/tree.h"

static uint16_t sizes_by_lane[LANE_COUNT][ARGUMENT_COUNT];

/* Each copied argument has room for its largest size. HMAC's key comes last. */
static uint32_t argument_address(const struct message *message, uint32_t argument) {
    const struct hash_takes *takes = message->parameters->algorithm->takes;
    uint32_t address = message->lane->workspace;
    for (uint32_t i = 0; i < argument; i++)
        address += takes->copied >> i & 1 ? hash_round_up(takes->sizes[i].most, 4) : 0;
    return address;
}

bool frames_take_arguments(struct message *message) {
    const struct hash_takes *takes = message->parameters->algorithm->takes;
    for (uint32_t due = message->parameters->arguments & takes->copied; due >> message->step;
         message->step++) {
        uint32_t i = message->step;
        if (!(due >> i & 1))
            continue;
        int32_t size = take_argument(message, argument_address(message, i), takes->sizes[i].least,
                                     takes->sizes[i].most);
        if (size < 0)
            return false;
        sizes_by_lane[message->lane->number][i] = (uint16_t)size;
    }
    message->step = 0;
    return true;
}

COLD void frames_keep_key(const struct message *message, const struct piece *key) {
    uint32_t size = hash_least(key->bits / 8, message->parameters->algorithm->block_bytes);
    uint32_t address = argument_address(message, ARGUMENT_KEY);
    for (uint32_t at = 0; at < size; at += 4)
        buffer_set_word(address + at, buffer_word(piece_address(key, at)));
    sizes_by_lane[message->lane->number][ARGUMENT_KEY] = (uint16_t)size;
}

COLD void frames_write(const struct message *message, const struct hash_call *call,
                       uint32_t address, struct hash_frame *frame) {
    const struct parameters *parameters = message->parameters;
    *frame = (struct hash_frame){.chain = (hash_word *)buffer_bytes(value_address(message)),
                                 .prefix = (uint8_t *)buffer_bytes(address)};
    if (!call->write)
        return;
    struct hash_request request;
    request.algorithm = parameters->algorithm;
    request.output_bits = parameters->output_bits;
    request.tree = tree_packed_shape(&parameters->tree);
    request.number =
        message->done_bytes ? message->done_bytes / request.algorithm->digest_bytes : 0;
    for (uint32_t i = 0; i < ARGUMENT_COUNT; i++)
        request.strings[i] = (struct hash_string){"", 0};
    for (uint32_t i = 0; i < ARGUMENT_COUNT && parameters->arguments >> i; i++)
        if (parameters_have(parameters, i))
            request.strings[i] =
                (struct hash_string){(const void *)buffer_bytes(argument_address(message, i)),
                                     sizes_by_lane[message->lane->number][i]};
    call->write(&request, frame);
    __asm__ volatile("" ::: "memory"); /* The DMA must see these stores. */
}
