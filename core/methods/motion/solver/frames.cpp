#include "core/methods/motion/solver/frames.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::motion {
namespace {

IntensityRange joined(IntensityRange a, IntensityRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

bool isFinite(float value) {
    return std::abs(value) <= FLT_MAX;
}

void requireFinite(bool finite) {
    if (!finite) fail("an image holds a value that is not finite (NaN or infinity)");
}

/// The rows of a region, through all slices of a source.
struct RegionRows {
    const float* source;
    Extent extent;
    Region region;

    int count() const { return region.rows * extent.slices; }
    const float* operator[](int row) const {
        return source + extent.index(region.x, region.y + row % region.rows, row / region.rows);
    }
};

bool isUniform(const RegionRows& rows) {
    const float first = *rows[0];
    for (int row = 0; row < rows.count(); ++row) {
        if (std::any_of(rows[row], rows[row] + rows.region.columns,
                        [=](float value) { return value != first; }))
            return false;
    }
    return true;
}

IntensityRange wholeRange(const RegionRows& rows) {
    IntensityRange range;
    vectorised([&] {
        float low = FLT_MAX;
        float high = -FLT_MAX;
        const auto columns = static_cast<std::size_t>(rows.region.columns);
        for (int row = 0; row < rows.count(); ++row)
            std::tie(low, high) = rangeOf({rows[row], columns}, low, high);
        range = {low, high};
    });
    return range;
}

/// From the 1st to the 99th percentile of a sample, so that a few bright pixels set no scale.
IntensityRange robustRange(std::span<const float* const> sources, Extent extent, Region region) {
    constexpr int wanted = 4096;
    const long rowCount = static_cast<long>(region.rows) * extent.slices;
    std::vector<float> sample(wanted);
    for (int i = 0; i < wanted; ++i) {
        const RegionRows rows{sources[i % sources.size()], extent, region};
        // Steps of the golden ratio spread the columns evenly.
        const double turns = i * 0.6180339887498949;
        const double along = turns - static_cast<int>(turns);
        sample[i] =
            rows[static_cast<int>(i * rowCount / wanted)][static_cast<int>(along * region.columns)];
    }
    requireFinite(std::ranges::all_of(sample, isFinite));
    return {static_cast<float>(quantile(sample, 0.01)), static_cast<float>(quantile(sample, 0.99))};
}

void quantise(const float* values, std::size_t count, IntensityRange range, std::uint16_t* to) {
    // Halves, since the difference of two floats can overflow.
    const float low = range.low / 2;
    const float span = range.high / 2 - low;
    const float scale = span > 1e-30F ? fullIntensity / span : 0;
    int unusable = 0;
    for (std::size_t x = 0; x < count; ++x) {
        const float scaled = (values[x] / 2 - low) * scale + 0.5F;
        const float held = scaled > 0 ? (scaled < fullIntensity ? scaled : fullIntensity) : 0;
        to[x] = static_cast<std::uint16_t>(static_cast<int>(held));
        unusable |= isFinite(values[x]) ? 0 : 1;
    }
    requireFinite(unusable == 0);
}

}  // namespace

Frames::Frames(std::vector<const float*> sources, int sharing, Extent extent, Region region,
               Scaling scaling, int threads)
    : sources_(std::move(sources)),
      sharing_(sharing),
      sourceExtent_(extent),
      region_(region),
      extent_{region.columns, region.rows, extent.slices},
      scales_(sources_.size() / sharing),
      uniform_(sources_.size()) {
    const auto rowsOf = [&](std::size_t source) {
        return RegionRows{sources_[source], extent, region};
    };
    const auto runs = static_cast<int>(scales_.size());
    parallelFor(runs, threads, [&](std::size_t run) {
        if (scaling == Scaling::Percentiles)
            scales_[run] =
                robustRange(std::span(sources_).subspan(run * sharing, sharing), extent, region);
        const bool scaled = scales_[run].low < scales_[run].high;
        for (std::size_t i = run * sharing; i < (run + 1) * sharing; ++i) {
            uniform_[i] = isUniform(rowsOf(i)) ? 1 : 0;
            if (!scaled) scales_[run] = joined(scales_[run], wholeRange(rowsOf(i)));
        }
    });
    const auto blanks = std::ranges::count(uniform_, 1);
    if (blanks > 0)
        warnings_.push_back(
            concat(blanks, " of ", uniform_.size(), " frames are uniform, and show no motion"));
}

void Frames::sendTo(Kernels& kernels, int threads) const {
    kernels.setFrames(
        sources_.size() * extent_.size(),
        [this](std::uint16_t* to, std::size_t first, std::size_t count) {
            vectorised([&] { write(to, first, count); });
        },
        threads);
}

void Frames::write(std::uint16_t* to, std::size_t first, std::size_t count) const {
    const std::size_t columns = extent_.columns;
    std::size_t source = first / extent_.size();
    auto row = static_cast<int>(first % extent_.size() / columns);
    for (std::size_t x = first % columns; count > 0; ++source, row = 0) {
        const RegionRows rows{sources_[source], sourceExtent_, region_};
        const IntensityRange scale = scales_[source / sharing_];
        for (; row < rows.count() && count > 0; ++row, x = 0) {
            const std::size_t run = std::min(count, columns - x);
            quantise(rows[row] + x, run, scale, to);
            to += run;
            count -= run;
        }
    }
}

int checkedDimensions(const Options& options, Extent extent, Spacing spacing) {
    parameters().validate(options);
    if (extent.size() == 0) fail("the image is empty");
    for (const double step : {spacing.x, spacing.y, spacing.z}) {
        if (!(step >= 1e-6 && step <= 1e6)) fail("a voxel spacing of ", step, " mm is unusable");
    }
    if (options.dimensions == Dimensions::Three && extent.slices == 1) {
        fail("motion in 3D needs more than one slice");
    }
    if (options.dimensions != Dimensions::Auto)
        return options.dimensions == Dimensions::Two ? 2 : 3;
    return extent.slices > 1 && spacing.z <= 2 * std::max(spacing.x, spacing.y) ? 3 : 2;
}

}  // namespace myofield::motion
