// Runs a user's program, on this process's own standard streams. soc/sim/running.py starts it with:
// a socket, the most cycles or 0, the address of the trap handler, the lowest stack pointer to
// allow, a file for waveforms, and each clock in hertz.
//
// It ends by sending two lines to the socket. The first is "CYCLES LOWEST_STACK_POINTER". The
// second is "exit STATUS", "limit ADDRESS", "overflow ADDRESS", "output ERRNO", or the text of a
// trap. It also ends, and sends nothing, once the socket has been closed at the other end.

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <poll.h>
#include <string>
#include <unistd.h>

#include "host.h"
#include "soc.h"

constexpr unsigned FLUSH_CYCLES = 1 << 14;

// Follows the program from the end of the self-test to its exit or its trap.
struct Watch {
    void cycle(const Vtop &top) {
        running &= top.finished_address != trap_handler;
        if (running) {
            cycles++;
            // Only a fall counts, as the watch starts within the self-test's last frames.
            if (top.stack_pointer < stack_pointer)
                lowest = std::min(lowest, top.stack_pointer);
        }
        stack_pointer = top.stack_pointer;
        if (top.finished_address)
            address = top.finished_address;
    }

    uint32_t trap_handler;
    bool running = false;
    uint64_t cycles = 0;
    uint32_t address = 0, stack_pointer = 0, lowest = UINT32_MAX;
};

class Host {
  public:
    Host(int socket, uint64_t limit, uint32_t trap_handler, uint32_t stack_limit)
        : socket(socket), limit(limit), stack_limit(stack_limit), watch{trap_handler} {
    }

    // Called before each edge of the CPU's clock. Returns false when the run is over.
    bool cycle(Vtop &top) {
        if (top.host_calls)
            serve(top);
        watch.cycle(top);
        if (++cycles % FLUSH_CYCLES == 0 && !over)
            flush(), wait_for(-1, 0);
        if (watch.lowest < stack_limit)
            end("overflow " + std::to_string(watch.address));
        if (limit && watch.running && watch.cycles == limit)
            end("limit " + std::to_string(watch.address));
        return !over;
    }

  private:
    void serve(Vtop &top) {
        switch (top.host_kind) {
        case HOST_CALL_OUTPUT:
            putchar(top.host_byte);
            break;
        case HOST_CALL_ERRORS:
            flush();
            fputc(top.host_byte, stderr);
            break;
        case HOST_CALL_TRAP:
            trap += static_cast<char>(top.host_byte);
            break;
        case HOST_CALL_INPUT:
            top.host_answer = next_byte();
            break;
        case HOST_CALL_BEGIN:
            watch.running = true;
            break;
        case HOST_CALL_EXIT:
            end(trap.empty() ? "exit " + std::to_string(top.host_byte) : trap);
        }
    }

    int next_byte() {
        if (next >= filled) {
            flush();
            next = 0;
            do
                filled = wait_for(STDIN_FILENO, -1) ? read(STDIN_FILENO, input, sizeof input) : 0;
            while (filled < 0 && (errno == EINTR || errno == EAGAIN));
        }
        if (next < filled)
            return input[next++];
        return filled < 0 ? HOST_INPUT_FAILED : HOST_INPUT_ENDED;
    }

    // Returns false if the socket has closed.
    bool wait_for(int descriptor, int milliseconds) {
        pollfd watched[] = {{socket, POLLIN, 0}, {descriptor, POLLIN, 0}};
        poll(watched, 2, milliseconds);
        over |= watched[0].revents != 0;
        return !over;
    }

    void flush() {
        if (fflush(stdout) || ferror(stdout))
            send("output " + std::to_string(errno));
    }

    void end(const std::string &reason) {
        flush();
        send(reason);
    }

    void send(const std::string &reason) {
        if (!over)
            dprintf(socket, "%" PRIu64 " %u\n%s", watch.cycles, watch.lowest, reason.c_str());
        over = true;
    }

    int socket;
    uint64_t limit, cycles = 0;
    uint32_t stack_limit;
    Watch watch;
    bool over = false;
    std::string trap;
    uint8_t input[4096];
    long next = 0, filled = 0;
};

int main(int, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    Verilated::traceEverOn(VM_TRACE);
    Vtop top;
    Host host(atoi(argv[1]), strtoull(argv[2], nullptr, 10), atol(argv[3]), atol(argv[4]));
    Waveform waveform(top, argv[5]);
    Clocks clocks;
    add_clocks(clocks, top, argv + 6);

    const uint64_t reset_time = 8 * clocks.longest_period();
    for (;;) {
        uint64_t now = clocks.rise();
        top.reset = now <= reset_time;
        if (top.clock_sys && !top.reset && !host.cycle(top))
            break;
        evaluate(top, clocks, waveform, now);
    }
    top.final();
}
