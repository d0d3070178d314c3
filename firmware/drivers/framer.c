#include "framer.h"

#include "registers.h"

bool framer_send(const uint32_t header[FRAMER_HEADER_WORDS], const uint32_t *payload,
                 uint32_t words) {
    if (REGISTER(FRAMER_ROOM) < FRAMER_HEADER_WORDS + words)
        return false;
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
