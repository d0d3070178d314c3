// What a legal placement costs, in tiles of wire, and how a move changes that.
#pragma once

#include <utility>

#include "congestion.h"
#include "timing.h"

class Costs {
  public:
    std::vector<Point> positions;

    Costs(const Design &design, Timing &timing)
        : positions(design.cells.size()), design(design), timing(timing),
          terms_of(design.cells.size()), prices{TileMap(design), TileMap(design)},
          price_sums(prices), budgets(design.arcs.size()),
          terms(design.nets.size() + design.arcs.size()) {
        for (size_t n = 0; n < design.nets.size(); n++)
            if (design.nets[n].cells.size() <= MOST_PINS)
                for (int cell : design.nets[n].cells)
                    terms_of[cell].push_back(n);
        for (size_t i = 0; i < design.arcs.size(); i++) {
            const Arc &arc = design.arcs[i];
            if (design.cells[arc.from].block != design.cells[arc.to].block)
                for (int cell : {arc.from, arc.to})
                    terms_of[cell].push_back(design.nets.size() + i);
        }
    }

    // Analyses timing and congestion anew.
    void refresh() {
        timing.analyse(positions);
        timing.update_weights(WEIGHT_GAIN, WEIGHT_DECAY);
        for (size_t i = 0; i < budgets.size(); i++)
            budgets[i] = delay(i) + std::max(0.f, SLACK_SHARE * timing.slack[i]);
        Congestion congestion(design, positions);
        update_price(0, congestion.horizontal);
        update_price(1, congestion.vertical);
        for (size_t term = 0; term < terms.size(); term++)
            terms[term].cost = evaluate(term);
    }

    // Returns the change that these cells have caused by moving.
    float change(const std::vector<int> &moved) {
        float sum = 0;
        moves++;
        changed.clear();
        for (int cell : moved) {
            for (int term : terms_of[cell]) {
                if (std::exchange(terms[term].move, moves) != moves) {
                    changed.push_back({term, evaluate(term)});
                    sum += changed.back().second - terms[term].cost;
                }
            }
        }
        return sum;
    }

    void keep_change() {
        for (const auto &[term, cost] : changed)
            terms[term].cost = cost;
    }

    // A tile's switches cannot bring a signal to every input.
    static float crowding(int inputs) {
        const float excess = std::max(0, inputs - EASY_INPUTS);
        return excess * excess / 20;
    }

  private:
    static constexpr size_t MOST_PINS = 32; // One cell's move hardly changes a larger net.
    static constexpr int EASY_INPUTS = 24;
    static constexpr float WEIGHT_GAIN = 16, WEIGHT_DECAY = 0.95f;
    // In one round an arc may use up this share of its slack. Each further ns costs OVER_BUDGET.
    static constexpr float SLACK_SHARE = 0.4f, OVER_BUDGET = 80;
    // A wire's price in a tile rises for as long as too many cross it.
    static constexpr double PRICE_GAIN = 0.3, MOST_PRICE = 3;

    // A term of the sum: the nets come first, and then the arcs.
    struct Term {
        float cost = 0;
        int move = 0; // The last that has changed it.
    };

    const Design &design;
    Timing &timing;
    std::vector<std::vector<int>> terms_of;
    std::array<TileMap, 2> prices, price_sums; // Of horizontal and vertical wires, beyond 1.
    std::vector<float> budgets;                // For each arc, in ns.
    std::vector<Term> terms;
    std::vector<std::pair<int, float>> changed;
    int moves = 0;

    void update_price(int direction, TileMap &wires) {
        for (int y = 0; y < design.height; y++) {
            for (int x = 0; x < design.width; x++) {
                double &price = prices[direction].at(x + 1, y + 1);
                price = std::clamp(price + PRICE_GAIN * (wires.at(x, y) / EASY_WIRES - 1), 0.,
                                   MOST_PRICE);
            }
        }
        price_sums[direction] = prices[direction];
        price_sums[direction].accumulate();
    }

    float delay(int i) const {
        const Arc &arc = design.arcs[i];
        return arc.wire_scale * timing.wire_delay(positions[arc.from], positions[arc.to]);
    }

    float evaluate(size_t term) {
        if (term >= design.nets.size()) {
            const int i = term - design.nets.size();
            const float ns = delay(i);
            return timing.weight[i] * ns + OVER_BUDGET * std::max(0.f, ns - budgets[i]);
        }
        const Net &net = design.nets[term];
        const Box box(net, positions);
        const TileBox tiles(box);
        return net.weight * ((box.right - box.left) * (1 + tiles.mean(price_sums[0])) +
                             (box.bottom - box.top) * (1 + tiles.mean(price_sums[1])));
    }
};
