#include "terminal.h"

#include "registers.h"

bool terminal_next_key(char *key) {
    uint32_t word = REGISTER(SERIAL_KEY);
    if (!FIELD_OF(SERIAL_KEY_VALID, word))
        return false;
    *key = (char)FIELD_OF(SERIAL_KEY_DATA, word);
    REGISTER(SERIAL_NEXT_KEY) = 1;
    return true;
}

void terminal_print(char character) {
    while (REGISTER(SERIAL_FULL)) {
    }
    REGISTER(SERIAL_PRINT) = (uint8_t)character;
}

void terminal_wake(void) {
    REGISTER(SERIAL_WAKE) = 1;
}
