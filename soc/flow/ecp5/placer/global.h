// Global placement: gradient descent on the blocks' positions, which need not yet be whole tiles.
//
// Nets and critical arcs pull blocks together. The fields push them apart, more in each iteration.
// Blocks grow where wires are scarce, and so make room for those.
#pragma once

#include "congestion.h"
#include "field.h"
#include "legalise.h"
#include "timing.h"

class GlobalPlacer {
  public:
    GlobalPlacer(const Design &design, Timing &timing, Random &random)
        : design(design), timing(timing), positions(design.cells.size()) {
        for (const Block &block : design.blocks) {
            const bool fixed = block.site == FIXED;
            const Point middle = {design.width / 2 + random.fraction(),
                                  design.height / 2 + random.fraction()};
            bodies.push_back(
                {.at = fixed ? block.start : middle, .fixed = fixed, .width = block.width});
        }
        for (int kind : {LUT, FLIP_FLOP, RAM})
            add_kind(kind, random);
    }

    void run(Layout &layout) {
        Legaliser legaliser(design, layout);
        float repulsion = FIRST_REPULSION, smoothing = FIRST_SMOOTHING;
        for (int i = 0; i < ITERATIONS; i++) {
            if (i == FIX_RAMS_AT)
                fix(legaliser, [](const Block &b) { return b.site != LOGIC && b.site != FIXED; });
            if (i == FIX_CHAINS_AT)
                fix(legaliser,
                    [](const Block &block) { return block.site == LOGIC && block.rigid; });
            for (size_t cell = 0; cell < positions.size(); cell++) {
                positions[cell] = body_of(cell).at;
                positions[cell].x += design.cells[cell].offset;
            }
            if (i >= TIMING_FROM && i % 5 == 0) {
                timing.analyse(positions);
                timing.update_weights(WEIGHT_GAIN, WEIGHT_DECAY);
            }
            if (i >= GROWTH_FROM && i < FIX_CHAINS_AT && i % 5 == 0)
                grow_where_congested();
            pull_nets(smoothing);
            pull_critical_arcs(smoothing);
            for (Kind &kind : kinds)
                push_apart(kind, repulsion * kind.strength);
            move_bodies();
            repulsion *= REPULSION_FACTOR;
            smoothing = std::max(LEAST_SMOOTHING, smoothing * SMOOTHING_FACTOR);
        }
        legaliser.place_small(select([](const Block &block) { return !block.rigid; }), wanted());
    }

  private:
    enum { LUT, FLIP_FLOP, RAM };
    // The schedule, in iterations.
    static constexpr int TIMING_FROM = 240, GROWTH_FROM = 440, FIX_RAMS_AT = 520,
                         FIX_CHAINS_AT = 700;
    static constexpr int ITERATIONS = 800;
    static constexpr float FIRST_REPULSION = 0.05f, REPULSION_FACTOR = 1.009f;
    static constexpr float FIRST_SMOOTHING = 8, LEAST_SMOOTHING = 0.4f, SMOOTHING_FACTOR = 0.996f;

    static constexpr float STEP = 0.8f, MOMENTUM = 0.92f;
    static constexpr float WEIGHT_GAIN = 0.5f, WEIGHT_DECAY = 0.96f, NS_PER_TILE = 0.15f;
    static constexpr float MOST_GROWTH = 2.5f;
    // Carry chains lie along rows, which makes horizontal wires the scarcer.
    static constexpr float HORIZONTAL_WEIGHT = 1.25f;
    // By kind: how full the tiles become, how strong the field is, and the fillers for a spare
    // tile. Flip-flops with different controls cannot share a tile.
    static constexpr float DENSITY[] = {0.86f, 0.76f, 0.9f}, STRENGTH[] = {1, 1, 300};
    static constexpr int FILLERS[] = {2, 2, 20};
    static constexpr int RAM_REACH = 6; // A row of block RAMs serves this many rows on each side.

    // A block, or else a filler. Fillers take the room that is left, so that blocks stay together.
    struct Body {
        Point at;
        bool fixed = false;
        int width = 1;
        Point speed = {}, force = {};
        float stiffness = 0, growth = 1;
    };

    struct Charge {
        int body, offset;
        float area;
    };

    struct Kind {
        Field field;
        float density, strength;
        std::vector<Charge> charges;
        std::vector<int> fillers;

        float used(const std::vector<Body> &bodies) const {
            double sum = 0;
            for (const Charge &charge : charges)
                sum += charge.area * bodies[charge.body].growth;
            return sum;
        }
    };

    const Design &design;
    Timing &timing;
    std::vector<Point> positions; // Of the cells.
    std::vector<Body> bodies;
    std::vector<Kind> kinds;

    Body &body_of(int cell) {
        return bodies[design.cells[cell].block];
    }

    void add_kind(int number, Random &random) {
        const char site = number == RAM ? BLOCK_RAM : LOGIC;
        const int reach = number == RAM ? RAM_REACH : 0;
        Field::Grid capacity(design.tiles());
        for (int tile = 0; tile < design.tiles(); tile++)
            for (int y = -reach; y <= reach && design.sites[tile] == site; y++)
                capacity[tile + y * design.width] += 1.f / (2 * reach + 1);
        Kind kind = {Field(design, capacity), DENSITY[number], STRENGTH[number], {}, {}};
        for (const Cell &cell : design.cells) {
            if (design.blocks[cell.block].site != site ||
                (site == LOGIC && cell.slot / LUTS != number))
                continue;
            if (kind.charges.empty() || kind.charges.back().body != cell.block ||
                kind.charges.back().offset != cell.offset)
                kind.charges.push_back({cell.block, cell.offset, 0});
            kind.charges.back().area += site == LOGIC ? 1.f / LUTS : 1;
        }
        const float spare = kind.density * kind.field.room - kind.used(bodies);
        for (int i = 0; i < FILLERS[number] * spare; i++) {
            kind.fillers.push_back(bodies.size());
            bodies.push_back({.at = {random.fraction() * (design.width - 1),
                                     random.fraction() * (design.height - 1)}});
        }
        kinds.push_back(std::move(kind));
    }

