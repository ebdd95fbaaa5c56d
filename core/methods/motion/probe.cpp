#include "core/methods/motion/probe.hpp"

#include "core/methods/motion/solver/spline.hpp"

namespace myofield::motion {

Probe::Probe(const Lattice& lattice, ImagePoint point, int slice) : point_(point), slice_(slice) {
    if (lattice.basis != Basis::SplineVector || lattice.dimensions != 2) return;
    std::array<int, 2> cell{};
    for (int axis = 0; axis < 2; ++axis) {
        const LatticeAxis& along = lattice.axes[axis];
        const double place = ((axis == 0 ? point.x : point.y) - along.first) / along.step;
        if (!(place >= 1 && place < along.nodes - 2)) return;
        cell[axis] = static_cast<int>(place);
        const auto t = static_cast<float>(place - cell[axis]);
        const float s = 1 - t;
        const std::array<float, 4> weights = splineWeights(t);
        weights_[axis] = Four{weights[0], weights[1], weights[2], weights[3]};
        slopes_[axis] = Four{-s * s, t * (3 * t - 4), s * (4 - 3 * s), t * t} /
                        static_cast<float>(2 * along.step * lattice.voxelMm(axis));
    }
    corner_ = (cell[1] - 1) * lattice.axes[0].nodes + cell[0] - 1;
}

LocalMotion Probe::byDifferences(const Field& field) const {
    constexpr double stepMm = 0.05;
    const Spacing& mm = field.lattice.spacing;
    const auto shiftMm = [&](double xMm, double yMm) {
        const Shift shift = field.at({point_.x + xMm / mm.x, point_.y + yMm / mm.y}, slice_);
        return Vector3{shift.x * mm.x, shift.y * mm.y, shift.z * mm.z};
    };
    LocalMotion local{shiftMm(0, 0)};
    local.xAxis = local.xAxis + 1 / stepMm * (shiftMm(stepMm, 0) - local.shift);
    local.yAxis = local.yAxis + 1 / stepMm * (shiftMm(0, stepMm) - local.shift);
    return local;
}

}  // namespace myofield::motion
