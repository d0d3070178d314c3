/* The serial line for a person at a terminal. */
#pragma once

#include <stdbool.h>

/* Prints the banner, runs the self-test and prints its verdict. */
void console_start(void);

/* Takes a key, if one was typed, and says whether one was. */
bool console_poll(void);