    template <class Test> std::vector<int> select(Test test) const {
        std::vector<int> blocks;
        for (size_t b = 0; b < design.blocks.size(); b++)
            if (test(design.blocks[b]))
                blocks.push_back(b);
        return blocks;
    }

    std::vector<Point> wanted() const {
        std::vector<Point> points;
        for (const Body &body : bodies)
            points.push_back(body.at);
        return points;
    }

    template <class Test> void fix(Legaliser &legaliser, Test test) {
        const std::vector<int> blocks = select(test);
        std::vector<Point> points = wanted();
        legaliser.place_rigid(blocks, points);
        for (int b : blocks)
            bodies[b].at = points[b], bodies[b].fixed = true;
    }

    void grow_where_congested() {
        Congestion congestion(design, positions);
        float excess = 1;
        for (const Kind *kind : {&kinds[LUT], &kinds[FLIP_FLOP]})
            excess = std::max(excess, kind->used(bodies) / (kind->density * kind->field.room));
        for (size_t b = 0; b < design.blocks.size(); b++) {
            Body &body = bodies[b];
            const float wires = congestion.wires(body.at.x + body.width / 2.f, body.at.y + 0.5f);
            const float factor = std::clamp(1 + (wires / EASY_WIRES - 1) / 10, 0.98f, 1.04f);
            if (design.blocks[b].site == LOGIC)
                body.growth = std::clamp(body.growth * factor / excess, 1.f, MOST_GROWTH);
        }
    }

    // Roughly e to the power of -x.
    static float fade(float x) {
        float power = std::max(0.f, 1 - x / 16);
        for (int i = 0; i < 4; i++)
            power *= power;
        return power;
    }

    // Pulls inwards the cells that lie within about `smoothing` of each side of a net's box.
    void pull_nets(float smoothing) {
        std::vector<std::array<float, 4>> nearness;
        const float sharpness = 1 / smoothing;
        for (const Net &net : design.nets) {
            const Box box(net, positions);
            std::array<float, 4> sums = {};
            nearness.clear();
            for (int cell : net.cells) {
                const auto [x, y] = positions[cell];
                auto &near = nearness.emplace_back(
                    std::array{x - box.left, box.right - x, y - box.top, box.bottom - y});
                for (int side = 0; side < 4; side++)
                    sums[side] += near[side] = fade(near[side] * sharpness);
            }
            for (size_t i = 0; i < net.cells.size(); i++) {
                std::array<float, 4> pull;
                for (int side = 0; side < 4; side++)
                    pull[side] = net.weight * nearness[i][side] / sums[side];
                Body &body = body_of(net.cells[i]);
                body.force.x += HORIZONTAL_WEIGHT * (pull[0] - pull[1]);
                body.force.y += pull[2] - pull[3];
                body.stiffness += sharpness * (pull[0] + pull[1] + pull[2] + pull[3]) / 2;
            }
        }
    }

    void pull_critical_arcs(float smoothing) {
        for (size_t i = 0; i < design.arcs.size(); i++) {
            const Arc &arc = design.arcs[i];
            const float weight = NS_PER_TILE * timing.weight[i] * arc.wire_scale;
            if (weight < 0.001f)
                continue;
            const float x = positions[arc.to].x - positions[arc.from].x;
            const float y = positions[arc.to].y - positions[arc.from].y;
            const float pull_x = weight * x / (std::abs(x) + smoothing);
            const float pull_y = weight * y / (std::abs(y) + smoothing);
            Body &from = body_of(arc.from), &to = body_of(arc.to);
            from.force.x += pull_x, from.force.y += pull_y,
                from.stiffness += 2 * weight / smoothing;
            to.force.x -= pull_x, to.force.y -= pull_y, to.stiffness += 2 * weight / smoothing;
        }
    }

    void push_apart(Kind &kind, float repulsion) {
        const float spare = std::max(1e-3f, kind.density * kind.field.room - kind.used(bodies));
        auto for_each_charge = [&](auto visit) {
            for (const auto [b, offset, area] : kind.charges)
                visit(bodies[b], Point{bodies[b].at.x + offset, bodies[b].at.y},
                      area * bodies[b].growth);
            for (int b : kind.fillers)
                visit(bodies[b], bodies[b].at, spare / kind.fillers.size());
        };
        for_each_charge([&](Body &, Point at, float area) { kind.field.add(at, area); });
        kind.field.solve();
        const float density = kind.field.room / design.tiles();
        for_each_charge([&](Body &body, Point at, float area) {
            const Point push = kind.field.push(at);
            body.force.x += repulsion * area * push.x;
            body.force.y += repulsion * area * push.y;
            body.stiffness += 2 * repulsion * area * density;
        });
    }

    void move_bodies() {
        for (Body &body : bodies) {
            auto move = [&](float &at, float &speed, float force, float limit) {
                const float step = STEP * force / body.stiffness;
                speed = MOMENTUM * speed + step;
                at = std::clamp(at + MOMENTUM * speed + step, 0.f, limit - 0.01f);
            };
            if (!body.fixed && body.stiffness > 0) {
                move(body.at.x, body.speed.x, body.force.x, design.width - body.width);
                move(body.at.y, body.speed.y, body.force.y, design.height - 1);
            }
            body.force = {}, body.stiffness = 0;
        }
    }
};
