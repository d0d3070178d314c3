/* Runs a script twice from power-on, with different bytes in the messages that it calls secret.
 * All else that the device says must be the same, or one message has reached into another. */

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "fuzz.h"

/* The variables of the firmware and of the stand-ins, but not of this file; see state.ld. */
extern uint64_t state_start[], state_end[];

int firmware_main(void);

static jmp_buf power_cut;
static uint32_t transcript;

void require(bool holds, const char *rule) {
    if (holds)
        return;
    fprintf(stderr, "broken rule: %s\n", rule);
    abort();
}

void observe(const void *data, size_t bytes) {
    if (bytes)
        transcript = crc32(transcript, data, bytes);
}

void end_run(void) {
    longjmp(power_cut, 1);
}

/* ASan's guard bytes lie between the variables. */
__attribute__((no_sanitize("address", "undefined"))) static void clear_state(void) {
    for (volatile uint64_t *word = state_start; word != state_end; word++)
        *word = 0;
}

static uint32_t run(const uint8_t *script, size_t bytes, uint8_t disguise) {
    clear_state();
    transcript = 0;
    script_start(script, bytes, disguise);
    if (!setjmp(power_cut))
        firmware_main();
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *script, size_t bytes) {
    uint32_t first = run(script, bytes, 0);
    require(run(script, bytes, 0xff) == first, "no reply depends on another message's data");
    return 0;
}
