#include "core/methods/motion/field.hpp"

#include <cmath>

#include "core/compute/parallel.hpp"
#include "core/methods/motion/solver/lattice_bands.hpp"
#include "core/methods/motion/solver/point_shift.hpp"

namespace myofield::motion {

Shift Field::at(ImagePoint point, int slice) const {
    const Place shift = shiftAt(lattice, parts[lattice.dimensions == 3 ? 0 : slice],
                                {point.x, point.y, static_cast<double>(slice)});
    return {shift[0], shift[1], shift[2]};
}

ImagePoint Field::carry(ImagePoint point, int slice) const {
    const Shift shift = at(point, slice);
    return {point.x + shift.x, point.y + shift.y};
}

ImagePoint Field::carryBack(ImagePoint point, int slice) const {
    // Newton's method, with steps halved until they help.
    constexpr double probe = 0.05;
    const auto missOf = [&](ImagePoint reached) {
        const ImagePoint miss{reached.x - point.x, reached.y - point.y};
        return std::sqrt(miss.x * miss.x + miss.y * miss.y);
    };
    ImagePoint from = point;
    ImagePoint reached = carry(from, slice);
    for (int iteration = 0; iteration < 30 && missOf(reached) > 1e-3; ++iteration) {
        const ImagePoint right = carry({from.x + probe, from.y}, slice);
        const ImagePoint down = carry({from.x, from.y + probe}, slice);
        const double xx = (right.x - reached.x) / probe, yx = (right.y - reached.y) / probe;
        const double xy = (down.x - reached.x) / probe, yy = (down.y - reached.y) / probe;
        const double area = xx * yy - xy * yx;
        ImagePoint step{point.x - reached.x, point.y - reached.y};
        if (area > 0.01)
            step = {(yy * step.x - xy * step.y) / area, (xx * step.y - yx * step.x) / area};

        bool helped = false;
        for (int halvings = 0; halvings < 8 && !helped;
             ++halvings, step = {step.x / 2, step.y / 2}) {
            const ImagePoint tried{from.x + step.x, from.y + step.y};
            const ImagePoint end = carry(tried, slice);
            helped = missOf(end) < missOf(reached);
            if (helped) {
                from = tried;
                reached = end;
            }
        }
        if (!helped) break;
    }
    return from;
}

SliceField Field::slice(int index) const {
    const std::vector<float>& part = parts[lattice.dimensions == 3 ? 0 : index];
    const std::array<Samples, 3> samples{
        {{extent.columns}, {extent.rows}, {1, static_cast<double>(index)}}};
    const bool potential = lattice.basis == Basis::LanczosPotential;
    std::array<Image<float>, 3> shifts;
    for (int along = 0; along < lattice.dimensions; ++along) {
        shifts[along] = Image<float>(extent.columns, extent.rows);
        if (part.empty()) continue;
        BandPool pool;
        Separable op{.from = potential ? 0 : along * lattice.nodes()};
        for (int axis = 0; axis < lattice.dimensions; ++axis) {
            op.axes[axis] =
                expansionBand(pool, lattice.axes[axis].nodes,
                              tapsAlong(lattice, axis, samples[axis], potential && axis == along),
                              axis == 0 ? 1 / lattice.voxelMm(along) : 1);
        }
        std::vector<float> between(op.betweenPasses(false));
        applySeparables(pool, {&op, 1}, part.data(), shifts[along].data(), between.data());
    }
    return {std::move(shifts[0]), std::move(shifts[1]), std::move(shifts[2])};
}

DenseField Field::dense(int threads) const {
    DenseField all{Volume<float>(extent), Volume<float>(extent),
                   lattice.dimensions == 3 ? Volume<float>(extent) : Volume<float>()};
    parallelFor(extent.slices, threads, [&](int index) {
        const SliceField shifts = slice(index);
        all.x.setFrame(index, 0, shifts.x);
        all.y.setFrame(index, 0, shifts.y);
        if (!shifts.z.empty()) all.z.setFrame(index, 0, shifts.z);
    });
    return all;
}

}  // namespace myofield::motion
