#include "core/motion/solver/frames.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::motion {
namespace {

IntensityRange joined(IntensityRange a, IntensityRange b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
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

IntensityRange checkedRange(const RegionRows& rows, int begin, int end) {
    IntensityRange range;
    int unusable = 0;
    vectorised([&] {
        float low = FLT_MAX;
        float high = -FLT_MAX;
        int bad = 0;
        for (int row = begin; row < end; ++row) {
            const float* values = rows[row];
#pragma omp simd reduction(min : low) reduction(max : high) reduction(| : bad)
            for (int x = 0; x < rows.region.columns; ++x) {
                low = values[x] < low ? values[x] : low;
                high = values[x] > high ? values[x] : high;
                bad |= std::abs(values[x]) <= FLT_MAX ? 0 : 1;
            }
        }
        range = {low, high};
        unusable = bad;
    });
    if (unusable != 0) fail("an image holds a value that is not finite (NaN or infinity)");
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
    return {static_cast<float>(quantile(sample, 0.01)), static_cast<float>(quantile(sample, 0.99))};
}

void quantise(const float* values, std::size_t count, IntensityRange range, std::uint16_t* to) {
    // Halves, since the difference of two floats can overflow.
    const float low = range.low / 2;
    const float span = range.high / 2 - low;
    const float scale = span > 1e-30F ? fullIntensity / span : 0;
    for (std::size_t x = 0; x < count; ++x) {
        const float scaled = (values[x] / 2 - low) * scale + 0.5F;
        to[x] =
            static_cast<std::uint16_t>(static_cast<int>(std::clamp(scaled, 0.0F, fullIntensity)));
    }
}

/// The range of each source. A few large ones are cut up, so that every thread has work.
std::vector<IntensityRange> checkedRanges(std::span<const float* const> sources, Extent extent,
                                          Region region, int threads) {
    const auto count = static_cast<int>(sources.size());
    const int cuts = (threads + count - 1) / count;
    std::vector<IntensityRange> pieces(sources.size() * cuts);
    parallelFor(count * cuts, threads, [&](int i) {
        const RegionRows rows{sources[i / cuts], extent, region};
        const auto start = [&](long cut) { return static_cast<int>(rows.count() * cut / cuts); };
        pieces[i] = checkedRange(rows, start(i % cuts), start(i % cuts + 1));
    });
    std::vector<IntensityRange> ranges(count);
    for (int i = 0; i < count * cuts; ++i) ranges[i / cuts] = joined(ranges[i / cuts], pieces[i]);
    return ranges;
}

}  // namespace

Frames::Frames(std::vector<const float*> sources, int sharing, Extent extent, Region region,
               Form form, int threads)
    : sources_(std::move(sources)),
      sharing_(sharing),
      sourceExtent_(extent),
      region_(region),
      extent_{region.columns, region.rows, extent.slices},
      scales_(sources_.size() / sharing) {
    const auto count = static_cast<int>(sources_.size());
    const std::vector<IntensityRange> whole = checkedRanges(sources_, extent, region, threads);
    const auto uniform = [](IntensityRange range) { return range.low == range.high; };
    const auto blanks = std::count_if(whole.begin(), whole.end(), uniform);
    if (blanks > 0)
        warnings_.push_back(
            concat(blanks, " of ", count, " frames are uniform, and show no motion"));
    uniform_.resize(count);
    std::transform(whole.begin(), whole.end(), uniform_.begin(), uniform);

    parallelFor(count / sharing, threads, [&](int run) {
        const std::size_t first = static_cast<std::size_t>(run) * sharing;
        IntensityRange& range = scales_[run];
        if (form == Form::Default)
            range = robustRange(std::span(sources_).subspan(first, sharing), extent, region);
        if (range.low < range.high) return;
        for (std::size_t i = first; i < first + sharing; ++i) range = joined(range, whole[i]);
    });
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
