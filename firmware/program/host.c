#include "program/host.h"

#include "config.h"
#include "drivers/simulator.h"
#include "drivers/terminal.h"

void host_print_text(enum host_stream stream, const char *text) {
    while (*text)
        host_print(stream, *text++);
}

void host_print_number(enum host_stream stream, unsigned number, unsigned base) {
    if (number >= base)
        host_print_number(stream, number / base, base);
    host_print(stream, "0123456789abcdef"[number % base]);
}

#if IS_HOSTED
void host_print(enum host_stream stream, char character) {
    static const uint8_t calls[] = {[HOST_OUTPUT] = HOST_CALL_OUTPUT,
                                    [HOST_ERRORS] = HOST_CALL_ERRORS,
                                    [HOST_TRAP] = HOST_CALL_TRAP};
    simulator_call(calls[stream], (uint8_t)character);
}

int host_read(void) {
    return simulator_read();
}

void host_begin(void) {
    simulator_call(HOST_CALL_BEGIN, 0);
}

void host_exit(int status) {
    for (;;)
        simulator_call(HOST_CALL_EXIT, (uint8_t)status);
}
#else
#define CONTROL_D 4

_Noreturn void program_restart(void); /* In start.S. */

void host_print(enum host_stream stream, char character) {
    (void)stream;
    if (character == '\n')
        terminal_print('\r');
    terminal_print(character);
}

static char next_key(void) {
    char key;
    while (!terminal_next_key(&key)) {
    }
    return key;
}

/* Echoes, and takes CR, LF and CR LF alike, as a terminal's driver would. */
int host_read(void) {
    static char previous;
    char key = next_key();
    if (key == '\n' && previous == '\r')
        key = next_key();
    previous = key;
    if (key == CONTROL_D)
        return -1;
    key = key == '\r' ? '\n' : key;
    host_print(HOST_OUTPUT, key);
    return (unsigned char)key;
}

void host_begin(void) {
}

void host_exit(int status) {
    host_print_text(HOST_ERRORS, "\nexit status ");
    host_print_number(HOST_ERRORS, (uint8_t)status, 10);
    host_print_text(HOST_ERRORS, "; press a key to run again\n");
    for (char typed_ahead; terminal_next_key(&typed_ahead);) {
    }
    next_key();
    program_restart();
}
#endif
