/* Runs examples/slh_dsa on the cases of standard input. A case is a letter and its fields; a field
 * is its size in two bytes, or 0xffff for none, and then its bytes. Each answer is a line of hex.
 */

#include <stdio.h>

#include "slh_dsa.h"

static uint8_t memory[40000], signature[SLH_SIGNATURE_BYTES];
static size_t used, size;

static void *field(void) {
    size = getchar();
    size |= getchar() << 8;
    if (size == 0xffff)
        return size = 0, NULL;
    used += fread(memory + used, 1, size, stdin);
    return memory + used - size;
}

static struct slh_message read_message(void) {
    struct slh_message message = {.data = field()};
    message.size = size;
    message.context = field();
    message.context_bytes = (uint8_t)size;
    return message;
}

static void answer(const void *bytes, size_t count) {
    for (const uint8_t *byte = bytes; count--; byte++)
        putchar("0123456789ABCDEF"[*byte >> 4]), putchar("0123456789ABCDEF"[*byte & 15]);
    putchar('\n');
}

int main(void) {
    for (int letter; used = 0, (letter = getchar()) != EOF;) {
        void *key = field();
        if (letter == 'k') {
            if (slh_make_key(key))
                return 1;
            answer(key, sizeof(struct slh_secret_key));
            continue;
        }
        struct slh_message message = read_message();
        const uint8_t *last = field();
        if (letter == 'v')
            answer(&(bool){slh_verify(key, &message, last, size)}, 1);
        else if (slh_sign(key, &message, last, signature))
            return 1;
        else
            answer(signature, sizeof signature);
    }
    return 0;
}
