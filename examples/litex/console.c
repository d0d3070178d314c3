/* Connects picolibc's standard output to LiteX's UART. A program that uses LiteX's own C library
 * does not need this file. */
#include <generated/csr.h>
#include <stdio.h>

static int put(char character, FILE *file) {
    if (character == '\n')
        put('\r', file);
    while (uart_txfull_read()) {
    }
    uart_rxtx_write(character);
    return (unsigned char)character;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;
