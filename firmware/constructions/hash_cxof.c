/* Ascon-CXOF128 (NIST SP 800-232): the customisation string's length in bits, then that string with
 * its padding, and then the message. */

#include "hash_construction.h"

static void write_customization(const struct hash_request *request, struct hash_frame *frame) {
    const struct hash_string *string = &request->strings[ARGUMENT_CUSTOMIZATION];
    const uint64_t bits = 8 * string->size;
    hash_frame_add(frame, &bits, sizeof bits);
    hash_frame_add(frame, string->data, string->size);
    hash_frame_add(frame, &request->algorithm->padding.marker, 1);
    hash_frame_fill(frame, request);
}

const struct hash_construction hash_cxof_construction = {.message = {.write = write_customization}};
