// Which cell is in which slot, and the ECP5's rules for cells that share a tile.
#pragma once

#include "design.h"

class Layout {
  public:
    // A place is a tile's number times SLOTS, plus the slot.
    std::vector<int> cell_at, place_of;

    explicit Layout(const Design &design)
        : cell_at(design.tiles() * SLOTS, NONE), place_of(design.cells.size(), NONE),
          design(design) {
        for (const Block &block : design.blocks)
            if (block.site == FIXED) // Several may share a tile, so `cell_at` has none.
                place_of[block.cells[0]] = place(block.start.x, block.start.y);
    }

    int place(int x, int y, int slot = 0) const {
        return (y * design.width + x) * SLOTS + slot;
    }

    Point position(int cell) const {
        const int tile = place_of[cell] / SLOTS;
        return {float(tile % design.width), float(tile / design.width)};
    }

    void put(int cell, int place) {
        cell_at[place] = cell;
        if (cell != NONE)
            place_of[cell] = place;
    }

    // Whether the cell's controls suit those of the other cells in that place's tile.
    bool suits(int cell, int place) const {
        const Cell &one = design.cells[cell];
        const int first = place - place % SLOTS;
        auto differ = [](int a, int b) { return a && b && a != b; };
        for (int slot = 0; one.polarity && slot < OTHER_SLOT; slot++) {
            if (cell_at[first + slot] == NONE)
                continue;
            const Cell &other = design.cells[cell_at[first + slot]];
            if (differ(one.polarity, other.polarity) ||
                differ(one.clock_and_reset, other.clock_and_reset) ||
                (first + (slot ^ 1) == place && differ(one.enable, other.enable)))
                return false;
        }
        return true;
    }

  private:
    const Design &design;
};
