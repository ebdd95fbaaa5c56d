#include "core/methods/motion/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/methods/motion/solver/spline.hpp"

namespace myofield::motion {
namespace {

/// sinc(x) sinc(x / 3), or its derivative, for the six nodes around a place `t` past the third.
std::array<double, 6> lanczosWeights(double t, bool slope) {
    constexpr double pi = std::numbers::pi;
    constexpr double sinSixty = std::numbers::sqrt3 / 2;
    // From one node to the next, the angle pi x / 3 turns back by 60 degrees.
    double sinThird = std::sin(pi * (t + 2) / 3);
    double cosThird = std::cos(pi * (t + 2) / 3);
    std::array<double, 6> weights{};
    for (int node = 0; node < 6; ++node) {
        const double x = t + 2 - node;
        const double sine = sinThird * (3 - 4 * sinThird * sinThird);
        const double cosine = cosThird * (4 * cosThird * cosThird - 3);
        if (std::abs(x) < 1e-4) {
            weights[node] = slope ? -10 * pi * pi * x / 27 : 1;
        } else {
            const double scale = 3 / (pi * pi * x * x);
            weights[node] = scale * (slope ? pi * (cosine * sinThird + sine * cosThird / 3) -
                                                 2 * sine * sinThird / x
                                           : sine * sinThird);
        }
        const double turned = sinThird / 2 - cosThird * sinSixty;
        cosThird = cosThird / 2 + sinThird * sinSixty;
        sinThird = turned;
    }
    return weights;
}

}  // namespace

Taps tapsAt(const Lattice& lattice, int axis, double position, bool slope) {
    if (axis >= lattice.dimensions) return {.count = 1, .weights = {slope ? 0.0F : 1.0F}};
    const LatticeAxis& along = lattice.axes[axis];
    const bool spline = lattice.basis == Basis::SplineVector;
    const int reach = spline ? 2 : 3;
    const double place = (position - along.first) / along.step;
    if (!(place > -reach && place < along.nodes - 1 + reach)) return {};

    const double cell = std::floor(place);
    const auto [a, b, c, d] = splineWeights(static_cast<float>(place - cell));
    const auto weights =
        spline ? std::array<double, 6>{a, b, c, d} : lanczosWeights(place - cell, slope);
    const double scale = slope ? 1 / (along.step * lattice.voxelMm(axis)) : 1;
    const int first = static_cast<int>(cell) - reach + 1;
    Taps taps{.first = std::max(first, 0)};
    taps.count = std::min(first + 2 * reach, along.nodes) - taps.first;
    for (int i = 0; i < taps.count; ++i) {
        taps.weights[i] = static_cast<float>(scale * weights[taps.first - first + i]);
    }
    return taps;
}

}  // namespace myofield::motion
