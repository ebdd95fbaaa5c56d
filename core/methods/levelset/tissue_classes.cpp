#include "core/methods/levelset/tissue_classes.hpp"

#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/methods/levelset/probes.hpp"
#include "core/methods/levelset/shading_fit.hpp"

namespace myofield::levelset {
namespace {

struct TissueSample {
    Voxel place;
    float value = 0;  ///< smoothed
    float slope = 0;  ///< the squared gradient
};

/// Samples with an array for each number, as vector instructions want them.
struct Samples {
    std::vector<int> x, y, z;
    std::vector<float> values;

    std::size_t size() const { return values.size(); }
    Voxel place(std::size_t i) const { return {x[i], y[i], z[i]}; }
};

/// `w` smooths the gradient, and `light` the value: more would blur a thin tissue into its
/// neighbours.
TissueSample sampleAt(const VolumeView<float>& image, Voxel v, PerAxis w, PerAxis light) {
    const float* rows[3][3];
    rowsAround(image, v.y, v.z, rows);
    const int left = std::max(v.x - 1, 0);
    const int right = std::min(v.x + 1, image.extent.columns - 1);
    const auto along = [&](int j, int k) {
        return blend(rows[j][k][left], rows[j][k][v.x], rows[j][k][right], w.x);
    };
    const auto acrossSlices = [&](int j) {
        return blend(along(j, 0), along(j, 1), along(j, 2), w.z);
    };
    const auto acrossRows = [&](int k) {
        return blend(along(0, k), along(1, k), along(2, k), w.y);
    };
    // The weights vanish across thick slices, whose differences say nothing about edges.
    const float x = w.x * (blendRows(rows, right, w) - blendRows(rows, left, w));
    const float y = w.y * (acrossSlices(2) - acrossSlices(0));
    const float z = w.z * (acrossRows(2) - acrossRows(0));
    return {v, smoothedAt(image, v, light), x * x + y * y + z * z};
}

/// The root of the mean squared distance from their centre, in units of the finest spacing.
float radiusOf(const std::vector<Voxel>& places, PerAxis inverse) {
    const auto spreadAlong = [&](int Voxel::*axis, float h) {
        long sum = 0;
        long squares = 0;
        for (const Voxel& place : places) {
            sum += place.*axis;
            squares += long{place.*axis} * (place.*axis);
        }
        const auto count = static_cast<double>(places.size());
        const double scatter = static_cast<double>(squares) -
                               static_cast<double>(sum) * static_cast<double>(sum) / count;
        return h > 0 && count > 1 ? std::sqrt(std::max(scatter, 0.0) / (count - 1)) / h : 0;
    };
    return static_cast<float>(std::hypot(spreadAlong(&Voxel::x, inverse.x),
                                         spreadAlong(&Voxel::y, inverse.y),
                                         spreadAlong(&Voxel::z, inverse.z)));
}

/// The flatter half of an even scatter of samples. The others mix two tissues.
Samples flatSamples(const Problem& problem, const std::vector<Voxel>& places, Crew& crew) {
    constexpr int sampleParts = 48;
    constexpr int perPart = 128;
    const PerAxis inverse = inverseSpacing(problem);
    const PerAxis weights = smoothingWeights(problem, probeSmoothing);
    const PerAxis light = smoothingWeights(problem, lightSmoothing);
    const float reach = std::max(radiusOf(places, inverse) / 2, 5.0F);
    const Extent& extent = problem.image.extent;
    std::vector<TissueSample> samples(std::size_t{sampleParts} * perPart);
    std::vector<float> slopes(samples.size());
    crew.forEach(sampleParts, [&](int part) {
        for (int i = part * perPart; i < (part + 1) * perPart; ++i) {
            // Multiples of these three steps fill a cube evenly (the R3 sequence).
            const auto moved = [&](int from, double step, float h, int count) {
                const double share = 2 * (i * step - std::floor(i * step)) - 1;
                return std::clamp(from + static_cast<int>(std::lround(share * reach * h)), 0,
                                  count - 1);
            };
            const Voxel from = places[i * places.size() / samples.size()];
            samples[i].place = {moved(from.x, 0.8191725134, inverse.x, extent.columns),
                                moved(from.y, 0.6710436067, inverse.y, extent.rows),
                                moved(from.z, 0.5497004779, inverse.z, extent.slices)};
        }
        // Nearly every sample misses the cache, so those a little ahead are asked for early.
        constexpr int ahead = 3;
        for (int i = part * perPart, end = i + perPart; i < end; ++i) {
            const Voxel later = samples[std::min(i + ahead, end - 1)].place;
            for (int row = 0; row < 9; ++row)
                __builtin_prefetch(problem.image.row(later.y + row % 3 - 1, later.z + row / 3 - 1) +
                                   later.x);
            vectorised(
                [&] { samples[i] = sampleAt(problem.image, samples[i].place, weights, light); });
            slopes[i] = samples[i].slope;
        }
    });
    const double steepest = quantile(slopes, 0.55);
    // Which samples stay is as good as random, so they are packed without a branch.
    std::size_t kept = 0;
    for (const TissueSample sample : samples) {
        samples[kept] = sample;
        kept += sample.slope > steepest ? 0 : 1;
    }
    Samples flat{std::vector<int>(kept), std::vector<int>(kept), std::vector<int>(kept),
                 std::vector<float>(kept)};
    for (std::size_t i = 0; i < kept; ++i) {
        flat.x[i] = samples[i].place.x;
        flat.y[i] = samples[i].place.y;
        flat.z[i] = samples[i].place.z;
        flat.values[i] = samples[i].value;
    }
    return flat;
}

/// The samples' intensities without the gain, and their histogram.
struct Histogram {
    static constexpr int bins = 256;
    static constexpr int margin = 16;  ///< bins to either side of the values, for the blur

