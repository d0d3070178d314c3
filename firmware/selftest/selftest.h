/* Known-answer tests. */
#pragma once

#include <stdbool.h>

/* Runs every case of every engine on each of its working lanes, records the verdicts in `health`,
 * and disables the engines that fail. A lane that hangs costs only itself. Blocks; the conditions
 * of pattern.h apply. */
void selftest_run(void);

bool selftest_passed(void);
