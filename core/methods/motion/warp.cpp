#include "core/methods/motion/warp.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/motion/solver/pixel_terms.hpp"

namespace myofield::motion {
namespace {

void requireGrid(const Field& field, const Extent& extent) {
    if (extent.onePhase() != field.extent) {
        fail("the field is ", toText(field.extent), " but what it should warp is ", toText(extent));
    }
}

template <class T>
struct Corner {
    T value;
    float weight;
};

/// Sets each pixel of `out` to `blend` of the voxels around p + u(p): four in plane, else eight.
template <class T, class Blend>
void resample(const Field& field, const Volume<T>& moving, int slice, int phase, ImageView<T> out,
              Blend blend) {
    const SliceField shifts = field.slice(slice);
    const bool deep = !shifts.z.empty();
    const int right = moving.columns() > 1 ? 1 : 0;
    const int down = moving.rows() > 1 ? moving.columns() : 0;
    std::array<Corner<T>, 8> corners{};
    const auto fillPlane = [&](Corner<T>* four, AxisPlace x, AxisPlace y, int z, float weight) {
        const T* at = &moving(x.index, y.index, z, phase);
        four[0] = {at[0], weight * (1 - x.share) * (1 - y.share)};
        four[1] = {at[right], weight * x.share * (1 - y.share)};
        four[2] = {at[down], weight * (1 - x.share) * y.share};
        four[3] = {at[down + right], weight * x.share * y.share};
    };
    for (int row = 0; row < out.rows; ++row) {
        for (int column = 0; column < out.columns; ++column) {
            const AxisPlace x(static_cast<float>(column) + shifts.x(column, row), out.columns);
            const AxisPlace y(static_cast<float>(row) + shifts.y(column, row), out.rows);
            if (deep) {
                const AxisPlace z(static_cast<float>(slice) + shifts.z(column, row),
                                  moving.slices());
                fillPlane(corners.data(), x, y, z.index, 1 - z.share);
                fillPlane(corners.data() + 4, x, y, std::min(z.index + 1, moving.slices() - 1),
                          z.share);
            } else {
                fillPlane(corners.data(), x, y, slice, 1);
            }
            out(column, row) = blend(std::span<const Corner<T>>(corners.data(), deep ? 8 : 4));
        }
    }
}

constexpr auto interpolate = [](std::span<const Corner<float>> corners) {
    float sum = 0;
    for (const auto& corner : corners) sum += corner.weight * corner.value;
    return sum;
};

constexpr auto vote = [](std::span<const Corner<std::uint8_t>> corners) {
    std::uint8_t winner = 0;
    float most = 0;
    for (const auto& candidate : corners) {
        float weight = 0;
        for (const auto& corner : corners)
            weight += corner.value == candidate.value ? corner.weight : 0;
        if (weight > 0.5F) return candidate.value;
        if (weight > most) {
            most = weight;
            winner = candidate.value;
        }
    }
    return winner;
};

}  // namespace

Image<float> warpSlice(const Field& field, const Volume<float>& moving, int slice, int phase) {
    requireGrid(field, moving.extent());
    Image<float> warped(moving.columns(), moving.rows());
    resample(field, moving, slice, phase, warped.view(), interpolate);
    return warped;
}

Volume<float> warp(const Field& field, const Volume<float>& moving, int threads) {
    requireGrid(field, moving.extent());
    Volume<float> warped(field.extent);
    parallelFor(warped.slices(), threads, [&](int slice) {
        resample(field, moving, slice, 0, warped.frame(slice), interpolate);
    });
    return warped;
}

LabelVolume warpLabels(const Field& field, const LabelVolume& moving, int threads) {
    requireGrid(field, moving.extent());
    LabelVolume warped(field.extent);
    parallelFor(warped.slices(), threads,
                [&](int slice) { resample(field, moving, slice, 0, warped.frame(slice), vote); });
    return warped;
}

Mask carryLabels(const Field& field, MaskView labels, int slice) {
    requireGrid(field, {labels.columns, labels.rows, field.extent.slices});
    Mask carried(labels.columns, labels.rows);
    const Region region = boundingRegion(labels, 1);
    if (region.empty()) return carried;

    // Each cell between four pixel centres becomes two triangles, so neighbours leave no gaps.
    Image<ImagePoint> moved(region.columns, region.rows);
    for (int y = 0; y < region.rows; ++y) {
        for (int x = 0; x < region.columns; ++x) {
            moved(x, y) = field.carry(
                {static_cast<double>(region.x + x), static_cast<double>(region.y + y)}, slice);
        }
    }
    const auto paint = [&](std::array<PixelIndex, 3> from) {
        std::array<ImagePoint, 3> to;
        std::array<Corner<std::uint8_t>, 3> corners{};
        for (int i = 0; i < 3; ++i) {
            to[i] = moved(from[i].x, from[i].y);
            corners[i].value = labels(region.x + from[i].x, region.y + from[i].y);
        }
        if ((corners[0].value | corners[1].value | corners[2].value) == 0) return;
        const auto area = [](ImagePoint a, ImagePoint b, ImagePoint c) {
            return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
        };
        const double whole = area(to[0], to[1], to[2]);
        if (whole == 0) return;
        const auto [left, right] = std::minmax({to[0].x, to[1].x, to[2].x});
        const auto [top, bottom] = std::minmax({to[0].y, to[1].y, to[2].y});
        const auto firstOf = [](double low, int size) {
            return static_cast<int>(std::clamp<double>(std::ceil(low), 0, size));
        };
        for (int y = firstOf(top, labels.rows); y < labels.rows && y <= bottom; ++y) {
            for (int x = firstOf(left, labels.columns); x < labels.columns && x <= right; ++x) {
                const ImagePoint point{static_cast<double>(x), static_cast<double>(y)};
                bool within = true;
                for (int i = 0; i < 3; ++i) {
                    corners[i].weight =
                        static_cast<float>(area(point, to[(i + 1) % 3], to[(i + 2) % 3]) / whole);
                    within = within && corners[i].weight >= -1e-6F;
                }
                if (within) carried(x, y) = vote(corners);
            }
        }
    };
    for (int y = 0; y + 1 < region.rows; ++y) {
        for (int x = 0; x + 1 < region.columns; ++x) {
            paint({{{x, y}, {x + 1, y}, {x, y + 1}}});
            paint({{{x + 1, y}, {x + 1, y + 1}, {x, y + 1}}});
        }
    }
    return carried;
}

}  // namespace myofield::motion
