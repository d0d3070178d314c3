/* Time, and what the firmware shows to the outside. No call blocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

uint64_t system_cycles(void);

/* The low half of that count, which is quicker to read. */
uint32_t system_ticks(void);

/* `idle` promises that nothing will happen until a byte arrives. */
void system_show(bool idle, bool passed);
