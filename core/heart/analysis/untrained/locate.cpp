#include "core/heart/analysis/untrained/locate.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::analysis {
namespace {

constexpr std::size_t poolsPerSlice = 12;
constexpr float poolBlurMm = 6.0F;
constexpr float surroundBlurMm = 16.0F;
constexpr float motionBlurMm = 14.0F;
constexpr float offCentreMm = 100.0F;
constexpr float sameVentricleMm = 12.0F;
constexpr float ventricleRadiusMm = 20.0F;  // vessels are narrower

struct Pool {
    Click click;
    double score = 0;
};

Image<float> blurredMm(ImageView<const float> image, float sigmaMm, Spacing spacing) {
    const double widest = std::max(image.columns, image.rows) / 4.0;
    return gaussianBlur(image, std::min(sigmaMm / spacing.x, widest),
                        std::min(sigmaMm / spacing.y, widest));
}

/// How likely the heart is at each pixel: it beats, and the scan was centred near it.
Image<float> heartPrior(const Stack& stack, int slice, int from) {
    const Volume<float>& pixels = stack.pixels;
    const Spacing spacing = stack.geometry.spacing;
    Image<float> change(pixels.columns(), pixels.rows());
    for (int step = 1; step < pixels.phases(); ++step) {
        const float* first = pixels.frame(slice, from).data;
        const float* later = pixels.frame(slice, (from + step) % pixels.phases()).data;
        for (std::size_t i = 0; i < change.size(); ++i) change[i] += std::abs(later[i] - first[i]);
    }
    Image<float> prior = blurredMm(change, motionBlurMm, spacing);
    const float most = *std::max_element(prior.begin(), prior.end());
    const auto nearCentre = [](int index, int count, double pixelMm) {
        const double off = (index - count / 2.0) * pixelMm / offCentreMm;
        return static_cast<float>(std::exp(-off * off / 2));
    };
    std::vector<float> across(prior.columns());
    for (int x = 0; x < prior.columns(); ++x) across[x] = nearCentre(x, prior.columns(), spacing.x);
    for (int y = 0; y < prior.rows(); ++y) {
        const float down = nearCentre(y, prior.rows(), spacing.y);
        for (int x = 0; x < prior.columns(); ++x) {
            prior(x, y) = (most > 0 ? prior(x, y) / most : 1) * across[x] * down;
        }
    }
    return prior;
}

/// The slice's brightest blobs, each scored with the prior alone.
std::vector<Pool> brightPools(const Stack& stack, int slice, int phase) {
    const Spacing spacing = stack.geometry.spacing;
    const Image<float> prior = heartPrior(stack, slice, phase);
    Image<float> blob = blurredMm(stack.pixels.frame(slice, phase), poolBlurMm, spacing);
    const Image<float> surround =
        blurredMm(stack.pixels.frame(slice, phase), surroundBlurMm, spacing);
    for (std::size_t i = 0; i < blob.size(); ++i) blob[i] = (blob[i] - surround[i]) * prior[i];

    std::vector<Pool> pools;
    Mask open(blob.columns(), blob.rows(), 1);
    while (pools.size() < poolsPerSlice) {
        int peak = -1;
        float highest = 0;
        for (int i = 0; i < static_cast<int>(blob.size()); ++i) {
            if (!(blob[i] > highest) || open[i] == 0) continue;
            highest = blob[i];
            peak = i;
        }
        if (peak < 0) break;
        const int row = peak / blob.columns();
        const ImagePoint point{static_cast<double>(peak % blob.columns()),
                               static_cast<double>(row)};
        pools.push_back({{point, slice}, prior[peak]});
        paintStroke({&point, 1}, ventricleRadiusMm, spacing, 0, open);
    }
    return pools;
}

/// Moves the pool to the middle of the wall around it, and scores how much like an LV that is.
void examine(const wall::Slice& image, const wall::Found& found, Pool& pool) {
    const wall::Walls& walls = found.walls;
    const double size = std::min(walls.inner.radiusMm() / ventricleRadiusMm, 1.0F);
    const double oval = walls.outer.ovalness();
    const double roundness = std::exp(-std::pow(oval / 0.15, 2));
    const double thick = std::min(median(walls.thickness()) / 6, 1.0);
    pool.click.point = walls.centre();
    pool.score *=
        std::max(-found.cost, 0.0F) * walls.levels.contrast() * size * size * roundness * thick;
    const PixelIndex pixel = nearestPixel(pool.click.point);
    if (!image.pixels.contains(pixel.x, pixel.y)) pool.score = 0;
}

}  // namespace

Click findLeft(const Stack& stack, Start start, wall::Searcher& searcher) {
    const int slices = stack.pixels.slices();
    const int count = std::min(slices, 5);
    const int stride = std::max(1, slices / 8);
    const auto inStack = [&](int slice) { return start.reversed ? slices - 1 - slice : slice; };
    std::vector<std::vector<Pool>> bySlice(count);
    parallelFor(count, searcher.threads(), [&](int i) {
        bySlice[i] =
            brightPools(stack, inStack(slices / 2 + (i - count / 2) * stride), start.phase);
    });
    std::vector<Pool> pools;
    for (const auto& own : bySlice) pools.insert(pools.end(), own.begin(), own.end());
    std::vector<wall::SeedTask> seeds(pools.size());
    for (std::size_t i = 0; i < pools.size(); ++i) {
        const Click click = pools[i].click;
        seeds[i] = {{stack.pixels.frame(click.slice, start.phase), stack.geometry.spacing},
                    click.point};
    }
    std::vector<wall::Found> found = searcher.walls({}, seeds);
    for (std::size_t i = 0; i < pools.size(); ++i) seeds[i].seed = found[i].walls.centre();
    found = searcher.walls({}, seeds);
    for (std::size_t i = 0; i < pools.size(); ++i) examine(seeds[i].slice, found[i], pools[i]);

    Pool best;
    for (const Pool& pool : pools) {
        std::vector<double> echoes(slices);
        for (const Pool& other : pools) {
            if (distanceMm(pool.click.point, other.click.point, stack.geometry.spacing) <
                sameVentricleMm) {
                echoes[other.click.slice] = std::max(echoes[other.click.slice], other.score);
            }
        }
        // The outer slices may lie at the valves or the apex, which are poor places to start.
        const double middling =
            1 / (1 + 0.2 * std::abs(inStack(pool.click.slice) - slices / 2) / stride);
        const double score = std::sqrt(pool.score) * mean(echoes) * middling;
        if (score > best.score) best = {pool.click, score};
    }
    if (best.score <= 0) fail("no left ventricle was found: click in its cavity");
    return best.click;
}

}  // namespace myofield::analysis
