/* Where a program's input and output go: to `hashsoc run`, or to a board's serial port.
 * The simulator's C++ harness includes this too, for the answers of `host_read`. */
#pragma once

#include <stdbool.h>

enum host_stream { HOST_OUTPUT, HOST_ERRORS, HOST_TRAP };

/* Blocks while the line is busy. */
void host_print(enum host_stream stream, char character);

enum { HOST_INPUT_ENDED = -1, HOST_INPUT_FAILED = -2 };

/* The next byte of input, or one of those. Blocks. */
int host_read(void);

/* Says that the self-test is over, and that the program's own cycles start. */
void host_begin(void);

/* Ends the simulation. A board shows the status, and runs the program again at the next key. */
__attribute__((noreturn)) void host_exit(int status);

void host_print_text(enum host_stream stream, const char *text);
void host_print_number(enum host_stream stream, unsigned number, unsigned base);
