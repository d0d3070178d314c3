/* NIST SP 800-185, on the sponge of SHAKE:
 *
 *   cSHAKE   bytepad(encode_string("") || encode_string(S)) || message
 *   KMAC     bytepad(encode_string("KMAC") || encode_string(S)) || bytepad(encode_string(K)) ||
 *            message || right_encode(L), with L = 0 for KMACXOF */

#include "hash_construction.h"

/* The suffix 00, a 1, zeros, and a closing 1. */
static const struct hash_padding padding = {.marker = 0x04,
                                            .bit_marker = 0x04,
                                            .constant = 0x80,
                                            .constant_at = 1,
                                            .least_bits = 4,
                                            .order = BIT_ORDER_LOW};

/* Writes the fewest big-endian bytes that hold `value`, and at least one. Returns how many. */
static uint8_t write_digits(uint8_t *to, uint32_t value) {
    uint8_t count = 1;
    while (count < 4 && value >> 8 * count)
        count++;
    for (uint32_t i = 0; i < count; i++)
        to[i] = (uint8_t)(value >> 8 * (count - 1 - i));
    return count;
}

static void left_encode(struct hash_frame *frame, uint32_t value) {
    uint8_t *to = frame->prefix + frame->prefix_bytes;
    to[0] = write_digits(to + 1, value);
    frame->prefix_bytes += 1u + to[0];
}

static void encode_string(struct hash_frame *frame, struct hash_string string) {
    left_encode(frame, 8 * string.size);
    hash_frame_add(frame, string.data, string.size);
}

static void write_names(const struct hash_request *request, struct hash_frame *frame,
                        struct hash_string function) {
    left_encode(frame, request->algorithm->block_bytes);
    encode_string(frame, function);
    encode_string(frame, request->strings[ARGUMENT_CUSTOMIZATION]);
    hash_frame_fill(frame, request);
    frame->ending.padding = &padding;
}

/* With an empty customisation string, it is plain SHAKE. */
static void write_cshake(const struct hash_request *request, struct hash_frame *frame) {
    if (request->strings[ARGUMENT_CUSTOMIZATION].size)
        write_names(request, frame, (struct hash_string){"", 0});
}

static void write_kmac(const struct hash_request *request, struct hash_frame *frame) {
    write_names(request, frame, (struct hash_string){"KMAC", 4});
    left_encode(frame, request->algorithm->block_bytes);
    encode_string(frame, request->strings[ARGUMENT_KEY]);
    hash_frame_fill(frame, request);

    uint8_t *trailer = frame->ending.trailer;
    uint8_t count =
        write_digits(trailer, request->algorithm->extendable ? 0 : request->output_bits);
    trailer[count] = count;
    frame->ending.trailer_bytes = count + 1;
}

const struct hash_construction hash_cshake_construction = {.message = {.write = write_cshake}};
const struct hash_construction hash_kmac_construction = {.message = {.write = write_kmac}};
const struct hash_construction hash_kmacxof_construction = {.message = {.write = write_kmac}};
