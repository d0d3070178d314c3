/* The ways in which a message becomes descriptors. Each is called when its message has a new
 * piece, when a job ends while pieces wait, and when a lane falls idle. It does all that it can
 * without waiting. */
#pragma once

#include "message.h"

enum progress {
    PROGRESS_WAITING,  /* For a piece or a job. */
    PROGRESS_AGAIN,    /* For its outlet. */
    PROGRESS_FINISHED, /* Its last output has gone. */
};

/* Pad the message and compress its blocks in order. */
enum progress padded_advance(struct message *message);

/* The weight of a piece's CRC in the checksum: odd, and different at every position. */
static inline uint32_t checksum_weight(uint64_t bits_before) {
    return 2 * (uint32_t)(bits_before / 8) + 1;
}
