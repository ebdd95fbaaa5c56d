#include "core/methods/filters/passes.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/smoothing.hpp"
#include "core/methods/filters/resident.hpp"

namespace myofield::filters {
namespace {

Binning binningOver(const Levels& levels, SampleType type, int bins) {
    const bool real = type == SampleType::Float32;
    return {.origin = levels.low,
            .binsPerUnit = static_cast<float>(bins) / levels.span(),
            .bins = bins,
            .black = real ? levels.low : 0,
            .white = real ? levels.high : whiteOf(type)};
}

void equaliseGlobally(Kernels& kernels, Planes in, Planes out) {
    constexpr int fineBins = 65536;
    if (in.type == SampleType::Float32) {
        return kernels.equalise(in, out,
                                binningOver(checkedLevels(kernels, in), in.type, fineBins));
    }
    const float white = whiteOf(in.type);
    kernels.equalise(in, out, {.bins = static_cast<int>(white) + 1, .white = white});
}

void equaliseAdaptively(Kernels& kernels, Planes in, Planes out, const EqualiseOptions& options) {
    const Levels levels = checkedLevels(kernels, in);
    if (levels.low == levels.high) return kernels.copy(in, out.data, Kernels::Direction::Within);

    AdaptiveEqualisation plan{.tiles = options.tiles,
                              .tileColumns = piecesOf(in.columns, options.tiles),
                              .tileRows = piecesOf(in.rows, options.tiles)};
    constexpr int bins = AdaptiveEqualisation::bins;
    if (in.type != SampleType::UInt8) plan.binning = binningOver(levels, in.type, bins);
    plan.clipCount = std::max(static_cast<int>(options.clipLimit * plan.tileArea() / bins), 1);
    const int batch = 65536 / plan.tilesPerPlane();  // 64 MB of curves
    for (int first = 0; first < in.count; first += batch) {
        const int count = std::min(batch, in.count - first);
        kernels.equaliseTiles(in.part(first, count), out.part(first, count), plan);
    }
}

/// The first length from `least` on that has no prime factor above 5.
int fastFourierLength(int least) {
    for (int length = least + least % 2;; length += 2) {
        int rest = length;
        for (const int factor : {2, 3, 5}) {
            while (rest % factor == 0) rest /= factor;
        }
        if (rest == 1) return length;
    }
}

/// A narrower Gaussian would ring, and a wider one is flat across the image anyway.
float sigmaInPixels(double scaleMm, double spacingMm, int length) {
    return static_cast<float>(std::clamp(scaleMm / spacingMm, 1.5, 2.0 * length));
}

Homomorphic::Form formFor(HomomorphicOptions::Form asked, bool scanned) {
    using Asked = HomomorphicOptions::Form;
    if (asked == Asked::Published) return Homomorphic::Form::Published;
    const bool shading = asked == Asked::Shading || (asked == Asked::Auto && scanned);
    return shading ? Homomorphic::Form::Shading : Homomorphic::Form::Veil;
}

/// Cells of an eighth of sigma or less, and enough empty ones to keep opposite borders apart.
void layOutGrid(Homomorphic& filter, Planes in) {
    const auto fits = [&](int cell) {
        return static_cast<float>(8 * cell) <= std::min(filter.sigmaX, filter.sigmaY);
    };
    while (filter.cell < Homomorphic::largestCell && fits(2 * filter.cell)) filter.cell *= 2;
    filter.margin = 1;
    const auto layOut = [&](int pixels, float& sigma) {
        sigma /= static_cast<float>(filter.cell);
        return fastFourierLength(piecesOf(pixels, filter.cell) + 2 + static_cast<int>(5 * sigma));
    };
    filter.gridColumns = layOut(in.columns, filter.sigmaX);
    filter.gridRows = layOut(in.rows, filter.sigmaY);
}

}  // namespace

Levels checkedLevels(Kernels& kernels, Planes in) {
    constexpr float largest = 1e18F;
    const Levels levels = kernels.measure(in);
    if (!std::isfinite(levels.mean) || levels.low < -largest || levels.high > largest) {
        fail("the image has samples that are not finite, or beyond ", largest);
    }
    return levels;
}

void equalisePlanes(Kernels& kernels, Planes in, Planes out, const EqualiseOptions& options) {
    if (options.method == EqualiseOptions::Method::Adaptive) {
        return equaliseAdaptively(kernels, in, out, options);
    }
    const int together = options.scope == EqualiseOptions::Scope::Stack ? in.count : 1;
    for (int first = 0; first < in.count; first += together) {
        equaliseGlobally(kernels, in.part(first, together), out.part(first, together));
    }
}

void flattenPlanes(Kernels& kernels, Planes in, Planes out, std::optional<Spacing> spacing,
                   const HomomorphicOptions& options) {
    const Levels levels = checkedLevels(kernels, in);
    if (levels.low == levels.high) return kernels.copy(in, out.data, Kernels::Direction::Within);

    const float black = std::min(levels.low, 0.0F);
    const Homomorphic::Form form = formFor(options.form, spacing.has_value());
    const bool weighted = form != Homomorphic::Form::Published;
    const Spacing pixel = spacing.value_or(Spacing());
    Homomorphic filter{
        .form = form,
        .black = black,
        .perMean = static_cast<float>(1 / std::max(levels.mean - black, 1e-6 * levels.span())),
        .background = weighted ? static_cast<float>(options.background) : 0,
        .edgeStep = static_cast<float>(options.edgeStep / std::log(2)),
        .lowGain = static_cast<float>(options.lowGain),
        .highGain = static_cast<float>(options.highGain),

        .gridColumns = in.columns,
        .gridRows = in.rows,
        .sigmaX = sigmaInPixels(options.scaleMm, pixel.x, in.columns),
        .sigmaY = sigmaInPixels(options.scaleMm, pixel.y, in.rows)};
    if (weighted) layOutGrid(filter, in);

    // The CPU's batches stay in its cache, and the GPU's fill it.
    const std::size_t batchCells = kernels.usesHostMemory() ? 1 << 20 : 1 << 22;
    const int batch = static_cast<int>(batchCells / filter.gridSize()) + 1;
    for (int first = 0; first < in.count; first += batch) {
        const int count = std::min(batch, in.count - first);
        kernels.flatten(in.part(first, count), out.part(first, count), filter);
    }
}

float sobelPlanes(Kernels& kernels, Planes in, Planes out) {
    const float steepest = in.type == SampleType::Float32 ? 0 : kernels.steepest(in);
    const float scale = steepest > 0 ? whiteOf(in.type) / steepest : 1;
    kernels.sobelMagnitude(in, out, scale);
    return scale;
}

void cannyPlanes(Kernels& kernels, Planes in, Planes out, Spacing spacing,
                 const EdgeOptions& options) {
    const auto taps = [&](double spacingMm) {
        constexpr double widestSigma = 100;
        return gaussianTaps(std::min(options.smoothingMm / spacingMm, widestSigma));
    };
    const Resident smooth =
        Resident::scratch(kernels, {nullptr, SampleType::Float32, in.columns, in.rows, in.count});
    kernels.blur(in, smooth, taps(spacing.x), taps(spacing.y));
    const double steepest = kernels.steepest(smooth);
    kernels.traceEdges(
        smooth, out,
        {.weak = static_cast<float>(std::min(options.weak, options.strong) * steepest),
         .strong = static_cast<float>(options.strong * steepest)});
}

}  // namespace myofield::filters
