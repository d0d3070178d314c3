// Treats the cells of one kind as electric charges, whose field pushes them from where they are too
// dense. See Lu and others, "ePlace: Electrostatics-Based Placement Using Fast Fourier Transform
// and Nesterov's Method".
#pragma once

#include "design.h"

class Field {
  public:
    using Grid = std::vector<float>;

    // `capacity` has the share of each tile that these cells can use.
    Field(const Design &design, Grid capacity)
        : width(design.width), height(design.height), across(width), down(height),
          capacity(std::move(capacity)), charge(design.tiles()) {
        for (float each : this->capacity)
            room += each;
    }

    float room = 0;

    void add(Point at, float area) {
        const Corners corners(at, width);
        for (int i = 0; i < 4; i++)
            charge[corners.tiles[i]] += corners.shares[i] * area;
    }

    // Solves Poisson's equation for what was added, and starts anew.
    void solve() {
        double total = 0;
        for (float each : charge)
            total += each;
        const float density = total / room;
        for (size_t i = 0; i < charge.size(); i++)
            charge[i] -= density * capacity[i];
        Grid for_x = transform(down.analysis, charge, across.cosines_by_place), for_y = for_x;
        for (int v = 0; v < height; v++) {
            for (int u = 0; u < width; u++) {
                const float a = across.frequency(u), b = down.frequency(v);
                const float scale = u || v ? (u ? 2 : 1) * (v ? 2 : 1) / (a * a + b * b) : 0;
                for_x[v * width + u] *= a * scale / (width * height);
                for_y[v * width + u] *= b * scale / (width * height);
            }
        }
        push_x = transform(down.cosines_by_place, for_x, across.sines);
        push_y = transform(down.sines_by_place, for_y, across.analysis);
        std::fill(charge.begin(), charge.end(), 0);
    }

    Point push(Point at) const {
        const Corners corners(at, width);
        Point sum;
        for (int i = 0; i < 4; i++) {
            sum.x += corners.shares[i] * push_x[corners.tiles[i]];
            sum.y += corners.shares[i] * push_y[corners.tiles[i]];
        }
        return sum;
    }

  private:
    static constexpr double PI = 3.141592653589793;

    // The four tiles round a point, and its share of each.
    struct Corners {
        std::array<int, 4> tiles;
        std::array<float, 4> shares;

        Corners(Point at, int width) {
            const int first = int(at.y) * width + int(at.x);
            const float x = at.x - int(at.x), y = at.y - int(at.y);
            tiles = {first, first + 1, first + width, first + width + 1};
            shares = {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y};
        }
    };

    // The matrices of the cosine transform along one axis. A row is a frequency, or else a place.
    struct Waves {
        int size;
        Grid analysis, sines, cosines_by_place, sines_by_place;

        explicit Waves(int size)
            : size(size), analysis(size * size), sines(analysis), cosines_by_place(analysis),
              sines_by_place(analysis) {
            for (int k = 0; k < size; k++) {
                for (int i = 0; i < size; i++) {
                    const int angle = k * (2 * i + 1);
                    analysis[k * size + i] = cosines_by_place[i * size + k] = sine(angle + size);
                    sines[k * size + i] = sines_by_place[i * size + k] = sine(angle);
                }
            }
        }

        float frequency(int k) const {
            return PI * k / size;
        }

        // By its Taylor series. A right angle has `size` steps.
        float sine(int steps) const {
            const double angle = steps % (4 * size) * PI / (2 * size);
            double term = angle, sum = 0;
            for (int n = 2; n < 50; n += 2)
                sum += term, term *= -angle * angle / (n * (n + 1));
            return sum;
        }
    };

    int width, height;
    Waves across, down;
    Grid capacity, charge, push_x, push_y;

    Grid transform(const Grid &left, const Grid &grid, const Grid &right) const {
        return multiply(multiply(left, grid, height), right, width);
    }

    Grid multiply(const Grid &a, const Grid &b, int inner) const {
        Grid product(width * height);
        for (int row = 0; row < height; row++) {
            for (int k = 0; k < inner; k++) {
                const float factor = a[row * inner + k];
                for (int column = 0; column < width; column++)
                    product[row * width + column] += factor * b[k * width + column];
            }
        }
        return product;
    }
};
