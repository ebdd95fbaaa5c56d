#include "core/methods/motion/solver/closed_chain.hpp"

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::motion {
namespace {

/// The nodes on the lattice's edge keep their values.
void valuesToParameters(const Lattice& lattice, Part& values) {
    int stride = 1;
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
        const int line = stride * lattice.axes[axis].nodes;
        const Part before = values;
        for (int start = 0; start < std::ssize(values); start += line) {
            for (int i = start + stride; i < start + line - stride; ++i)
                values[i] = parameterThrough(&before[i], stride);
        }
        stride = line;
    }
}

/// Leaves each node's shift after all steps but the last in `fields`, and returns that after all.
template <int Axes>
Part followNodes(const NodePath<Axes>& path, std::span<const Part> steps, Part* fields) {
    Part shifts(Axes * path.total);
    for (std::size_t phase = 0; phase < steps.size(); ++phase) {
        if (phase > 0) fields[phase - 1] = shifts;
        if (steps[phase].empty()) continue;
        vectorised([&] {
            for (int first = 0; first < path.total; first += path.nodes[0]) {
                int start[Axes];
                path.placeOf(first, start);
                for (float* own = &shifts[first]; start[0] < path.nodes[0]; ++start[0], ++own) {
                    float shift[Axes];
                    for (int axis = 0; axis < Axes; ++axis) shift[axis] = own[axis * path.total];
                    path.follow(steps[phase].data(), start, shift);
                    for (int axis = 0; axis < Axes; ++axis) own[axis * path.total] = shift[axis];
                }
            }
        });
    }
    return shifts;
}

}  // namespace

std::vector<Part> closedChains(const Plan& plan, std::span<const Part> steps, int phases,
                               int threads) {
    const Lattice& lattice = plan.levels.back().lattice;
    const int loops = static_cast<int>(steps.size()) / phases;
    std::vector<Part> all(steps.size() - loops);
    parallelFor(loops, threads, [&](std::size_t loop) {
        const auto own = steps.subspan(loop * phases, phases);
        Part* fields = &all[loop * (phases - 1)];
        const Part missed = lattice.dimensions == 2 ? followNodes(NodePath<2>(plan), own, fields)
                                                    : followNodes(NodePath<3>(plan), own, fields);
        for (int phase = 0; phase + 1 < phases; ++phase) {
            Part& field = fields[phase];
            for (std::size_t i = 0; i < field.size(); ++i)
                field[i] = closedShift(field[i], missed[i], phase, phases);
            valuesToParameters(lattice, field);
        }
    });
    return all;
}

}  // namespace myofield::motion
