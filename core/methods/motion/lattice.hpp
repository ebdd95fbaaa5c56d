#pragma once

#include <array>
#include <cstddef>

#include "core/base/points.hpp"

namespace myofield::motion {

enum class Basis {
    /// u = sum of B(x - node) p(node), with a vector p in millimetres and the cubic B-spline B.
    SplineVector,
    /// u = grad of the sum of L(x - node) p(node), with a scalar p in square millimetres and the
    /// Lanczos-3 kernel L.
    LanczosPotential,
};

/// Node k lies at `first + k * step`, in pixels or slices.
struct LatticeAxis {
    int nodes = 1;
    double first = 0;
    double step = 1;
    bool operator==(const LatticeAxis&) const = default;
};

/// The grid of parameters that describes a field. Nodes beyond it count as zero.
struct Lattice {
    Basis basis = Basis::SplineVector;
    int dimensions = 2;
    std::array<LatticeAxis, 3> axes;
    Spacing spacing;  ///< of the voxels

    std::size_t nodes() const {
        return static_cast<std::size_t>(axes[0].nodes) * axes[1].nodes * axes[2].nodes;
    }
    int components() const { return basis == Basis::SplineVector ? dimensions : 1; }
    /// Parameters are ordered [x, y, z, component], with x running fastest.
    std::size_t parameters() const { return nodes() * components(); }
    double voxelMm(int axis) const {
        return axis == 0 ? spacing.x : (axis == 1 ? spacing.y : spacing.z);
    }
    Lattice movedBy(double columns, double rows) const {
        Lattice moved = *this;
        moved.axes[0].first += columns;
        moved.axes[1].first += rows;
        return moved;
    }
    bool operator==(const Lattice&) const = default;
};

/// The nodes that reach one place along an axis, and their weights there.
struct Taps {
    int first = 0;
    int count = 0;
    std::array<float, 6> weights{};
};

/// The kernel at `position`, or with `slope` a potential's derivative by the millimetre.
Taps tapsAt(const Lattice& lattice, int axis, double position, bool slope = false);

}  // namespace myofield::motion
