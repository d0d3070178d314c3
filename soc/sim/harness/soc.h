// The SoC's clocks and waveforms, for both harnesses.
#pragma once

#include "Vtop.h"
#include "clocks.h"
#include "ports.h"

#if VM_TRACE
#include <verilated_fst_c.h>

class Waveform {
  public:
    Waveform(Vtop &top, const char *path) {
        top.trace(&file, 99);
        file.open(path);
    }
    ~Waveform() {
        file.close();
    }
    void record(uint64_t time) {
        if (time > latest)
            file.dump(latest = time);
    }

  private:
    VerilatedFstC file;
    uint64_t latest = 0;
};
#else
struct Waveform {
    Waveform(Vtop &, const char *) {
    }
    void record(uint64_t) {
    }
};
#endif

// An engine's clock stops while the DMA has no work for it, and the DMA's while it has none at all.
// So idle engines cost no time. A waveform shows every clock running, as on a board.
static void add_clocks(Clocks &clocks, Vtop &top, char **hertz) {
    using Ports = std::vector<const uint8_t *>;
    const struct { uint8_t *clock, *busy; } engines[] = {ENGINE_CLOCKS(top)};
    clocks.add(&top.clock_sys, atof(hertz[0]));
    Ports any;
    for (const auto &engine : engines) {
        clocks.add(engine.clock, atof(hertz[2 + any.size()]),
                   VM_TRACE ? Ports{} : Ports{engine.busy});
        any.push_back(engine.busy);
    }
    clocks.add(&top.clock_dma, atof(hertz[1]), VM_TRACE ? Ports{} : any);
}

// Simulates the clock edges that `clocks.rise` has made at `now`, and their fall.
static inline void evaluate(Vtop &top, Clocks &clocks, Waveform &waveform, uint64_t now) {
    constexpr uint64_t high_time = 400;
    top.eval();
    waveform.record(now);
    if (clocks.fall())
        top.eval();
    waveform.record(now + high_time);
}
