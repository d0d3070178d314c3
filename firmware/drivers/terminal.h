/* The serial line as plain text. While a host uses it, no key arrives and printing does nothing. */
#pragma once

#include <stdbool.h>

/* Takes the oldest key, if there is one. Does not block. */
bool terminal_next_key(char *key);

/* Blocks while the line is busy. */
void terminal_print(char character);

/* The host has left: hear and speak again. */
void terminal_wake(void);
