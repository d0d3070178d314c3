#include "console.h"

#include "drivers/terminal.h"
#include "link.h"
#include "message.h"
#include "protocol.h"
#include "selftest.h"

#define DELETE 0x7f

static char line[32];
static uint32_t line_length;
static char previous_key;

static void print(const char *text) {
    for (; *text; text++) {
        if (*text == '\n')
            terminal_print('\r');
        terminal_print(*text);
    }
}

static void print_number(uint32_t number, const char *then) {
    if (number >= 10)
        print_number(number / 10, "");
    terminal_print((char)('0' + number % 10));
    print(then);
}

static void show_help(void) {
    print("help      this list\n"
          "info      what this device holds\n"
          "selftest  known-answer tests on every lane\n"
          "To hash files, close this terminal and run `hashsoc sum -d PORT`.\n");
}

static void show_info(void) {
    print("CPU at ");
    print_number(CPU_HZ / 1000000, " MHz, buffer of ");
    print_number(BUFFER_BYTES, " bytes\n");
    for (const struct engine *engine = engines; engine < engines + ENGINE_COUNT; engine++) {
        print(engine->name);
        print(health[engine->index].disabled ? " (DISABLED): " : ": ");
        print_number(engine->lanes, engine->lanes == 1 ? " lane at " : " lanes at ");
        print_number(engine->clock_hz / 1000000, " MHz;");
        for (uint32_t i = 0; i < engine->algorithm_count; i++) {
            print(" ");
            print(engine->algorithms[i].name);
        }
        print("\n");
    }
}

static void show_selftest(void) {
    link_hang_up();
    protocol_reset();
    selftest_run();
    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        print(engines[i].name);
        print(": ");
        print_number(health[i].passed, " passed, ");
        print_number(health[i].failed, health[i].disabled ? " failed, DISABLED\n" : " failed\n");
    }
    print(selftest_passed() ? "self-test passed\n" : "self-test FAILED\n");
}

static bool line_is(const char *command) {
    uint32_t at = 0, end = line_length;
    while (at < end && line[at] == ' ')
        at++;
    while (at < end && line[end - 1] == ' ')
        end--;
    for (; at < end && *command; at++, command++)
        if ((line[at] | 0x20) != *command)
            return false;
    return at == end && !*command;
}

static void run_line(void) {
    print("\n");
    if (line_is("help"))
        show_help();
    else if (line_is("info"))
        show_info();
    else if (line_is("selftest"))
        show_selftest();
    else if (!line_is(""))
        print("unknown command; try help\n");
    line_length = 0;
    print("> ");
}

void console_start(void) {
    print("\nhashsoc on " DEVICE_NAME ", build " BUILD_ID "\n");
    show_selftest();
    print("> ");
}

bool console_poll(void) {
    char key;
    if (!terminal_next_key(&key))
        return false;
    if (key == '\r' || (key == '\n' && previous_key != '\r')) {
        run_line();
    } else if ((key == '\b' || key == DELETE) && line_length) {
        line_length--;
        print("\b \b");
    } else if (key >= ' ' && key < DELETE && line_length < sizeof line) {
        line[line_length++] = key;
        terminal_print(key);
    }
    previous_key = key;
    return true;
}
