/* Runs a message from the link as the calls that its construction describes. */
#pragma once

#include "scheduler/parameters.h"

/* For any algorithm but BLAKE3. It serves trees, records and saved state too. */
stage *calls_first_stage(const struct parameters *parameters);
