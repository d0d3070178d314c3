#include "framer.h"

#include "registers.h"

#define ENVELOPE_WORDS 4

static void address(const struct peer *peer, uint32_t words) {
#if HAS_ETHERNET
    REGISTER(FRAMER_ENVELOPE) = peer->ip;
    REGISTER(FRAMER_ENVELOPE) = peer->port_and_mac;
    REGISTER(FRAMER_ENVELOPE) = peer->mac;
    REGISTER(FRAMER_ENVELOPE) = 4 * (FRAMER_HEADER_WORDS + words + 1);
#endif
    (void)peer, (void)words;
}

bool framer_send(const struct peer *peer, const uint32_t header[FRAMER_HEADER_WORDS],
                 const uint32_t *payload, uint32_t words) {
    if (REGISTER(FRAMER_ROOM) < HAS_ETHERNET * ENVELOPE_WORDS + FRAMER_HEADER_WORDS + words)
        return false;
    if (peer_is_remote(peer))
        address(peer, words);
    for (uint32_t i = 0; i < FRAMER_HEADER_WORDS - 1; i++)
        REGISTER(FRAMER_WORD) = header[i];
    uint32_t word = header[FRAMER_HEADER_WORDS - 1];
    for (uint32_t i = 0; i < words; i++) {
        REGISTER(FRAMER_WORD) = word;
        word = payload[i];
    }
    REGISTER(FRAMER_LAST_WORD) = word;
    return true;
}
