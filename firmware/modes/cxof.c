/* Ascon-CXOF128: the customisation string's length in bits, the padded string, and the message.
 *
 * The workspace holds a result, and then that length and that string. */

#include "drivers/buffer.h"
#include "modes/modes.h"
#include "modes/padded.h"
#include "scheduler/padding.h"

#define LENGTH_BYTES 8

static enum progress start(struct message *message) {
    const struct algorithm *algorithm = message->parameters->algorithm;
    uint32_t address = message->lane->workspace + algorithm->digest_bytes;
    int32_t size = take_optional_argument(message, ARGUMENT_CUSTOMIZATION, address + LENGTH_BYTES,
                                          CXOF_MAX_CUSTOMIZATION_BYTES);
    if (size < 0)
        return without_argument(message);
    buffer_set_word(address, 8u * (uint32_t)size);
    buffer_set_word(address + 4, 0);
    struct piece prefix = {
        .address = address, .bits = 8 * (LENGTH_BYTES + (uint32_t)size), .ring = NO_RING};
    prefix.bits = 8 * padding_append(algorithm, &prefix, 0);
    absorb_piece(message, &prefix, NOT_INPUT);
    return continue_with(message, padded_absorb);
}

enum refusal cxof_check(struct parameters *parameters) {
    parameters->start = start;
    return parameters->records ? REFUSAL_BAD_OPTION : REFUSAL_NONE;
}
