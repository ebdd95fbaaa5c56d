#include "core/methods/motion/maps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::motion {
namespace {

Vector3 shiftAt(const SliceField& shifts, int x, int y) {
    return {shifts.x(x, y), shifts.y(x, y), shifts.z.empty() ? 0 : shifts.z(x, y)};
}

/// The places on either side of one, for a central difference that is one-sided at the border.
struct Sides {
    int before;
    int after;

    Sides(int place, int size)
        : before(std::max(place - 1, 0)), after(std::min(place + 1, size - 1)) {}
    double weight() const { return 1.0 / std::max(after - before, 1); }
};

}  // namespace

Image<float> magnitudeMap(const Field& field, int slice) {
    const SliceField shifts = field.slice(slice);
    const Spacing& mm = field.lattice.spacing;
    Image<float> map(field.extent.columns, field.extent.rows);
    for (int y = 0; y < map.rows(); ++y) {
        for (int x = 0; x < map.columns(); ++x) {
            const Vector3 shift = shiftAt(shifts, x, y);
            map(x, y) =
                static_cast<float>(length({shift.x * mm.x, shift.y * mm.y, shift.z * mm.z}));
        }
    }
    return map;
}

Image<float> jacobianMap(const Field& field, int slice) {
    const bool deep = field.lattice.dimensions == 3;
    const Sides slices(slice, field.extent.slices);
    const SliceField shifts = field.slice(slice);
    const SliceField below = deep ? field.slice(slices.before) : SliceField();
    const SliceField above = deep ? field.slice(slices.after) : SliceField();
    Image<float> map(field.extent.columns, field.extent.rows);
    for (int y = 0; y < map.rows(); ++y) {
        const Sides rows(y, map.rows());
        for (int x = 0; x < map.columns(); ++x) {
            const Sides columns(x, map.columns());
            const Vector3 alongX = columns.weight() * (shiftAt(shifts, columns.after, y) -
                                                       shiftAt(shifts, columns.before, y));
            const Vector3 alongY =
                rows.weight() * (shiftAt(shifts, x, rows.after) - shiftAt(shifts, x, rows.before));
            const Vector3 alongZ =
                deep ? slices.weight() * (shiftAt(above, x, y) - shiftAt(below, x, y)) : Vector3();
            map(x, y) =
                static_cast<float>(dot(cross(alongX + Vector3{1, 0, 0}, alongY + Vector3{0, 1, 0}),
                                       alongZ + Vector3{0, 0, 1}));
        }
    }
    return map;
}

double foldedShare(const Field& field, const LabelVolume* within, int threads) {
    if (within != nullptr && within->extent() != field.extent) {
        fail("the field is ", toText(field.extent), " but the labels are ",
             toText(within->extent()));
    }
    std::vector<double> counted(field.extent.slices);
    std::vector<double> folded(field.extent.slices);
    parallelFor(field.extent.slices, threads, [&](int slice) {
        const Image<float> jacobian = jacobianMap(field, slice);
        long count = 0;
        long folds = 0;
        for (std::size_t i = 0; i < jacobian.size(); ++i) {
            if (within != nullptr && within->frame(slice).data[i] == 0) continue;
            ++count;
            folds += jacobian[i] > 0 ? 0 : 1;
        }
        counted[slice] = static_cast<double>(count);
        folded[slice] = static_cast<double>(folds);
    });
    return std::reduce(folded.begin(), folded.end()) /
           std::max(1.0, std::reduce(counted.begin(), counted.end()));
}

Mask doubtMap(const Field& field, int slice, ImageView<const float> fixed,
              ImageView<const float> predicted) {
    constexpr double neighbourhoodMm = 3;
    constexpr double tolerableShare = 0.2;
    const Image<float> jacobian = jacobianMap(field, slice);
    for (const auto& image : {fixed, predicted}) {
        if (image.columns != jacobian.columns() || image.rows != jacobian.rows())
            fail("the image and the field differ in size");
    }
    Image<float> difference(fixed.columns, fixed.rows);
    for (std::size_t i = 0; i < fixed.size(); ++i)
        difference[i] = std::abs(fixed.data[i] - predicted.data[i]);
    const Spacing& mm = field.lattice.spacing;
    const auto sigma = [&](double pixelMm) { return std::min(neighbourhoodMm / pixelMm, 16.0); };
    difference = gaussianBlur(difference, sigma(mm.x), sigma(mm.y));
    double range = quantile(fixed.values(), 0.99) - quantile(fixed.values(), 0.01);
    if (range == 0) range = quantile(fixed.values(), 1) - quantile(fixed.values(), 0);

    Mask doubts(fixed.columns, fixed.rows);
    for (std::size_t i = 0; i < doubts.size(); ++i) {
        doubts[i] = jacobian[i] <= 0
                        ? Folded
                        : (difference[i] > tolerableShare * range ? PoorlyMatched : Trusted);
    }
    return doubts;
}

std::optional<double> likeness(const Volume<float>& fixed, const Volume<float>& predicted,
                               int threads) {
    // The finer blur takes out the noise, and the broader one the shading.
    constexpr double fineSigma = 1;
    constexpr double broadSigma = 3;
    const auto detailOf = [](ImageView<const float> image) {
        Image<float> detail = gaussianBlur(image, fineSigma, fineSigma);
        const Image<float> broad = gaussianBlur(image, broadSigma, broadSigma);
        for (std::size_t i = 0; i < detail.size(); ++i) detail[i] -= broad[i];
        return detail;
    };
    const auto varies = [](ImageView<const float> image) {
        const auto [low, high] = std::ranges::minmax(image);
        return high - low > 1e-5F * std::abs(high);
    };
    std::vector<std::array<double, 3>> sums(fixed.slices());
    parallelFor(fixed.slices(), threads, [&](int slice) {
        if (!varies(fixed.frame(slice)) || !varies(predicted.frame(slice))) return;
        const Image<float> first = detailOf(fixed.frame(slice));
        const Image<float> second = detailOf(predicted.frame(slice));
        std::array<double, 3> own{};
        for (std::size_t i = 0; i < first.size(); ++i) {
            const double a = first[i];
            const double b = second[i];
            own = {own[0] + a * b, own[1] + a * a, own[2] + b * b};
        }
        sums[slice] = own;
    });
    std::array<double, 3> all{};
    for (const auto& own : sums) std::ranges::transform(own, all, all.begin(), std::plus());
    if (!(all[1] > 0 && all[2] > 0)) return {};
    return all[0] / std::sqrt(all[1] * all[2]);
}

}  // namespace myofield::motion
