#include "core/motion/solver/point_shift.hpp"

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

}  // namespace

Place shiftAt(const Lattice& lattice, std::span<const float> parameters, const Place& place) {
    if (parameters.empty()) return {};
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