    std::vector<float> values;
    float lowest = 0;
    float width = 1;  ///< of a bin
    Image<float> density;
};

Histogram histogramOf(const Samples& samples, const Shading& shading, float spread) {
    Histogram histogram{std::vector<float>(samples.size())};
    float lowest = 0;
    float highest = 0;
    vectorised([&, shading, values = histogram.values.data(), count = samples.size()] {
        for (std::size_t i = 0; i < count; ++i)
            values[i] = samples.values[i] / shading.gain(samples.place(i));
        std::tie(lowest, highest) = rangeOf({values, count});
    });
    histogram.lowest = lowest;
    histogram.width =
        std::max(spread / 4, (highest - lowest) / (Histogram::bins - 2 * Histogram::margin));
    // The last bin takes what falls outside.
    std::vector<int> bins(samples.size());
    vectorised([&, lowest, width = histogram.width] {
        std::ranges::transform(histogram.values, bins.begin(), [=](float value) {
            const float bin = (value - lowest) / width + Histogram::margin + 0.5F;
            return static_cast<int>(bin >= 0 ? (bin < Histogram::bins ? bin : Histogram::bins)
                                             : Histogram::bins);
        });
    });
    std::array<int, Histogram::bins + 1> whole{};
    for (const int bin : bins) ++whole[bin];
    Image<float> counts(Histogram::bins, 1);
    std::copy_n(whole.begin(), Histogram::bins, counts.begin());
    histogram.density = gaussianBlur(counts, std::max(spread / histogram.width, 1.0F), 0);
    return histogram;
}

struct Peaks {
    std::vector<float> levels;
    /// By how much the lesser peaks rise above their valleys, in all, over the highest peak.
    float prominence = 0;
};

/// The peaks that a clear valley, and at least `leastGap`, part from any higher one.
Peaks peaksOf(const Histogram& histogram, float leastGap) {
    constexpr int bins = Histogram::bins;
    constexpr float leastHeight = 0.04F;       // of the highest peak
    constexpr float shallowestValley = 0.85F;  // of the peak beside it
    const Image<float>& density = histogram.density;
    const float top = *std::max_element(density.begin(), density.end());
    const auto isPeak = [&](int bin) {
        return density[bin] > density[bin - 1] && density[bin] >= density[bin + 1];
    };
    Peaks peaks;
    for (int bin = 1; bin + 1 < bins; ++bin) {
        const float height = density[bin];
        if (height < leastHeight * top || !isPeak(bin)) continue;
        // The lowest point on the way to the next higher peak; 0 if there is none on that side.
        const auto valleyTowards = [&](int step) {
            float valley = height;
            for (int i = bin + step; i > 0 && i + 1 < bins; i += step) {
                valley = std::min(valley, density[i]);
                if (density[i] <= height || !isPeak(i)) continue;
                const float gap = static_cast<float>(std::abs(i - bin)) * histogram.width;
                return gap > leastGap ? valley : height;
            }
            return 0.0F;
        };
        const float valley = std::max(valleyTowards(-1), valleyTowards(1));
        if (valley >= shallowestValley * height) continue;
        if (height < top) peaks.prominence += (height - valley) / top;
        const float rise = height - density[bin - 1];
        const float fall = height - density[bin + 1];
        const float vertex =
            static_cast<float>(bin - Histogram::margin) + (rise - fall) / (2 * (rise + fall));
        peaks.levels.push_back(histogram.lowest + histogram.width * vertex);
    }
    return peaks;
}

}  // namespace

TissueClasses classifyTissues(const Problem& problem, const std::vector<Voxel>& places,
                              const Shading& shading, TissueScatter scatter, Crew& crew) {
    constexpr int rounds = 6;
    const float spread = scatter.spread;
    const Samples samples = flatSamples(problem, places, crew);
    constexpr int sampleParts = ShadingFit::parts;
    std::array<ShadingFit::Sums, sampleParts> sums;
    const auto forEachSample = [&](const auto& work) {
        crew.forEach(sampleParts, [&](int part) {
            sums[part] = {};
            const std::size_t end = samples.size() * (part + 1) / sampleParts;
            for (std::size_t i = samples.size() * part / sampleParts; i < end; ++i) work(part, i);
        });
    };
    // Rays that strayed into another tissue take its contrast for shading, which merges two peaks.
    // No gain at all is then the better start.
    const auto prominenceWith = [&](const Shading& gain) {
        return peaksOf(histogramOf(samples, gain, spread), scatter.leastGap).prominence;
    };
    const Shading even{.origin = shading.origin};
    TissueClasses classes{prominenceWith(shading) >= prominenceWith(even) ? shading : even};
    for (int round = 0;; ++round) {
        const Histogram histogram = histogramOf(samples, classes.shading, spread);
        const std::vector<float>& values = histogram.values;
        classes.levels = peaksOf(histogram, scatter.leastGap).levels;
        if (round == rounds || classes.levels.empty()) return classes;

        ShadingFit fit(problem, shading.origin);
        std::vector<std::uint8_t> used(samples.size());
        // Samples count for less towards this distance from their peak. It also serves as their
        // error, since neighbouring samples share their texture.
        const float wide = 4 * spread;
        forEachSample([&](int part, std::size_t i) {
            const float level = std::ranges::min(
                classes.levels, {}, [&](float each) { return std::abs(each - values[i]); });
            const float off = (values[i] - level) / wide;
            // A gain cannot be read from tissue that gives no signal.
            if (std::abs(off) >= 1 || level < 3 * wide) return;
            fit.observe(samples.place(i), samples.values[i] / level, wide / level / (1 - off * off),
                        sums[part]);
            used[i] = 1;
        });
        std::vector<Voxel> covered(samples.size());
        std::size_t count = 0;
        for (std::size_t i = 0; i < samples.size(); count += used[i++])
            covered[count] = samples.place(i);
        if (count == 0) return classes;
        covered.resize(count);
        fit.coverOnly(std::move(covered));
        for (const ShadingFit::Sums& part : sums) fit.add(part);
        classes.shading = fit.solve();
    }
}

}  // namespace myofield::levelset
