// Estimates how many wires cross each tile, by spreading each net evenly over its bounding box. See
// Spindler and Johannes, "Fast and Accurate Routing Demand Estimation for Efficient
// Routability-driven Placement".
#pragma once

#include "design.h"

// nextpnr's router is quick while no more wires than this cross a tile in one direction.
constexpr float EASY_WIRES = 38;

// A value for each tile, with one more row and column so that rectangles can be summed.
class TileMap {
  public:
    explicit TileMap(const Design &design)
        : stride(design.width + 1), values(stride * (design.height + 1)) {
    }

    double &at(int x, int y) {
        return values[y * stride + x];
    }

    // Replaces each value by the sum of all that are neither below it nor to its right.
    void accumulate() {
        for (size_t i = 0; i < values.size(); i++)
            values[i] += i % stride ? values[i - 1] : 0;
        for (size_t i = stride; i < values.size(); i++)
            values[i] += values[i - stride];
    }

  private:
    int stride;
    std::vector<double> values;
};

// The tiles that a box touches, up to but without `right` and `bottom`.
struct TileBox {
    int left, right, top, bottom;

    explicit TileBox(const Box &box)
        : left(box.left + 0.5f), right(box.right + 1.5f), top(box.top + 0.5f),
          bottom(box.bottom + 1.5f) {
    }

    int area() const {
        return (right - left) * (bottom - top);
    }

    // Takes effect when the map is accumulated.
    void add(TileMap &map, double value) const {
        map.at(left, top) += value, map.at(right, bottom) += value;
        map.at(right, top) -= value, map.at(left, bottom) -= value;
    }

    // The map must be accumulated, from values that lie one tile further down and right.
    double mean(TileMap &map) const {
        const double inner = map.at(right, bottom) + map.at(left, top);
        return (inner - map.at(right, top) - map.at(left, bottom)) / area();
    }
};

struct Congestion {
    TileMap horizontal, vertical;
    double length = 0;

    Congestion(const Design &design, const std::vector<Point> &positions)
        : horizontal(design), vertical(design) {
        for (const Net &net : design.nets) {
            const Box box(net, positions);
            const TileBox tiles(box);
            const float across = net.weight * (box.right - box.left);
            const float down = net.weight * (box.bottom - box.top);
            tiles.add(horizontal, across / tiles.area());
            tiles.add(vertical, down / tiles.area());
            length += across + down;
        }
        horizontal.accumulate();
        vertical.accumulate();
    }

    float wires(int x, int y) {
        return std::max(horizontal.at(x, y), vertical.at(x, y));
    }
};
