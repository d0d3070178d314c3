// placer PROBLEM PLACES SEED: writes a line with the column, row and slot of each cell.

#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>

#include "anneal.h"
#include "global.h"

static void report(const Design &design, Timing &timing, const std::vector<Point> &positions) {
    Congestion congestion(design, positions);
    float most = 0;
    for (int tile = 0; tile < design.tiles(); tile++)
        most = std::max(most, congestion.wires(tile % design.width, tile / design.width));
    std::printf("Estimates: %.0f tiles of wire, at most %.0f wires in a tile, and MHz of",
                congestion.length, most);
    timing.analyse(positions);
    for (float period : timing.reached)
        std::printf(" %.0f", 1e3 / period);
    std::printf("\n");
}

int main(int, char **arguments) try {
    std::ifstream problem(arguments[1]);
    const Design design(problem);
    Random random(std::stoull(arguments[3]));
    Timing timing(design);
    Layout layout(design);

    GlobalPlacer(design, timing, random).run(layout);
    Annealer annealer(design, layout, timing, random);
    report(design, timing, annealer.costs.positions);
    annealer.run();
    report(design, timing, annealer.costs.positions);

    std::printf("Processor time: %.0f s\n", double(std::clock()) / CLOCKS_PER_SEC);

    std::ofstream places(arguments[2]);
    for (int place : layout.place_of) {
        const int tile = place / SLOTS;
        places << tile % design.width << ' ' << tile / design.width << ' ' << place % SLOTS << '\n';
    }
    places.close();
    return !places;
} catch (const std::exception &error) {
    std::printf("%s\n", error.what());
    return 1;
}
