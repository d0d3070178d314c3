// Any number of unrelated clocks, which may be stopped while their logic has no work.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

// Only rising edges act on the design, so all the clocks that rose fall together, straight after.
class Clocks {
  public:
    // With `busy`, the clock stops once none of those ports has been set for LINGER of its cycles.
    void add(uint8_t *pin, double hertz, std::vector<const uint8_t *> busy = {}) {
        uint64_t period = std::llround(1e12 / hertz);
        clocks.push_back({pin, period, period, busy, LINGER});
    }

    // Raises the clocks whose edge comes next. Returns its time in picoseconds.
    uint64_t rise() {
        uint64_t now = UINT64_MAX;
        for (const Clock &clock : clocks)
            now = std::min(now, clock.next);
        for (Clock &clock : clocks)
            if (clock.next == now) {
                *clock.pin = runs(clock);
                clock.next += clock.period;
            }
        return now;
    }

    // Returns whether any clock was high.
    bool fall() {
        bool any = false;
        for (Clock &clock : clocks) {
            any |= *clock.pin;
            *clock.pin = 0;
        }
        return any;
    }

    uint64_t longest_period() const {
        uint64_t longest = 0;
        for (const Clock &clock : clocks)
            longest = std::max(longest, clock.period);
        return longest;
    }

  private:
    // Time for a reset to end, for counters to cross, and for a core to wipe itself.
    static constexpr unsigned LINGER = 1024;

    struct Clock {
        uint8_t *pin;
        uint64_t period, next;
        std::vector<const uint8_t *> busy;
        unsigned cycles_left;
    };

    static bool runs(Clock &clock) {
        for (const uint8_t *port : clock.busy)
            if (*port)
                clock.cycles_left = LINGER;
        if (clock.busy.empty() || !clock.cycles_left)
            return clock.busy.empty();
        return clock.cycles_left--;
    }

    std::vector<Clock> clocks;
};
