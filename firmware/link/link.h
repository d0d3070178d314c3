/* The connection to a host: greetings, acknowledgements, and replies that cannot be lost. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "config.h"

/* Answers the frames that were not stored. Returns true if a host has come or gone: the ring is
 * then empty, and whatever the earlier host left must be dropped before anything else is done. */
bool link_listen(void);

/* Ends the connection, and empties the ring. */
void link_hang_up(void);

/* Whether a host on UDP has the device. */
bool link_has_remote_host(void);

/* Whether the host has sent nothing for so long that it must have died. */
bool link_is_silent(void);

/* For long work: tells whoever asks to wait. Returns false if the host has left, or a new one
 * wants the device. */
bool link_stall(void);

/* REPLY_BYTES of room for the next reply, or none until the host has acknowledged some. */
uint32_t *link_reply_space(void);

/* Has that room wiped once the host has acknowledged its reply, or has gone. */
void link_mark_secret(void);

/* Whether a reply is still to be wiped. */
bool link_holds_a_secret(void);

/* Queues what was written there. */
void link_reply(enum reply kind, uint8_t tag, uint32_t bytes);

/* Sends what is due. Returns whether some is left. */
bool link_flush(void);
