// Puts blocks into free slots, as near as it can to where they are wanted.
#pragma once

#include <stdexcept>
#include <utility>

#include "layout.h"

class Legaliser {
  public:
    Legaliser(const Design &design, Layout &layout)
        : design(design), layout(layout), taken(design.tiles()) {
        for (int y = -design.height; y <= design.height; y++)
            for (int x = -design.width; x <= design.width; x++)
                steps.push_back({x, y});
        std::stable_sort(steps.begin(), steps.end(),
                         [](Step a, Step b) { return a.squared() < b.squared(); });
    }

    // Moves `wanted`, which has each block's position, to the tiles that these blocks get.
    void place_rigid(std::vector<int> blocks, std::vector<Point> &wanted) {
        sort_largest_first(blocks);
        std::vector<Point> given = wanted;
        for (int b : blocks) {
            const Block &block = design.blocks[b];
            given[b] = cheapest(block, wanted[b], [&](int x, int y) {
                const auto first = taken.begin() + y * design.width + x;
                return std::count(first, first + block.width, true) ? NO_PLACE : 0;
            });
            std::fill_n(taken.begin() + given[b].y * design.width + given[b].x, block.width, true);
        }
        // The last blocks have had to go far. Exchanges share that distance out.
        auto cost = [&](int b, int other) { return squared(wanted[b], given[other]); };
        for (bool exchanged = true; std::exchange(exchanged, false);) {
            for (int a : blocks) {
                for (int b : blocks) {
                    if (design.blocks[a].width == design.blocks[b].width &&
                        design.blocks[a].site == design.blocks[b].site &&
                        cost(a, b) + cost(b, a) < cost(a, a) + cost(b, b))
                        std::swap(given[a], given[b]), exchanged = true;
                }
            }
        }
        for (int b : blocks) {
            const auto [x, y] = wanted[b] = given[b];
            for (int cell : design.blocks[b].cells)
                layout.put(cell, layout.place(x + design.cells[cell].offset, y, slot_of(cell)));
        }
    }

    void place_small(std::vector<int> blocks, const std::vector<Point> &wanted) {
        sort_largest_first(blocks);
        for (int b : blocks) {
            const Block &block = design.blocks[b];
            auto in_tile = [&](int x, int y) { return best_in_tile(block, layout.place(x, y)); };
            const auto [x, y] =
                cheapest(block, wanted[b], [&](int x, int y) { return in_tile(x, y).second; });
            const int place = in_tile(x, y).first;
            for (int cell : block.cells)
                layout.put(cell, place + slot_of(cell));
        }
    }

  private:
    static constexpr float NO_PLACE = 1e9;
    // The first flip-flop in a tile or a slice keeps out those with other controls. It costs as
    // much as this squared distance.
    static constexpr float NEW_TILE = 6, NEW_SLICE = 1;

    struct Step {
        int x, y;

        int squared() const {
            return x * x + y * y;
        }
    };

    const Design &design;
    Layout &layout;
    std::vector<bool> taken; // The tiles of rigid blocks.
    std::vector<Step> steps; // To all other tiles, the nearest first.

    static float squared(Point a, Point b) {
        return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
    }

    int slot_of(int cell) const {
        return design.cells[cell].slot;
    }

    void sort_largest_first(std::vector<int> &blocks) const {
        auto size = [&](int b) { return design.blocks[b].cells.size(); };
        std::stable_sort(blocks.begin(), blocks.end(),
                         [&](int a, int b) { return size(a) > size(b); });
    }

    // Returns the tile with the least sum of `cost` and its squared distance.
    template <class Cost> Point cheapest(const Block &block, Point wanted, Cost cost) const {
        Point best;
        float least = NO_PLACE;
        for (auto step = steps.begin(); step != steps.end() && step->squared() <= least + 2;
             step++) {
            const int x = int(wanted.x + 0.5f) + step->x, y = int(wanted.y + 0.5f) + step->y;
            if (!design.has_room(block, x, y))
                continue;
            const Point tile = {float(x), float(y)};
            if (const float sum = squared(wanted, tile) + cost(x, y); sum < least)
                best = tile, least = sum;
        }
        if (least == NO_PLACE)
            throw std::runtime_error(
                "this design does not fit the FPGA; choose fewer or smaller engines");
        return best;
    }

    // Returns the best place in a tile for a small block's LUT, or NONE, and what that costs.
    std::pair<int, float> best_in_tile(const Block &block, int first) const {
        auto is_free = [&](int place) { return layout.cell_at[place] == NONE; };
        const bool has_flip_flop = slot_of(block.cells.back()) == LUTS;
        const auto flip_flops = layout.cell_at.begin() + first + LUTS;
        const bool first_in_tile = std::count(flip_flops, flip_flops + LUTS, NONE) == LUTS;
        std::pair<int, float> best = {NONE, NO_PLACE};
        for (int slot = 0; slot < LUTS; slot++) {
            auto fits = [&](int cell) {
                const int place = first + slot + slot_of(cell);
                return is_free(place) && layout.suits(cell, place);
            };
            const bool first_in_slice = is_free(first + LUTS + (slot ^ 1));
            const float cost =
                has_flip_flop * (first_in_tile * NEW_TILE + first_in_slice * NEW_SLICE);
            if (cost < best.second && std::all_of(block.cells.begin(), block.cells.end(), fits))
                best = {first + slot, cost};
        }
        return best;
    }
};
