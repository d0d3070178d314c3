// Detailed placement: simulated annealing from a low temperature. Every move keeps the layout
// legal.
#pragma once

#include "costs.h"
#include "layout.h"

class Annealer {
  public:
    Annealer(const Design &design, Layout &layout, Timing &timing, Random &random)
        : costs(design, timing), design(design), layout(layout), random(random),
          inputs(design.tiles()), neighbours(design.blocks.size()) {
        for (size_t cell = 0; cell < design.cells.size(); cell++) {
            costs.positions[cell] = layout.position(cell);
            inputs[layout.place_of[cell] / SLOTS] += design.cells[cell].inputs;
        }
        for (const Arc &arc : design.arcs) {
            const int from = design.cells[arc.from].block, to = design.cells[arc.to].block;
            if (from != to)
                neighbours[from].push_back(arc.to), neighbours[to].push_back(arc.from);
        }
    }

    Costs costs;

    void run() {
        for (int round = 0; round < ROUNDS; round++) {
            costs.refresh();
            temperature = std::max(0.f, FIRST_TEMPERATURE * (1 - round / (0.9f * ROUNDS)));
            // Going tile by tile keeps the data of a move in the processor's cache.
            for (int cell : std::vector(layout.cell_at)) {
                if (cell == NONE)
                    continue;
                const Block &block = block_of(cell);
                for (int i = 0; i < TRIES && cell == block.cells[0] && block.site != FIXED; i++)
                    try_move(cell);
            }
        }
    }

  private:
    static constexpr int ROUNDS = 100, TRIES = 8; // In each round, for each block.
    static constexpr float FIRST_TEMPERATURE = 8;

    const Design &design;
    Layout &layout;
    Random &random;
    std::vector<int> inputs;                  // In each tile.
    std::vector<std::vector<int>> neighbours; // The cells that each block is connected to.
    float temperature = 0;

    // The move that is being tried: the places whose cells were exchanged, and what that changed.
    std::vector<std::pair<int, int>> exchanges;
    std::vector<int> moved;
    float crowding = 0;

    const Block &block_of(int cell) const {
        return design.blocks[design.cells[cell].block];
    }

    void try_move(int cell) {
        const Block &block = block_of(cell);
        const auto [x, y] = choose_target(cell);
        if (!design.has_room(block, x, y))
            return;
        exchanges.clear(), moved.clear(), crowding = 0;
        const int from = layout.place_of[cell];
        if (block.rigid)
            exchange_tiles(from / SLOTS, y * design.width + x, block.width);
        else
            exchange_slots(from,
                           layout.place(x, y, from % SLOTS / LUTS * LUTS + random.below(LUTS)));
        auto suits = [&](int each) { return layout.suits(each, layout.place_of[each]); };
        if (!moved.empty() && (block.rigid || std::all_of(moved.begin(), moved.end(), suits)) &&
            crowding + costs.change(moved) <= temperature * random.fraction() * random.fraction()) {
            costs.keep_change();
            return;
        }
        for (int i = exchanges.size() - 1; i >= 0; i--)
            exchange(exchanges[i].first, exchanges[i].second);
    }

    // A tile near the cell, or somewhere on the way to a cell that it is connected to.
    std::array<int, 2> choose_target(int cell) {
        const Block &block = block_of(cell);
        const auto &others = neighbours[design.cells[cell].block];
        auto [x, y] = costs.positions[cell];
        if (block.site != LOGIC) {
            for (int i = 0; i < 50; i++) {
                const int near_x = x + random.within(10), near_y = y + 12 * random.within(2);
                if (design.has_room(block, near_x, near_y))
                    return {near_x, near_y};
            }
        } else if (!others.empty() && random.below(3) == 0) {
            const Point other = costs.positions[others[random.below(others.size())]];
            const float share = random.fraction();
            x += share * (other.x - x), y += share * (other.y - y);
        }
        const int distance = 1 + random.below(2);
        return {int(x + 0.5f) + random.within(distance), int(y + 0.5f) + random.within(distance)};
    }

    // A LUT takes its own flip-flop along.
    void exchange_slots(int a, int b) {
        auto cells_in = [&](int place) {
            const int cell = layout.cell_at[place];
            return cell == NONE ? 0 : block_of(cell).rigid ? SLOTS : block_of(cell).cells.size();
        };
        const int step = a % SLOTS < LUTS ? LUTS : -LUTS;
        const size_t most = std::max(cells_in(a), cells_in(b));
        if (a == b || most > 2 ||
            (most == 2 && std::max(cells_in(a + step), cells_in(b + step)) > 2))
            return;
        exchange(a, b);
        if (most == 2)
            exchange(a + step, b + step);
    }

    bool continues_block(int tile) const {
        const int cell = layout.cell_at[tile * SLOTS];
        return cell != NONE && design.cells[cell].offset > 0;
    }

    // Exchanges all that is in two runs of tiles, or moves one run by a tile along its row.
    void exchange_tiles(int a, int b, int width) {
        auto exchange_tile = [&](int one, int other) {
            for (int slot = 0; slot < SLOTS; slot++)
                exchange(one * SLOTS + slot, other * SLOTS + slot);
        };
        if (width > 1 &&
            (b == a - 1 ? !continues_block(b) : b == a + 1 && !continues_block(b + width))) {
            for (int i = 0; i < width; i++)
                b < a ? exchange_tile(b + i, a + i)
                      : exchange_tile(a + width - 1 - i, a + width - i);
            return;
        }
        while (continues_block(b))
            b--;
        const int limit = 2 * width;
        while (width <= limit && (continues_block(a + width) || continues_block(b + width)))
            width++;
        const auto sites = design.sites.begin();
        if (width <= limit && std::abs(a - b) >= width &&
            std::equal(sites + a, sites + a + width, sites + b))
            for (int i = 0; i < width; i++)
                exchange_tile(a + i, b + i);
    }

    void exchange(int a, int b) {
        const int at_a = layout.cell_at[a], at_b = layout.cell_at[b];
        if (at_a == at_b)
            return;
        exchanges.push_back({a, b});
        layout.put(at_a, b), layout.put(at_b, a);
        note_move(at_a, a / SLOTS, b / SLOTS), note_move(at_b, b / SLOTS, a / SLOTS);
    }

    void note_move(int cell, int from_tile, int to_tile) {
        if (cell == NONE)
            return;
        moved.push_back(cell);
        costs.positions[cell] = layout.position(cell);
        for (const auto &[tile, sign] : {std::pair{from_tile, -1}, {to_tile, 1}}) {
            crowding -= Costs::crowding(inputs[tile]);
            inputs[tile] += sign * design.cells[cell].inputs;
            crowding += Costs::crowding(inputs[tile]);
        }
    }
};
