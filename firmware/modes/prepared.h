/* With no arguments, the early calls of a chained construction give the same chaining value for
 * every message of one algorithm and length of output. The first output call has the same input
 * too. So a lane keeps both in its workspace, and its next such message writes neither: that is
 * one call less, and no wait before the output call. */
#pragma once

#include "scheduler/message.h"

/* Whether such messages may use a prepared lane. Their output must be one result at most. */
bool prepared_suits(const struct parameters *parameters);

/* Whether the lane's message before left it prepared for this one. */
bool prepared_is_ready(const struct message *message);

/* Follows the early calls: prepares the lane, and goes on with `prepared_start`. */
stage prepared_set_up;

/* Runs the message's call and its output call. */
stage prepared_start;
