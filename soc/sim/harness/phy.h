// The two forms of the SoC's serial port. `cycle` is called before each edge of the CPU's clock,
// and returns whether the line was in use.
#pragma once

#include "Vtop.h"
#include "line.h"
#include "ports.h"

#if SERIAL_PINS

// A UART, 8N1, timed by itself as a host's adapter is.
class Phy {
  public:
    explicit Phy(double baud) : bit_time(1e12 / baud) {
    }

    bool cycle(Vtop &top, Line &line, uint64_t now) {
        if (now >= send_next) {
            if (!sending && !line.to_device.empty()) {
                sending = 1 << 9 | line.to_device.front() << 1;
                line.to_device.pop_front();
            }
            top.rx_pin = sending ? sending & 1 : 1;
            send_next = sending ? send_next + bit_time : now;
            sending >>= 1;
        }

        if (!bits_to_come && !top.tx_pin) {
            bits_to_come = 9;
            sample_next = now + 1.5 * bit_time;
        } else if (bits_to_come && now >= sample_next) {
            sample_next += bit_time;
            if (--bits_to_come)
                received = received >> 1 | top.tx_pin << 7;
            else if (top.tx_pin)
                line.send(received, now);
        }
        return sending || bits_to_come;
    }

  private:
    double bit_time, send_next = 0, sample_next = 0;
    unsigned sending = 0, bits_to_come = 0;
    uint8_t received = 0;
};

#else

// A byte in every cycle, in each direction.
class Phy {
  public:
    explicit Phy(double) {
    }

    bool cycle(Vtop &top, Line &line, uint64_t now) {
        top.rx_valid = top.rx_ready && !line.to_device.empty();
        if (top.rx_valid) {
            top.rx_data = line.to_device.front();
            line.to_device.pop_front();
        }
        if (top.tx_valid)
            line.send(top.tx_data, now);
        return top.rx_valid || top.tx_valid;
    }
};

#endif
