/* The modes: how a message from the link is turned into blocks. Each is a chain of stages. */
#pragma once

#include "scheduler/parameters.h"

/* Checks the parameters, fills in the defaults, and picks the first stage. A stage refuses an
 * argument of the wrong size. */
enum refusal parameters_complete(struct parameters *parameters);
