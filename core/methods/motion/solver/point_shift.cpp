#include "core/methods/motion/solver/point_shift.hpp"

#include "core/methods/motion/solver/spline.hpp"

namespace myofield::motion {
namespace {

double weighted(const Lattice& lattice, const float* values, const Taps& x, const Taps& y,
                const Taps& z) {
    float sum = 0;
    for (int k = 0; k < z.count; ++k) {
        for (int j = 0; j < y.count; ++j) {
            const std::size_t line = (z.first + k) * lattice.axes[1].nodes + y.first + j;
            const float* row = values + line * lattice.axes[0].nodes + x.first;
            float along = 0;
            for (int i = 0; i < x.count; ++i) along += x.weights[i] * row[i];
            sum += z.weights[k] * y.weights[j] * along;
        }
    }
    return sum;
}

/// The usual case, several times faster: a spline in plane, at `x` and `y` nodes from its first,
/// with all 16 of its nodes there.
Place innerSplineShift(const Lattice& lattice, const float* parameters, double x, double y) {
    using LooseFour = float __attribute__((vector_size(16), aligned(4)));
    const auto column = static_cast<std::ptrdiff_t>(x);
    const auto row = static_cast<std::ptrdiff_t>(y);
    const auto across = splineWeights(static_cast<float>(x - static_cast<double>(column)));
    const auto down = splineWeights(static_cast<float>(y - static_cast<double>(row)));
    const auto component = [&](const float* values) {
        LooseFour sum{};
        for (int j = 0; j < 4; ++j) {
            sum += down[j] * *reinterpret_cast<const LooseFour*>(
                                 values + (row - 1 + j) * lattice.axes[0].nodes + column - 1);
        }
        return across[0] * sum[0] + across[1] * sum[1] + (across[2] * sum[2] + across[3] * sum[3]);
    };
    return {component(parameters) / lattice.spacing.x,
            component(parameters + lattice.nodes()) / lattice.spacing.y, 0};
}

}  // namespace

Place shiftAt(const Lattice& lattice, std::span<const float> parameters, const Place& place) {
    if (parameters.empty()) return {};
    if (lattice.basis == Basis::SplineVector && lattice.dimensions == 2) {
        const auto& [columns, rows, slices] = lattice.axes;
        const double x = (place[0] - columns.first) / columns.step;
        const double y = (place[1] - rows.first) / rows.step;
        if (x >= 1 && x < columns.nodes - 2 && y >= 1 && y < rows.nodes - 2)
            return innerSplineShift(lattice, parameters.data(), x, y);
    }
    const std::array<Taps, 3> values{tapsAt(lattice, 0, place[0]), tapsAt(lattice, 1, place[1]),
                                     tapsAt(lattice, 2, place[2])};
    Place shift{};
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
        if (lattice.basis == Basis::SplineVector) {
            shift[axis] = weighted(lattice, &parameters[axis * lattice.nodes()], values[0],
                                   values[1], values[2]);
        } else {
            std::array<Taps, 3> taps = values;
            taps[axis] = tapsAt(lattice, axis, place[axis], true);
            shift[axis] = weighted(lattice, parameters.data(), taps[0], taps[1], taps[2]);
        }
        shift[axis] /= lattice.voxelMm(axis);
    }
    return shift;
}

}  // namespace myofield::motion
