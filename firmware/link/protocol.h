/* The host's requests. */
#pragma once

#include <stdbool.h>

/* Drops everything that a host has asked for. */
void protocol_reset(void);

/* Does whatever can be done now. Returns whether there is more. */
bool protocol_poll(void);
