/* What runs before and after `main`, and what picolibc needs of its system. */

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "drivers/buffer.h"
#include "drivers/deframer.h"
#include "drivers/system.h"
#include "link/link.h"
#include "program/events.h"
#include "program/host.h"
#include "scheduler/message.h"
#include "selftest/selftest.h"

#define EXPORTED __attribute__((used, externally_visible))
#define TRAP_STATUS 3

extern char hash_stack_bottom[], hash_stack_top[], hash_memory_end[]; /* From program.ld. */

static int put_output(char character, FILE *file) {
    host_print(file == stderr ? HOST_ERRORS : HOST_OUTPUT, character);
    return (unsigned char)character;
}

static int get_input(FILE *file) {
    (void)file;
    int byte = host_read();
    if (IS_HOSTED && byte == HOST_INPUT_FAILED) {
        errno = EIO;
        return _FDEV_ERR;
    }
    return byte == HOST_INPUT_ENDED ? _FDEV_EOF : byte;
}

static FILE input = FDEV_SETUP_STREAM(NULL, get_input, NULL, _FDEV_SETUP_READ);
static FILE output = FDEV_SETUP_STREAM(put_output, NULL, NULL, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(put_output, NULL, NULL, _FDEV_SETUP_WRITE);
EXPORTED FILE *const stdin = &input;
EXPORTED FILE *const stdout = &output;
EXPORTED FILE *const stderr = &errors;

EXPORTED void _exit(int status) {
    host_exit(status);
}

/* `abort` and `raise` end here. The status is the one that a shell would show. */
EXPORTED __attribute__((weak)) int kill(pid_t process, int signal) {
    (void)process;
    host_exit(128 + signal);
}

EXPORTED __attribute__((weak)) pid_t getpid(void) {
    return 1;
}

/* The self-test calls this to keep a host waiting. A program has no such host. */
bool link_stall(void) {
    return true;
}

EXPORTED void hash_start_up(void) {
    deframer_hold(true);
    /* A reset leaves block RAM as it was. The self-test borrows the ring, so that comes after it.
     */
    buffer_clear(RING_BYTES, BUFFER_BYTES - RING_BYTES);
    messages_reset();
    selftest_run(0);
    dma_set_checking(false); /* No host knows a checksum. */
    events_clear_lanes();
    buffer_clear(0, (uint32_t)(hash_memory_end - (char *)buffer_memory));
    system_show(false, selftest_passed());
    for (uint32_t i = 0; i < ENGINE_COUNT; i++)
        if (health[i].disabled) {
            host_print_text(HOST_ERRORS, engines[i].name);
            host_print_text(HOST_ERRORS, " failed its self-test, and gives no digests\n");
        }
    host_begin();
}

static void print_address(const char *label, uint32_t address) {
    host_print_text(HOST_TRAP, label);
    host_print_text(HOST_TRAP, " 0x");
    host_print_number(HOST_TRAP, address, 16);
}

/* The arguments are the registers mcause, mepc, mtval, ra and sp. */
EXPORTED _Noreturn void hash_report_trap(uint32_t cause, uint32_t at, uint32_t value,
                                         uint32_t caller, const char *stack) {
    static const char *const causes[] = {
        "misaligned jump",     "jump to where there is no code",
        "illegal instruction", "breakpoint",
        "misaligned load",     "load access fault",
        "misaligned store",    "store access fault",
    };
    bool overflow = stack < hash_stack_bottom || stack > hash_stack_top;
    host_print_text(HOST_TRAP, "trap: ");
    if (overflow) {
        host_print_text(HOST_TRAP, "stack overflow (the stack has ");
        host_print_number(HOST_TRAP, (uint32_t)(hash_stack_top - hash_stack_bottom), 10);
        host_print_text(HOST_TRAP, " bytes)");
    } else {
        host_print_text(HOST_TRAP, cause < 8 ? causes[cause] : "environment call");
    }
    if (!overflow && cause >= 4 && cause < 8)
        print_address(" of address", value);
    print_address(" at", at);
    if (cause == 1)
        print_address(", to return to", caller);
    host_print(HOST_TRAP, '\n');
    host_exit(TRAP_STATUS);
}
