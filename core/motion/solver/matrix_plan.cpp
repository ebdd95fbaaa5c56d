#include "core/motion/solver/matrix_plan.hpp"

#include <algorithm>
#include <cmath>

namespace myofield::motion {
namespace {

using Offset = std::array<int, 3>;

int reachOf(const Lattice& lattice, int axis) {
    return std::min(lattice.basis == Basis::SplineVector ? 3 : 5, lattice.axes[axis].nodes - 1);
}

/// Every neighbour of a node, itself first.
std::vector<Offset> neighboursOf(const Lattice& lattice) {
    std::vector<Offset> all(1);
    for (int z = -reachOf(lattice, 2); z <= reachOf(lattice, 2); ++z) {
        for (int y = -reachOf(lattice, 1); y <= reachOf(lattice, 1); ++y) {
            for (int x = -reachOf(lattice, 0); x <= reachOf(lattice, 0); ++x) {
                if (x != 0 || y != 0 || z != 0) all.push_back({x, y, z});
            }
        }
    }
    return all;
}

/// The offset under which a neighbour's entry is stored. Any J'J is symmetric, which leaves 61 of
/// Lanczos-3's 121 entries in 2D. A spline's is so along each axis too, which leaves 16 of 49.
Offset storedAs(const Lattice& lattice, Offset offset) {
    const int leading = offset[2] != 0 ? offset[2] : (offset[1] != 0 ? offset[1] : offset[0]);
    for (int& along : offset) {
        if ((lattice.basis == Basis::SplineVector ? along : leading) < 0) along = -along;
    }
    return offset;
}

/// Entry (node, node + offset) of D'D, where D takes differences of that order along an axis.
double differenceEntry(int order, int nodes, int node, int offset) {
    constexpr double rows[3][3] = {{1}, {-1, 1}, {1, -2, 1}};
    double sum = 0;
    for (int tap = 0; tap + offset <= order; ++tap) {
        const int start = node - tap;
        if (start >= 0 && start + order < nodes)
            sum += rows[order][tap] * rows[order][tap + offset];
    }
    return sum;
}

/// Adds the matrix of the squared derivative of those orders to one stored entry of every node.
void addDerivative(const Lattice& lattice, Offset orders, Offset offset, double weight,
                   float* entry) {
    std::array<std::vector<double>, 3> factors;
    for (int axis = 0; axis < 3; ++axis) {
        if (offset[axis] > orders[axis]) return;
        const LatticeAxis& along = lattice.axes[axis];
        weight /= std::pow(along.step * lattice.voxelMm(axis), 2 * orders[axis]);
        for (int node = 0; node < along.nodes; ++node) {
            factors[axis].push_back(differenceEntry(orders[axis], along.nodes, node, offset[axis]));
        }
    }
    for (const double z : factors[2]) {
        for (const double y : factors[1]) {
            for (const double x : factors[0]) *entry++ += static_cast<float>(weight * x * y * z);
        }
    }
}

void addPenalty(const Lattice& lattice, Offset offset, Penalty penalty, float* entry) {
    for (int a = 0; a < lattice.dimensions; ++a) {
        Offset first{};
        first[a] = 1;
        addDerivative(lattice, first, offset, penalty.stretching, entry);
        for (int b = 0; b < lattice.dimensions; ++b) {
            Offset second = first;
            ++second[b];
            addDerivative(lattice, second, offset, penalty.bending, entry);
        }
    }
}

}  // namespace

OffsetRange productOffsets(const Lattice& lattice, int axis) {
    const int reach = reachOf(lattice, axis);
    const bool mirrored = lattice.basis == Basis::SplineVector || axis >= lattice.dimensions - 1;
    return {mirrored ? 0 : -reach, reach};
}

void planMatrix(Plan& plan, Level& level, Penalty penalty) {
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
    shape.pitch = (shape.nodes + flat(neighbours.back()) + 63) / 32 * 32 + 16;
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

    if (penalty.stretching == 0) return;
    shape.firstPenalty = static_cast<int>(plan.penalties.size()) + shape.pitch;
    plan.penalties.resize(shape.firstPenalty + shape.planeSize());
    float* entry = plan.penalties.data() + shape.firstPenalty;
    for (const Offset& offset : stored) {
        addPenalty(lattice, offset, penalty, entry);
        entry += shape.pitch;
    }
}

}  // namespace myofield::motion
