/* What plain padded hashing shares with HMAC. */
#pragma once

#include "scheduler/stages.h"

/* Takes the salt, if there is one. Returns false while it has not come, or if it has the
 * wrong size, in which case the message has failed. */
bool padded_take_salt(struct message *message);

/* Starts a hash, salted if the engine takes a salt. Its digest will go to the address `result`. */
void padded_begin(struct message *message, uint32_t result);

/* For a message that has no argument but a salt. It serves records and saved state too. */
stage *padded_first_stage(const struct parameters *parameters);

/* Absorbs the rest of the string, and goes on with `padded_output`. */
stage padded_absorb;

/* Gives the string's result, and squeezes out more if the output is longer. `count` must be 0. */
stage padded_output;
