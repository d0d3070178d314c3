/* The receiving half of the link. Positions in the ring count bytes and wrap at 2^32. No call
 * blocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "peer.h"

/* A frame that was not stored. */
struct deframer_notice {
    struct peer peer;
    uint32_t sender;
    uint16_t sequence;
    uint8_t kind; /* REQUEST_DAMAGED voids all other fields but `peer`. */
    uint8_t tag;
};

struct deframer_counters {
    uint32_t damaged, refused;
};

/* Empties the ring and from now on stores this connection's frames, if they come from `host`; with
 * 0, nobody's. */
void deframer_connect(uint32_t connection, const struct peer *host);

/* The end of the newest record. */
uint32_t deframer_head(void);

/* Frees the ring up to `tail`. */
void deframer_release(uint32_t tail);

/* While held, nothing is written to the ring. */
void deframer_hold(bool hold);

/* Milliseconds since the connection's last frame; it stops counting after a minute. */
uint32_t deframer_silence(void);

uint16_t deframer_expected(void);
uint16_t deframer_acked(void);
bool deframer_has_notice(void);
bool deframer_next_notice(struct deframer_notice *notice);
struct deframer_counters deframer_counters(void);
