#include "link/console.h"

#include <stddef.h>

#include "attributes.h"
#include "drivers/ethernet.h"
#include "drivers/terminal.h"
#include "link/link.h"
#include "link/protocol.h"
#include "scheduler/message.h"
#include "selftest/selftest.h"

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
          "selftest  known-answer tests on every lane\n");
    if (HAS_ETHERNET)
        print("ip        the IP address; `ip A.B.C.D` changes it until the next reset\n");
    print("To hash files, close this terminal and run `hashsoc sum -d PORT`.\n");
}

static void show_address(void) {
    print("udp://");
    for (int shift = 24; shift >= 0; shift -= 8)
        print_number(ethernet_address() >> shift & 0xff, shift ? "." : "\n");
}

static RARE void show_disabled_lanes(const struct hash_engine *engine) {
    for (uint32_t i = 0; i < engine->lanes; i++)
        if (lane_is_disabled(&lanes[engine->first_lane + i])) {
            print("  lane ");
            print_number(i, " hung, DISABLED\n");
        }
}

static void show_info(void) {
    print("CPU at ");
    print_number(CPU_HZ / 1000000, " MHz, buffer of ");
    print_number(BUFFER_BYTES, " bytes\n");
    for (const struct hash_engine *engine = engines; engine < engines + ENGINE_COUNT; engine++) {
        print(engine->name);
        print(health[engine->index].disabled ? " (DISABLED): " : ": ");
        print_number(engine->lanes, engine->lanes == 1 ? " lane at " : " lanes at ");
        print_number(engine->clock_hz / 1000000, " MHz;");
        for (uint32_t i = 0; i < engine->algorithm_count; i++) {
            print(" ");
            print(engine->algorithms[i].name);
        }
        print("\n");
        show_disabled_lanes(engine);
    }
}

static RARE void show_selftest(void) {
    link_hang_up();
    protocol_reset();
    selftest_run(0);
    for (uint32_t i = 0; i < ENGINE_COUNT; i++) {
        print(engines[i].name);
        print(": ");
        print_number(health[i].passed, " passed, ");
        print_number(health[i].failed, health[i].disabled ? " failed, DISABLED\n" : " failed\n");
        show_disabled_lanes(&engines[i]);
    }
    print(selftest_passed() ? "self-test passed\n" : "self-test FAILED\n");
}

static const char *skip_spaces(const char *text) {
    while (*text == ' ')
        text++;
    return text;
}

/* What follows this word at the start of the line, in any letter case; or none. */
static const char *line_after(const char *word) {
    const char *text = skip_spaces(line);
    for (; *word; text++, word++)
        if ((*text | 0x20) != *word)
            return NULL;
    return *text && *text != ' ' ? NULL : skip_spaces(text);
}

static bool line_is(const char *command) {
    const char *rest = line_after(command);
    return rest && !*rest;
}

/* 0, unless it is an address that a device can have. */
static uint32_t read_address(const char *text) {
    uint32_t address = 0;
    for (int part = 0; part < 4; part++) {
        uint32_t value = 0, digits = 0;
        for (; *text >= '0' && *text <= '9' && digits < 3; digits++)
            value = 10 * value + (uint32_t)(*text++ - '0');
        if (!digits || value > 255 || (part < 3 && *text++ != '.'))
            return 0;
        address = address << 8 | value;
    }
    uint32_t network = address >> 24;
    return *skip_spaces(text) || !network || network == 127 || network >= 224 ? 0 : address;
}

static void run_ip(const char *argument) {
    uint32_t address = read_address(argument);
    if (address)
        ethernet_set_address(address);
    if (address || !*argument)
        show_address();
    else
        print("not an address for a device; try ip 192.168.1.50\n");
}

static RARE void run_line(void) {
    print("\n");
    line[line_length] = '\0';
    if (line_is("help"))
        show_help();
    else if (line_is("info"))
        show_info();
    else if (line_is("selftest"))
        show_selftest();
    else if (HAS_ETHERNET && line_after("ip"))
        run_ip(line_after("ip"));
    else if (*skip_spaces(line))
        print("unknown command; try help\n");
    line_length = 0;
    print("> ");
}

void console_start(void) {
    print("\nhashsoc on " DEVICE_NAME ", build " BUILD_ID "\n");
    if (HAS_ETHERNET)
        show_address();
    show_selftest();
    print("> ");
}

static COLD void take_key(char key) {
    if (link_has_remote_host())
        return;
    if (key == '\r' || (key == '\n' && previous_key != '\r')) {
        run_line();
    } else if ((key == '\b' || key == DELETE) && line_length) {
        line_length--;
        print("\b \b");
    } else if (key >= ' ' && key < DELETE && line_length < sizeof line - 1) {
        line[line_length++] = key;
        terminal_print(key);
    }
    previous_key = key;
}

bool console_poll(void) {
    char key;
    if (!terminal_next_key(&key))
        return false;
    take_key(key);
    return true;
}
