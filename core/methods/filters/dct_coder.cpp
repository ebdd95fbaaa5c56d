#include "core/methods/filters/dct_coder.hpp"

#include <numeric>

#include "core/compute/host_memory.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/filters/passes.hpp"
#include "core/methods/filters/resident.hpp"

namespace myofield::filters {
namespace {

void touchRaster(const Raster& unset, int threads) {
    touchPages(unset.planes().data, unset.planes().bytes(), threads);
}

/// Some whole planes, or a strip of whole blocks from one.
struct DctTile {
    int plane = 0;
    int planes = 1;
    int top = 0;
    int rows = 0;

    Planes of(Planes all) const {
        Planes tile = all.part(plane, planes);
        tile.data = tile.samples<char>() + sampleBytes(all.type) * all.columns * top;
        tile.rows = std::min(rows, all.rows - top);
        return tile;
    }
};

std::vector<DctTile> tilesOf(Planes coefficients) {
    constexpr int tileSamples = 1 << 23;  // 50 MB as floats, with their coefficients
    const int planes = std::max(static_cast<int>(tileSamples / coefficients.planeSize()), 1);
    const int rows = tileSamples / coefficients.columns / dctSide * dctSide;
    std::vector<DctTile> tiles;
    for (int plane = 0; plane < coefficients.count; plane += planes) {
        for (int top = 0; top < coefficients.rows; top += rows) {
            tiles.push_back({plane, std::min(planes, coefficients.count - plane), top, rows});
        }
    }
    return tiles;
}

/// Decodes into `decoded`, after encoding `source` if there is one. False if cancelled.
bool codeTiles(Kernels& kernels, const Raster* source, const DctImage& coded, const Raster& decoded,
               const RunControl& control) {
    for (const DctTile& tile : tilesOf(coded.coefficients.planes())) {
        if (control.cancelled()) return false;
        const Planes stored = tile.of(coded.coefficients.planes());
        const Resident coefficients = source != nullptr ? Resident::output(kernels, stored)
                                                        : Resident::input(kernels, stored);
        if (source != nullptr) {
            kernels.forwardDct(Resident::input(kernels, tile.of(source->planes())), coefficients,
                               coded.quantiser);
            coefficients.deliver(kernels);
        }
        const Resident out = Resident::output(kernels, tile.of(decoded.planes()));
        kernels.inverseDct(coefficients, out, coded.quantiser);
        out.deliver(kernels);
    }
    return true;
}

double rootMeanSquareError(Planes a, Planes b, int threads) {
    constexpr std::size_t chunk = 1 << 16;
    std::vector<double> sums((a.size() + chunk - 1) / chunk);
    withSample(a.type, [&]<class T>(T) {
        parallelFor(static_cast<int>(sums.size()), threads, [&](int index) {
            const std::size_t end = std::min((index + 1) * chunk, a.size());
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (std::size_t i = index * chunk; i < end; ++i) {
                const double error = a.samples<T>()[i] - b.samples<T>()[i];
                sum += error * error;
            }
            sums[index] = sum;
        });
    });
    return std::sqrt(std::accumulate(sums.begin(), sums.end(), 0.0) /
                     static_cast<double>(a.size()));
}

}  // namespace

DctImage::DctImage(SampleType sampleType, Extent size, int channelCount)
    : type(sampleType), extent(size), channels(channelCount) {
    const Planes shape = coefficientPlanes({nullptr, type, size.columns, size.rows}, nullptr);
    coefficients =
        Raster(shape.type, {shape.columns, shape.rows, size.slices, size.phases}, channels);
}

DctEncoding encodeDct(const Raster& image, const DctOptions& options, const Backend& backend,
                      RunControl& control) {
    dctParameters().validate(options);
    const RunTimer timer(backend, control);
    const auto kernels = backend.kernels<Kernels>();
    kernels->useHostThreads(backend.threads());
    const Levels levels = checkedLevels(*Kernels::cpu(backend.threads()), image.planes());
    DctEncoding result{.coded = DctImage(image.type(), image.extent(), image.channels()),
                       .decoded = Raster(image.type(), image.extent(), image.channels())};

    if (!kernels->usesHostMemory()) {
        touchRaster(result.coded.coefficients, backend.threads());
        touchRaster(result.decoded, backend.threads());
    }

    // Rounding errors spread evenly over a step have an RMS of step / sqrt 12, and the transform
    // keeps it. The few images that do worse are coded again with a finer step.
    const double allowedError = levels.span() * std::pow(10, -options.minPsnr / 20);
    double step = 0.99 * std::sqrt(12) * allowedError;
    constexpr int mostAttempts = 8;
    while (true) {
        ++result.summary.steps;
        result.coded.quantiser = {levels.low, levels.high, static_cast<float>(step)};
        if (!codeTiles(*kernels, &image, result.coded, result.decoded, control)) {
            result.summary.outcome = Outcome::Cancelled;
            break;
        }
        const double error =
            rootMeanSquareError(image.planes(), result.decoded.planes(), backend.threads());
        result.psnr = error > 0 ? 20 * std::log10(levels.span() / error) : INFINITY;
        if (error <= allowedError) break;
        if (result.summary.steps == mostAttempts) {
            result.summary.outcome = Outcome::LimitReached;
            result.summary.warnings.emplace_back("the coder could not reach the PSNR asked for");
            break;
        }
        step *= 0.95 * allowedError / error;
    }
    timer.stamp(result.summary);
    return result;
}

Filtered decodeDct(const DctImage& coded, const Backend& backend, RunControl& control) {
    const RunTimer timer(backend, control);
    Filtered result{.image = Raster(coded.type, coded.extent, coded.channels)};
    if (backend.gpu() != nullptr) touchRaster(result.image, backend.threads());
    const auto kernels = backend.kernels<Kernels>();
    kernels->useHostThreads(backend.threads());
    if (!codeTiles(*kernels, nullptr, coded, result.image, control)) {
        result.summary.outcome = Outcome::Cancelled;
    }
    result.summary.steps = 1;
    timer.stamp(result.summary);
    return result;
}

}  // namespace myofield::filters
