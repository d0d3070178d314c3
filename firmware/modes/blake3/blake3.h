/* BLAKE3's tree, for messages from the link. */
#pragma once

#include "scheduler/parameters.h"

/* Its share of `parameters_complete`. */
void blake3_complete(struct parameters *parameters);
