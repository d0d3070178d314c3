/* The modes: how a message is turned into blocks. Each is a chain of stages. */
#pragma once

#include "scheduler/parameters.h"

/* Checks the parameters, fills in the defaults, and picks the first stage. */
enum refusal parameters_complete(struct parameters *parameters);

/* A mode's share of `parameters_complete`. */
typedef enum refusal mode_check(struct parameters *parameters);
mode_check padded_check, sponge_check, hmac_check, skein_check;
