/* What plain padded hashing shares with HMAC. */
#pragma once

#include "scheduler/stages.h"

/* Takes the salt, if there is one. Returns false while it has not come, or if it has the
 * wrong size, in which case the message has failed. */
bool padded_take_salt(struct message *message);

/* Starts a hash, salted if the engine takes a salt. Its digest will go to the address `result`. */
void padded_begin(struct message *message, uint32_t result);
