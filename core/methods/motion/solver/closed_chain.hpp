#pragma once

#include "core/methods/motion/solver/kernels.hpp"
#include "core/methods/motion/solver/spline.hpp"

namespace myofield::motion {

/// Each run of `phases` steps is one heartbeat, which starts at the reference phase and ends there.
/// Follows every node of the plan's finest lattice, a spline's, through them. Whatever it then
/// misses its start by is taken back in proportion to the time passed. Returns the parameters of
/// each run's fields to the phases after the reference.
std::vector<Part> closedChains(const Plan& plan, std::span<const Part> steps, int phases,
                               int threads);

/// The arithmetic of that for one node. Places are counted in nodes, and shifts in millimetres.
template <int Axes>
struct NodePath {
    int nodes[Axes];
    int total;
    float lastPlace[Axes];  ///< of the image, whose first is 1
    float nodesPerMm[Axes];

    explicit NodePath(const Plan& plan) : total(plan.levels.back().shape.nodes) {
        const Lattice& lattice = plan.levels.back().lattice;
        const int sizes[] = {plan.extent.columns, plan.extent.rows, plan.extent.slices};
        for (int axis = 0; axis < Axes; ++axis) {
            const LatticeAxis& along = lattice.axes[axis];
            nodes[axis] = along.nodes;
            lastPlace[axis] = static_cast<float>(1 + (sizes[axis] - 1) / along.step);
            nodesPerMm[axis] = static_cast<float>(1 / (along.step * lattice.voxelMm(axis)));
        }
    }

    /// shift += step(start + shift), with that place held inside the image.
    MYOFIELD_HD void follow(const float* step, const int (&start)[Axes],
                            float (&shift)[Axes]) const {
        std::array<float, 4> weights[Axes];
        int corner = 0;
        for (int axis = Axes - 1; axis >= 0; --axis) {
            const float place = static_cast<float>(start[axis]) + shift[axis] * nodesPerMm[axis];
            const float held = place > 1 ? (place < lastPlace[axis] ? place : lastPlace[axis]) : 1;
            const int whole = static_cast<int>(held);
            const int cell = whole < nodes[axis] - 3 ? whole : nodes[axis] - 3;
            weights[axis] = splineWeights(held - static_cast<float>(cell));
            corner = corner * nodes[axis] + cell - 1;
        }
        for (int component = 0; component < Axes; ++component) {
            float columns[4] = {};
            for (int line = 0; line < (Axes == 2 ? 4 : 16); ++line) {
                const float weight =
                    weights[1][line % 4] * (Axes == 2 ? 1 : weights[Axes - 1][line / 4]);
                const float* row =
                    step + component * total + corner + (line / 4 * nodes[1] + line % 4) * nodes[0];
                for (int i = 0; i < 4; ++i) columns[i] += weight * row[i];
            }
            for (int i = 0; i < 4; ++i) shift[component] += weights[0][i] * columns[i];
        }
    }

    MYOFIELD_HD void placeOf(int node, int (&place)[Axes]) const {
        for (int axis = 0; axis < Axes; node /= nodes[axis++]) place[axis] = node % nodes[axis];
    }
};

/// The shift after step `phase`, less its share of the one that is left after all `phases`.
MYOFIELD_HD float closedShift(float shift, float missed, int phase, int phases) {
    return shift - static_cast<float>(phase + 1) / static_cast<float>(phases) * missed;
}

/// Along one axis, the parameter of a spline through the values at and beside a node. It is exact
/// for cubics.
MYOFIELD_HD float parameterThrough(const float* value, int stride) {
    return (8 * value[0] - value[-stride] - value[stride]) * (1.0F / 6);
}

}  // namespace myofield::motion
