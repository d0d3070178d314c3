// Any number of unrelated clocks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

// Only rising edges act on the design, so all the clocks that rose fall together, straight after.
class Clocks {
  public:
    void add(uint8_t *pin, double hertz) {
        uint64_t period = std::llround(1e12 / hertz);
        clocks.push_back({pin, period, period});
    }

    // Raises the clocks whose edge comes next. Returns its time in picoseconds.
    uint64_t rise() {
        uint64_t now = UINT64_MAX;
        for (const Clock &clock : clocks)
            now = std::min(now, clock.next);
        for (Clock &clock : clocks)
            if (clock.next == now) {
                *clock.pin = 1;
                clock.next += clock.period;
            }
        return now;
    }

    void fall() {
        for (Clock &clock : clocks)
            *clock.pin = 0;
    }

    uint64_t longest_period() const {
        uint64_t longest = 0;
        for (const Clock &clock : clocks)
            longest = std::max(longest, clock.period);
        return longest;
    }

  private:
    struct Clock {
        uint8_t *pin;
        uint64_t period, next;
    };
    std::vector<Clock> clocks;
};
