/* Hashes one BLAKE3 message through the scheduler alone, as a program on the chip does: in pieces
 * of any size, and from any position. Byte i of each string is i modulo 251.
 *
 * The arguments are the engine, the mask of arguments, the bits of output, the chunks to skip, and
 * then each piece's bits. A dot behind that number ends a string. It prints the output in
 * hexadecimal, and the refusal. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "modes/blake3/blake3.c"
#include "modes/modes.h"

static bool print(struct message *message, uint32_t address, uint32_t bytes, bool final) {
    for (uint32_t i = 0; i < bytes; i++)
        printf("%02x", buffer_byte(address + i));
    if (final)
        printf(" %d\n", message->refusal);
    return true;
}

int main(int count, char **words) {
    const struct hash_engine *engine = &engines[atoi(words[1])];
    struct parameters parameters = {.engine = engine,
                                    .algorithm = engine->algorithms,
                                    .arguments = atoi(words[2]),
                                    .output_bits = atoi(words[3])};
    struct message *message = messages;
    messages_reset();
    if ((message->refusal = parameters_complete(&parameters)))
        return !print(message, 0, 0, true);
    assert(!message_open(message, &parameters, print));
    message_wake(message);
    tree_of(message)->position = strtoull(words[4], NULL, 10) * CHUNK_BITS;

    /* Two pieces are in use at a time, each in a half of the ring, where it wraps. */
    static struct piece pieces[2];
    uint32_t offset = 0;
    for (int i = 5; i < count && message->open; i++) {
        struct piece *piece = &pieces[i % 2];
        while (piece->users)
            messages_poll();
        char *end;
        *piece = (struct piece){.address = i % 2 * RING_BYTES / 2 + i * 3072 % (RING_BYTES / 2),
                                .bits = strtoul(words[i], &end, 10),
                                .ring = RING_LOG2 - 1};
        piece->ends = *end == '.';
        for (uint32_t at = 0; at < piece->bits / 8; at++)
            *buffer_bytes(piece_address(piece, at)) = offset++ % 251;
        offset *= !piece->ends;
        if (message->open)
            message_append(message, piece);
    }
    while (messages_poll()) {
    }
    assert(!message->in_use && !pieces[0].users && !pieces[1].users);

    /* A key, or what was derived from one, leaves no more than the last output behind. */
    for (uint32_t at = 0; parameters.arguments && at < engine->shared_space_bytes; at += 4)
        assert(!buffer_word(engine->shared_space + at));
    for (uint32_t at = 32; parameters.arguments && at < engine->workspace_bytes; at += 4)
        assert(!buffer_word(engine->workspace + at));
}
