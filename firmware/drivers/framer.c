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
    if (!words) {
        REGISTER(FRAMER_LAST_WORD) = header[FRAMER_HEADER_WORDS - 1];
        return true;
    }
    REGISTER(FRAMER_WORD) = header[FRAMER_HEADER_WORDS - 1];
    const uint32_t *last = payload + words - 1;
    for (; last - payload >= 4; payload += 4) {
        uint32_t a = payload[0], b = payload[1], c = payload[2], d = payload[3];
        REGISTER(FRAMER_WORD) = a, REGISTER(FRAMER_WORD) = b;
        REGISTER(FRAMER_WORD) = c, REGISTER(FRAMER_WORD) = d;
    }
    while (payload != last)
        REGISTER(FRAMER_WORD) = *payload++;
    REGISTER(FRAMER_LAST_WORD) = *last;
    return true;
}
