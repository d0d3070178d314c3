/* Saved state: a message may start from a state that the host kept, and may end by giving its state
 * in place of a digest. It works alike for every family. The device keeps nothing in between. */
#pragma once

#include "modes/records.h"

/* The share of `parameters_complete` that concerns saving and resuming. It comes last. */
enum refusal state_check(struct parameters *parameters);

/* Takes the state, if the message resumes. Returns false while it has not come, or if it has the
 * wrong size, in which case the message has failed. */
bool state_take(struct message *message);

/* Absorbs the message proper, whose string has just been begun, and from the state if it resumes.
 * Then it gives the state if the message saves, and else goes on with `absorbing`. A mode's own
 * `prefix_bytes` have gone into the state ahead of the message. */
enum progress state_absorb(struct message *message, uint32_t prefix_bytes, stage *absorbing);

/* Makes the pass start each record from the state. */
void state_resume_pass(const struct message *message, struct records_pass *pass);
