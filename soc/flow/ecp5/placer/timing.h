// Static timing analysis with estimated wires. It gives each arc a weight, which grows for as long
// as the arc lies on a path that is too slow.
#pragma once

#include "design.h"

class Timing {
  public:
    std::vector<float> slack, weight; // Of each arc.
    std::vector<float> reached;       // Each clock's shortest period.

    explicit Timing(const Design &design)
        : slack(design.arcs.size()), weight(design.arcs.size()), reached(design.periods),
          design(design), aims(design.periods), delays(design.arcs.size()),
          ns_a_tile(design.fullness() > FULL ? 0.062f : 0.043f) {
        const std::vector<int> order = sorted_arcs();
        for (int clock = 0; clock < int(aims.size()); clock++)
            cones.push_back(launched_by(clock, order));
    }

    // Fitted to routed designs on speed grade 6. Beyond the first tiles, longer wires take over.
    float wire_delay(Point a, Point b) const {
        const float tiles = std::abs(a.x - b.x) + std::abs(a.y - b.y);
        return 0.5f + 0.22f * std::min(tiles, 1.f) + 0.055f * std::min(tiles, 6.f) +
               ns_a_tile * tiles;
    }

    void analyse(const std::vector<Point> &positions) {
        for (size_t i = 0; i < delays.size(); i++) {
            const Arc &arc = design.arcs[i];
            const float wire = wire_delay(positions[arc.from], positions[arc.to]);
            delays[i] = arc.logic_delay + arc.wire_scale * wire;
        }
        std::fill(slack.begin(), slack.end(), NEVER);
        for (size_t clock = 0; clock < aims.size(); clock++)
            analyse_clock(clock);
    }

    // Adds `gain` to the weights for each ns that is lacking, after they have shrunk by `decay`.
    void update_weights(float gain, float decay) {
        for (size_t i = 0; i < weight.size(); i++)
            weight[i] = std::min(MOST_WEIGHT, decay * weight[i] + gain * std::max(0.f, -slack[i]));
    }

  private:
    static constexpr float NEVER = 1e3;
    static constexpr float MOST_WEIGHT = 300;
    // A clock that is far from its period aims at this share of what it reaches. With a shorter
    // one, nearly every arc would count as critical.
    static constexpr float AMBITION = 0.88f;
    // In a chip that is fuller than this, long wires take detours.
    static constexpr float FULL = 2.f / 3;

    const Design &design;
    std::vector<float> aims, delays;
    const float ns_a_tile;
    std::vector<std::vector<int>> cones; // For each clock, the arcs of the paths that it launches.

    void analyse_clock(int clock) {
        std::vector<float> arrival(design.cells.size(), 0), needed(design.cells.size(), NEVER);
        auto arrival_by = [&](int i) {
            const Arc &arc = design.arcs[i];
            return delays[i] + (arc.launch == NONE ? arrival[arc.from] : 0);
        };
        reached[clock] = 0;
        for (int i : cones[clock]) {
            const Arc &arc = design.arcs[i];
            float &latest = arc.capture == NONE ? arrival[arc.to] : reached[clock];
            latest = std::max(latest, arrival_by(i));
        }
        aims[clock] = std::max(design.periods[clock], AMBITION * reached[clock]);
        for (auto i = cones[clock].rbegin(); i != cones[clock].rend(); i++) {
            const Arc &arc = design.arcs[*i];
            // A path to another clock has the limit of `Crossing.limit_ns` in report.py.
            const float limit =
                arc.capture == NONE ? needed[arc.to] : std::min(aims[clock], 2 * aims[arc.capture]);
            slack[*i] = std::min(slack[*i], limit - arrival_by(*i));
            if (arc.launch == NONE)
                needed[arc.from] = std::min(needed[arc.from], limit - delays[*i]);
        }
    }

    // Each arc comes after those that lead to it through logic. Arcs of loops are left out.
    std::vector<int> sorted_arcs() const {
        std::vector<int> waiting(design.cells.size()), order;
        std::vector<std::vector<int>> leaving(design.cells.size());
        for (const Arc &arc : design.arcs)
            waiting[arc.to] += arc.capture == NONE;
        for (size_t i = 0; i < design.arcs.size(); i++) {
            const Arc &arc = design.arcs[i];
            (arc.launch == NONE && waiting[arc.from] ? leaving[arc.from] : order).push_back(i);
        }
        for (size_t i = 0; i < order.size(); i++) {
            const Arc &arc = design.arcs[order[i]];
            if (arc.capture == NONE && --waiting[arc.to] == 0)
                order.insert(order.end(), leaving[arc.to].begin(), leaving[arc.to].end());
        }
        return order;
    }

    std::vector<int> launched_by(int clock, const std::vector<int> &order) const {
        std::vector<bool> inside(design.cells.size());
        std::vector<int> cone;
        for (int i : order) {
            const Arc &arc = design.arcs[i];
            if (arc.launch == NONE ? inside[arc.from] : arc.launch == clock) {
                cone.push_back(i);
                inside[arc.to] = inside[arc.to] || arc.capture == NONE;
            }
        }
        return cone;
    }
};
