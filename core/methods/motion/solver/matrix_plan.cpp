#include "core/methods/motion/solver/matrix_plan.hpp"

#include <algorithm>
#include <cmath>

namespace myofield::motion {
namespace {

using Offset = std::array<int, 3>;

/// Splines three nodes apart overlap too, but by 0.04% of the diagonal: leaving them out halves the
/// work of a step and hardly turns it.
int reachOf(const Lattice& lattice, int axis) {
    return std::min(lattice.basis == Basis::SplineVector ? 2 : PlaneEntries::reach,
                    lattice.axes[axis].nodes - 1);
}

/// Every neighbour of a node: itself, then the nearest along each axis, then the others.
std::vector<Offset> neighboursOf(const Lattice& lattice) {
    std::vector<Offset> all;
    for (int z = -reachOf(lattice, 2); z <= reachOf(lattice, 2); ++z) {
        for (int y = -reachOf(lattice, 1); y <= reachOf(lattice, 1); ++y) {
            for (int x = -reachOf(lattice, 0); x <= reachOf(lattice, 0); ++x) {
                all.push_back({x, y, z});
            }
        }
    }
    std::ranges::stable_sort(all, {}, [](const Offset& offset) {
        return std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]) > 1
                   ? 2
                   : (offset == Offset{} ? 0 : 1);
    });
    return all;
}

/// The offset under which a neighbour's entry is stored. Any J'J is symmetric, which leaves 61 of
/// Lanczos-3's 121 entries in 2D. A spline's is so along each axis too, which leaves 9 of 25.
Offset storedAs(const Lattice& lattice, Offset offset) {
    const int leading = offset[2] != 0 ? offset[2] : (offset[1] != 0 ? offset[1] : offset[0]);
    for (int& along : offset) {
        if ((lattice.basis == Basis::SplineVector ? along : leading) < 0) along = -along;
    }
    return offset;
}

/// Adds the plane of the stretching penalty, a Laplacian, and the fold barrier's simplices.
void planPenalty(Plan& plan, Level& level, const std::vector<Offset>& stored, double stretching) {
    constexpr double barrierStiffness = 30;
    const Lattice& lattice = level.lattice;
    MatrixShape& shape = level.shape;
    shape.barrierWeight = static_cast<float>(barrierStiffness * stretching);
    shape.firstPenalty = static_cast<int>(plan.penalties.size()) + shape.pitch;
    shape.firstSimplex = shape.firstPenalty + (1 + lattice.dimensions) * shape.pitch;
    plan.penalties.resize(shape.firstSimplex + 2 * shape.pitch);
    float* diagonal = plan.penalties.data() + shape.firstPenalty;
    float* ahead = plan.penalties.data() + shape.firstSimplex;
    float* behind = ahead + shape.pitch;
    std::fill_n(ahead, shape.nodes, 1);
    std::fill_n(behind, shape.nodes, 1);

    for (int axis = 0, stride = 1; axis < lattice.dimensions;
         stride *= lattice.axes[axis++].nodes) {
        const double perMm = 1 / (lattice.axes[axis].step * lattice.voxelMm(axis));
        shape.strides[axis] = stride;
        shape.nodesPerMm[axis] = static_cast<float>(perMm);
        Offset next{};
        next[axis] = 1;
        float* edges = diagonal + (std::ranges::find(stored, next) - stored.begin()) * shape.pitch;
        const auto weight = static_cast<float>(stretching * perMm * perMm);
        for (int node = 0; node < shape.nodes; ++node) {
            const int place = node / stride % lattice.axes[axis].nodes;
            if (place == 0) behind[node] = 0;
            if (place + 1 == lattice.axes[axis].nodes) {
                ahead[node] = 0;
                continue;
            }
            edges[node] = -weight;
            diagonal[node] += weight;
            diagonal[node + stride] += weight;
        }
    }
}

}  // namespace

OffsetRange productOffsets(const Lattice& lattice, int axis) {
    const int reach = reachOf(lattice, axis);
    const bool mirrored = lattice.basis == Basis::SplineVector || axis >= lattice.dimensions - 1;
    return {mirrored ? 0 : -reach, reach};
}

void planMatrix(Plan& plan, Level& level, double stretching) {
    const Lattice& lattice = level.lattice;
    const auto flat = [&](Offset offset) {
        return (offset[2] * lattice.axes[1].nodes + offset[1]) * lattice.axes[0].nodes + offset[0];
    };
    const std::vector<Offset> neighbours = neighboursOf(lattice);
    std::vector<Offset> stored;
    for (const Offset& offset : neighbours) {
        if (storedAs(lattice, offset) == offset) stored.push_back(offset);
    }

    MatrixShape& shape = level.shape;
    shape.nodes = static_cast<int>(lattice.nodes());
    shape.components = lattice.components();
    // A whole vector of lanes may run past the last node. An odd count of cache lines keeps the
    // entries of a row out of each other's cache sets.
    shape.pitch =
        (shape.nodes + flat({reachOf(lattice, 0), reachOf(lattice, 1), reachOf(lattice, 2)}) + 63) /
            32 * 32 +
        16;
    shape.entries = static_cast<int>(stored.size());
    shape.neighbours = static_cast<int>(neighbours.size());
    shape.firstNeighbour = static_cast<int>(plan.stencil.size());
    shape.firstEntry = static_cast<int>(plan.productOffsets.size());

    for (const Offset& offset : neighbours) {
        const Offset kept = storedAs(lattice, offset);
        const auto entry = std::find(stored.begin(), stored.end(), kept) - stored.begin();
        // Along an axis where the offset is turned round, the entry belongs to the partner.
        const int owner = (flat(offset) - flat(kept)) / 2;
        plan.stencil.push_back({flat(offset), static_cast<int>(entry) * shape.pitch + owner});
    }

    for (auto& row : level.planeEntries.entries) std::ranges::fill(row, -1);
    for (int entry = 0; entry < shape.entries; ++entry) {
        const auto [right, down, deeper] = stored[entry];
        if (deeper == 0)
            level.planeEntries.entries[down][right + PlaneEntries::reach] =
                static_cast<short>(entry);
    }

    plan.productOffsets.resize(plan.productOffsets.size() + stored.size());
    for (int axis = 0, stride = 1; axis < 3; ++axis) {
        const OffsetRange range = productOffsets(lattice, axis);
        for (int entry = 0; entry < shape.entries; ++entry) {
            plan.productOffsets[shape.firstEntry + entry] +=
                (stored[entry][axis] - range.lowest) * stride;
        }
        level.productStrides[axis] = stride * range.width();
        stride *= range.width() * lattice.axes[axis].nodes;
    }

    if (stretching > 0) planPenalty(plan, level, stored, stretching);
}

}  // namespace myofield::motion
