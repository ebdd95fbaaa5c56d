#pragma once

#include <cmath>

#include "core/heart/phantom/phantom.hpp"
#include "core/methods/motion/estimate.hpp"

namespace myofield::conformance {

/// A smooth texture, and the same seen through a known field: a swelling that may also twist.
struct KnownMotion {
    Extent extent;
    double amplitude = 1.5;  ///< about the greatest displacement, in voxels
    double twist = 1;        ///< 0 leaves a gradient field, which the published form can hold
    bool deep = false;       ///< whether tissue moves between slices
    double grain = 1;        ///< the texture's size; at 1 its waves are some 15 pixels long

    motion::Shift at(double x, double y, double z) const {
        const double reach = std::max(extent.columns, extent.rows) / 5.0;
        x = (x - extent.columns / 2.0) / reach;
        y = (y - extent.rows / 2.0) / reach;
        z = deep ? (z - extent.slices / 2.0) / reach : 0;
        const double size = amplitude * std::exp(-(x * x + y * y + z * z) / 2);
        return {size * (x - twist * y), size * (y + twist * x), size * z};
    }

    Volume<float> moving() const { return render(0); }
    Volume<float> fixed() const { return render(1); }

    /// The mean distance between that field and the true one, in voxels.
    double errorOf(const motion::Field& field) const {
        const motion::DenseField found = field.dense();
        double sum = 0;
        forVoxels([&](int x, int y, int z) {
            const motion::Shift shift = at(x, y, z);
            sum += std::hypot(found.x(x, y, z) - shift.x, found.y(x, y, z) - shift.y,
                              (found.z.empty() ? 0 : found.z(x, y, z)) - shift.z);
        });
        return sum / static_cast<double>(extent.size());
    }

    template <class Visit>
    void forVoxels(Visit visit) const {
        for (int z = 0; z < extent.slices; ++z) {
            for (int y = 0; y < extent.rows; ++y) {
                for (int x = 0; x < extent.columns; ++x) visit(x, y, z);
            }
        }
    }

private:
    Volume<float> render(double share) const {
        Volume<float> volume(extent);
        forVoxels([&](int column, int row, int slice) {
            const motion::Shift shift = at(column, row, slice);
            const double x = (column + share * shift.x) / grain;
            const double y = (row + share * shift.y) / grain;
            const double z = (slice + share * shift.z) / grain;
            volume(column, row, slice) =
                static_cast<float>(500 + 100 * (std::sin(0.41 * x + 0.13 * y + 0.1 * z) +
                                                std::sin(0.37 * y - 0.17 * x - 0.15 * z) +
                                                std::sin(0.11 * x + 0.09 * y + 0.43 * z)));
        });
        return volume;
    }
};

/// The mean end-point error in the myocardium of a field between two phases, in pixels.
inline double myocardialError(const study::Phantom& phantom, const motion::Field& field, int from,
                              int to) {
    double sum = 0;
    int count = 0;
    KnownMotion{field.extent}.forVoxels([&](int x, int y, int slice) {
        if (phantom.labels(x, y, slice, from) != LvMyocardium) return;
        const ImagePoint point{1.0 * x, 1.0 * y};
        sum +=
            distanceMm(field.carry(point, slice), phantom.heart.carry(point, slice, from, to), {});
        ++count;
    });
    return sum / count;
}

}  // namespace myofield::conformance
