/* The modes: how a message is turned into blocks. Each is a chain of stages. */
#pragma once

#include "scheduler/parameters.h"

/* Checks the parameters, fills in the defaults, and picks the first stage. */
enum refusal parameters_complete(struct parameters *parameters);

/* A mode's share of `parameters_complete`: CONSTRUCTION_NAME has the function `name_check`. Any
 * argument or tree that the algorithm does not declare has been refused before. It refuses what
 * else cannot be, and sets `start`. A stage refuses an argument of the wrong size. */
typedef enum refusal mode_check(struct parameters *parameters);
