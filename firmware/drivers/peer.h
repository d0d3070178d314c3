/* Where a frame came from, or is to go. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "config.h"

/* All zeros for the serial line. */
struct peer {
    uint32_t ip;
    uint32_t port_and_mac; /* The UDP port, and the low 16 bits of the MAC address. */
    uint32_t mac;
};

static inline bool peer_is_remote(const struct peer *peer) {
    return HAS_ETHERNET && (uint16_t)peer->port_and_mac;
}

static inline bool peer_equals(const struct peer *a, const struct peer *b) {
    return !HAS_ETHERNET || (a->ip == b->ip && !(uint16_t)(a->port_and_mac ^ b->port_and_mac));
}
