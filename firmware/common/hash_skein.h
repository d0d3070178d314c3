/* The input of Skein's configuration call. */
#pragma once

#include <stdint.h>

#include "hash_constants.h"

struct skein_configuration {
    uint32_t words[SKEIN_CONFIGURATION_BYTES / 4];
};

/* `tree` holds Yl, Yf and Ym from its lowest byte up, or is 0 for sequential hashing. */
static inline struct skein_configuration skein_configuration(uint64_t output_bits, uint32_t tree) {
    const uint64_t schema = SKEIN_SCHEMA_AND_VERSION;
    /* Every word is named, or the compiler would call memset, which may not be linked. */
    return (struct skein_configuration){{(uint32_t)schema, (uint32_t)(schema >> 32),
                                         (uint32_t)output_bits, (uint32_t)(output_bits >> 32), tree,
                                         0, 0, 0}};
}
