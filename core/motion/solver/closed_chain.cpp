#include "core/motion/solver/closed_chain.hpp"

#include <algorithm>

#include "core/motion/solver/point_shift.hpp"

namespace myofield::motion {
namespace {

/// Turns values at the nodes into the parameters of a spline through them. It is exact for cubics.
void valuesToParameters(const Lattice& lattice, std::vector<float>& values) {
    std::size_t stride = 1;
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
        const std::size_t line = stride * lattice.axes[axis].nodes;
        const std::vector<float> before = values;
        for (std::size_t start = 0; start < values.size(); start += line) {
            for (std::size_t i = start + stride; i < start + line - stride; ++i) {
                values[i] = (8 * before[i] - before[i - stride] - before[i + stride]) / 6;
            }
        }
        stride = line;
    }
}

}  // namespace

std::vector<std::vector<float>> closedChain(const Lattice& lattice, Extent extent,
                                            std::span<const std::vector<float>> steps) {
    const std::size_t phases = steps.size();
    std::vector<std::vector<float>> fields(phases - 1, std::vector<float>(lattice.parameters()));
    const auto heldInside = [&](const Place& place) {
        return Place{std::clamp(place[0], 0.0, extent.columns - 1.0),
                     std::clamp(place[1], 0.0, extent.rows - 1.0),
                     std::clamp(place[2], 0.0, extent.slices - 1.0)};
    };
    std::vector<Place> path(phases);
    for (std::size_t node = 0; node < lattice.nodes(); ++node) {
        Place start{};
        for (std::size_t axis = 0, rest = node; axis < 3; rest /= lattice.axes[axis++].nodes) {
            const LatticeAxis& along = lattice.axes[axis];
            start[axis] = along.first + along.step * static_cast<double>(rest % along.nodes);
        }
        Place now = start;
        for (std::size_t phase = 0; phase < phases; ++phase) {
            const Place shift = shiftAt(lattice, steps[phase], heldInside(now));
            for (int axis = 0; axis < 3; ++axis) now[axis] += shift[axis];
            path[phase] = now;
        }
        for (std::size_t phase = 0; phase + 1 < phases; ++phase) {
            const double passed = static_cast<double>(phase + 1) / static_cast<double>(phases);
            for (int axis = 0; axis < lattice.dimensions; ++axis) {
                const double shift =
                    path[phase][axis] - start[axis] - passed * (now[axis] - start[axis]);
                fields[phase][axis * lattice.nodes() + node] =
                    static_cast<float>(shift * lattice.voxelMm(axis));
            }
        }
    }
    for (std::vector<float>& field : fields) valuesToParameters(lattice, field);
    return fields;
}

}  // namespace myofield::motion
