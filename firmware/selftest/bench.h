/* Timing an engine with no link in the way. */
#pragma once

#include "link/options.h"

/* Hashes the pattern messages that `options` ask for. Leaves the CPU cycles that this took, as two
 * words, and then the digests in the `bytes` from PATTERN_DIGESTS. Blocks; the conditions of
 * pattern.h apply. */
enum refusal bench_run(const struct options *options, uint32_t *bytes);
