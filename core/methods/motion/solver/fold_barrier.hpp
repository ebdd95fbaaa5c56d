#pragma once

#include "core/methods/motion/solver/pixel_terms.hpp"
#include "core/methods/motion/solver/plan.hpp"

namespace myofield::motion {

/// The penalty that keeps a spline from folding. Each node is the corner of two simplices, one
/// with its next neighbours (side 0) and one with those before it (side 1). With J the change in
/// a simplex's area or volume, or twice an edge's along its own axis if that is less, its cost is
///
///     weight max(0, least - J)^2
template <int Axes>
struct FoldBarrier {
    static constexpr float least = 0.3F;

    MatrixShape shape;
    const float* parameters;

    /// Returns J, and in slopes[axis][component] its derivative by the neighbour along that axis.
    MYOFIELD_HD float jacobian(int node, int side, float (&slopes)[Axes][Axes]) const {
        const int sign = 1 - 2 * side;
        float edges[Axes][Axes];
        for (int axis = 0; axis < Axes; ++axis) {
            for (int c = 0; c < Axes; ++c) {
                const float* own = parameters + c * shape.pitch + node;
                edges[axis][c] = (axis == c ? 1.0F : 0.0F) +
                                 (own[sign * shape.strides[axis]] - *own) *
                                     (static_cast<float>(sign) * shape.nodesPerMm[axis]);
            }
        }
        float determinant = 0;
        for (int axis = 0; axis < Axes; ++axis) {
            for (int c = 0; c < Axes; ++c) {
                const auto edge = [&](int down, int right) {
                    return edges[(axis + down) % Axes][(c + right) % Axes];
                };
                const float cofactor = Axes == 2
                                           ? (axis == c ? edge(1, 1) : -edge(1, 1))
                                           : edge(1, 1) * edge(2, 2) - edge(1, 2) * edge(2, 1);
                slopes[axis][c] = cofactor * static_cast<float>(sign) * shape.nodesPerMm[axis];
                if (axis == 0) determinant += cofactor * edges[0][c];
            }
        }
        // A simplex turned over along two axes has a positive determinant, but edges that point
        // back.
        float measure = determinant;
        for (int along = 0; along < Axes; ++along) {
            const bool less = 2 * edges[along][along] < measure;
            measure = less ? 2 * edges[along][along] : measure;
            for (int i = 0; i < Axes * Axes; ++i) {
                const float own = i == along * (Axes + 1)
                                      ? static_cast<float>(2 * sign) * shape.nodesPerMm[along]
                                      : 0;
                slopes[i / Axes][i % Axes] = less ? own : slopes[i / Axes][i % Axes];
            }
        }
        return measure;
    }

    MYOFIELD_HD float shortfall(int node, int side) const {
        float slopes[Axes][Axes];
        const float missing = least - jacobian(node, side, slopes);
        return missing > 0 ? missing : 0;
    }

    /// Adds the simplices that touch `node` to its gradient and, as a bound on their curvature, to
    /// its diagonal entries. `shortfalls` is [node, side].
    MYOFIELD_HD void addTo(int node, const float* shortfalls, float* gradient,
                           float* matrix) const {
        for (int side = 0; side < 2; ++side) {
            // The node is the neighbour along `role` of the simplex's corner, or at -1 that corner.
            for (int role = -1; role < Axes; ++role) {
                const int corner = role < 0 ? node : node - (1 - 2 * side) * shape.strides[role];
                const float missing = shortfalls[side * shape.pitch + corner];
                if (missing == 0) continue;
                float slopes[Axes][Axes];
                jacobian(corner, side, slopes);
                for (int c = 0; c < Axes; ++c) {
                    float slope = 0;
                    for (int axis = 0; axis < Axes; ++axis) {
                        slope += role < 0 ? -slopes[axis][c] : (role == axis ? slopes[axis][c] : 0);
                    }
                    gradient[c * shape.pitch + node] -= shape.barrierWeight * missing * slope;
                    matrix[pairIndex(c, c) * shape.planeSize() + node] +=
                        shape.barrierWeight * (Axes + 1) * slope * slope;
                }
            }
        }
    }
};

}  // namespace myofield::motion
