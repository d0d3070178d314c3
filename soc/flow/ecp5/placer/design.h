// The design that is placed, as `problem.py` writes it. Lengths are in tiles, and times in ns.
//
// Every result must be the same on every computer. So the placer has its own random numbers, sorts
// only stably, and uses no function of the C library that may round differently, such as `exp`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <istream>
#include <vector>

constexpr int NONE = -1;

// The letters by which the problem names what a tile holds.
constexpr char LOGIC = 'L', BLOCK_RAM = 'B', FIXED = 'F';

// A tile has 8 slots for LUTs, then 8 for their flip-flops, and then one for any other cell.
constexpr int LUTS = 8, OTHER_SLOT = 2 * LUTS, SLOTS = OTHER_SLOT + 1;

struct Point {
    float x = 0, y = 0;
};

struct Cell {
    int block, offset, slot; // It lies `offset` tiles to the right of its block.
    // Cells in one tile must have the same controls, and those in one slice also the same enable.
    // A 0 suits all.
    int polarity, clock_and_reset, enable;
    int inputs = 0;
};

// Cells that move together. A rigid block keeps its slots and shares no tile with another rigid
// block. Any other is one LUT, one flip-flop, or both.
struct Block {
    char site;
    bool rigid;
    Point start; // Only of a fixed block.
    int width = 1;
    std::vector<int> cells;
};

// The way from a net's driver to one of its sinks.
struct Arc {
    int from, to;
    int launch, capture; // The clocks of the registers at its ends, or NONE.
    float logic_delay;
    float wire_scale; // It is 0 for a dedicated wire, such as a carry.
};

struct Net {
    std::vector<int> cells; // One for each tile of each block.
    float weight;           // Its wire's length, over the half perimeter of its bounding box.
};

struct Design {
    int width, height;
    std::vector<char> sites;
    std::vector<float> periods;
    std::vector<Block> blocks;
    std::vector<Cell> cells;
    std::vector<Arc> arcs;
    std::vector<Net> nets;

    explicit Design(std::istream &in) {
        in >> width >> height;
        sites.resize(width * height);
        for (char &site : sites)
            in >> site;
        for (float &period : sized(periods, in))
            in >> period;
        for (Block &block : sized(blocks, in))
            in >> block.site >> block.rigid >> block.start.x >> block.start.y;
        for (Cell &cell : sized(cells, in)) {
            in >> cell.block >> cell.offset >> cell.slot;
            in >> cell.polarity >> cell.clock_and_reset >> cell.enable;
            Block &block = blocks[cell.block];
            block.cells.push_back(&cell - cells.data());
            block.width = std::max(block.width, cell.offset + 1);
        }
        for (Arc &arc : sized(arcs, in)) {
            in >> arc.from >> arc.to >> arc.launch >> arc.capture;
            in >> arc.logic_delay >> arc.wire_scale;
            cells[arc.to].inputs += arc.wire_scale > 0;
        }
        for (Net &net : sized(nets, in)) {
            for (int &cell : sized(net.cells, in))
                in >> cell;
            net.weight = std::max(1.f, 0.3f + 0.36f * std::sqrt(float(net.cells.size())));
        }
    }

    int tiles() const {
        return width * height;
    }

    // The share of the slots for LUTs and flip-flops that the cells need.
    float fullness() const {
        return float(cells.size()) / (2 * LUTS * std::count(sites.begin(), sites.end(), LOGIC));
    }

    bool has_room(const Block &block, int x, int y) const {
        if (x < 0 || y < 0 || x + block.width > width || y >= height)
            return false;
        auto first = sites.begin() + y * width + x;
        return std::count(first, first + block.width, block.site) == block.width;
    }

  private:
    template <class T> static std::vector<T> &sized(std::vector<T> &items, std::istream &in) {
        size_t count = 0;
        in >> count;
        items.resize(count);
        return items;
    }
};

struct Box {
    float left = 1e9, right = -1e9, top = 1e9, bottom = -1e9;

    Box(const Net &net, const std::vector<Point> &positions) {
        for (int cell : net.cells) {
            const auto [x, y] = positions[cell];
            left = std::min(left, x), right = std::max(right, x);
            top = std::min(top, y), bottom = std::max(bottom, y);
        }
    }
};

class Random {
  public:
    explicit Random(uint64_t seed) : state(seed) {
    }

    int below(int limit) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return (state >> 32) * limit >> 32;
    }

    int within(int distance) {
        return below(2 * distance + 1) - distance;
    }

    float fraction() {
        return below(1 << 24) / float(1 << 24);
    }

  private:
    uint64_t state;
};
