// The far end of the SoC's gigabit Ethernet: a socket with one whole frame in each packet.
#pragma once

#include <cstdint>
#include <deque>
#include <sys/socket.h>
#include <vector>

#include "Vtop.h"
#include "ports.h"

#if ETHERNET

class Network {
  public:
    const int descriptor;

    // Frames take `delay` in each direction.
    Network(int descriptor, uint64_t delay) : descriptor(descriptor), delay(delay) {
    }

    // Called before each edge of the PHY's clock. Returns whether the cable was in use.
    bool cycle(Vtop &top, uint64_t now) {
        if (!top.clock_ethernet)
            return false;
        top.ethernet_rx_valid = !gap && !to_device.empty() && to_device.front().due <= now;
        top.ethernet_rx_last = false;
        gap -= gap > 0;
        if (top.ethernet_rx_valid) {
            const Bytes &frame = to_device.front().bytes;
            top.ethernet_rx_data = frame[given++];
            if (given == frame.size()) {
                top.ethernet_rx_last = true;
                to_device.pop_front();
                given = 0;
                gap = GAP_BYTES;
            }
        }

        // As on a cable, a pause ends the frame.
        if (top.ethernet_tx_valid) {
            leaving.push_back(top.ethernet_tx_data);
        } else if (!leaving.empty()) {
            to_host.push_back({now + delay, std::move(leaving)});
            leaving.clear();
        }
        return top.ethernet_rx_valid || top.ethernet_tx_valid;
    }

    bool in_transit() const {
        return !to_device.empty() || !to_host.empty();
    }

    // What finds no room is lost, in either direction.
    void exchange(uint64_t now) {
        for (; !to_host.empty() && to_host.front().due <= now; to_host.pop_front()) {
            const Bytes &frame = to_host.front().bytes;
            send(descriptor, frame.data(), frame.size(), MSG_DONTWAIT);
        }
        uint8_t bytes[LONGEST];
        for (ssize_t size; (size = recv(descriptor, bytes, sizeof bytes, MSG_DONTWAIT)) > 0;)
            if (to_device.size() < QUEUED)
                to_device.push_back({now + delay, Bytes(bytes, bytes + size)});
    }

  private:
    static constexpr size_t GAP_BYTES = 12, LONGEST = 16384, QUEUED = 1024;
    using Bytes = std::vector<uint8_t>;
    struct Frame {
        uint64_t due;
        Bytes bytes;
    };
    std::deque<Frame> to_device, to_host;
    Bytes leaving;
    size_t given = 0, gap = 0;
    uint64_t delay;
};

#else

struct Network {
    const int descriptor = -1;
    Network(int, uint64_t) {
    }
    bool cycle(Vtop &, uint64_t) {
        return false;
    }
    bool in_transit() const {
        return false;
    }
    void exchange(uint64_t) {
    }
};

#endif
