#include "deframer.h"

#include "registers.h"

void deframer_connect(uint32_t connection, const struct peer *host) {
#if HAS_ETHERNET
    REGISTER(SWITCH_HOST_IP) = host->ip;
    REGISTER(SWITCH_HOST_PORT) = host->port_and_mac;
#endif
    (void)host;
    REGISTER(DEFRAMER_CONNECTION) = connection;
}

uint32_t deframer_head(void) {
    return REGISTER(DEFRAMER_HEAD);
}

void deframer_release(uint32_t tail) {
    REGISTER(DEFRAMER_TAIL) = tail;
}

void deframer_hold(bool hold) {
    REGISTER(DEFRAMER_HOLD) = hold;
}

uint32_t deframer_silence(void) {
    return REGISTER(DEFRAMER_SILENCE);
}

uint16_t deframer_expected(void) {
    return (uint16_t)REGISTER(DEFRAMER_EXPECTED);
}

uint16_t deframer_acked(void) {
    return (uint16_t)REGISTER(DEFRAMER_ACKED);
}

bool deframer_has_notice(void) {
    return REGISTER(DEFRAMER_NOTICED);
}

bool deframer_next_notice(struct deframer_notice *notice) {
    if (!deframer_has_notice())
        return false;
    uint32_t word = REGISTER(DEFRAMER_NOTICE);
#if HAS_ETHERNET
    notice->peer =
        (struct peer){REGISTER(SWITCH_PEER0), REGISTER(SWITCH_PEER1), REGISTER(SWITCH_PEER2)};
#else
    notice->peer = (struct peer){0};
#endif
    notice->sender = REGISTER(DEFRAMER_SENDER);
    notice->sequence = FIELD_OF(DEFRAMER_NOTICE_SEQUENCE, word);
    notice->kind = FIELD_OF(DEFRAMER_NOTICE_KIND, word);
    notice->tag = FIELD_OF(DEFRAMER_NOTICE_TAG, word);
    REGISTER(DEFRAMER_NEXT_NOTICE) = 1;
    return true;
}

struct deframer_counters deframer_counters(void) {
    return (struct deframer_counters){REGISTER(DEFRAMER_DAMAGED), REGISTER(DEFRAMER_REFUSED)};
}
