#include "core/heart/analysis/learned/viewer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/prefetch.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::analysis {
namespace {

constexpr int flatteningSteps = 5;
constexpr double steepestSlopePerMm = 0.01;
constexpr float furthestDeviations = 6;
/// In units of the 99.5th percentile. It keeps a hot pixel out of the statistics.
constexpr float brightest = 3;
/// The network has learned from slices about this far apart; thinner ones are interleaved.
constexpr double usualStepMm = 8;
constexpr std::size_t rangeSamples = 16384;

/// The mean place along one axis, and the variance about it, of weights that are summed across it.
std::pair<double, double> momentsOf(const std::vector<float>& weights) {
    double total = 0;
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < std::ssize(weights); ++i) {
        total += weights[i];
        sum += 1.0 * weights[i] * i;
        squares += 1.0 * weights[i] * i * i;
    }
    if (!(total > 0)) return {NAN, 0};
    return {sum / total, squares / total - sum * sum / (total * total)};
}

/// One factor for each column, then one for each row.
using AxisFactors = std::array<std::vector<float>, 2>;

/// The sums of each column (`axis` 0) or row (1) of the image times those factors.
std::vector<float> sumsAlong(ImageView<const float> image, const AxisFactors& factors, int axis) {
    static constexpr int lanes = network::sideMultiple;
    std::vector<float> sums(factors[axis].size());
    vectorised(
        [image, axis, across = factors[0].data(), down = factors[1].data(), to = sums.data()] {
            for (int outer = 0; outer < (axis == 0 ? image.columns / lanes : image.rows); ++outer) {
                std::array<float, lanes> own{};
                if (axis == 0) {
                    for (int y = 0; y < image.rows; ++y) {
#pragma omp simd
                        for (int i = 0; i < lanes; ++i)
                            own[i] += image(outer * lanes + i, y) * down[y];
                    }
                    std::ranges::copy(own, to + std::ptrdiff_t{outer} * lanes);
                    continue;
                }
                for (int x = 0; x < image.columns; x += lanes) {
#pragma omp simd
                    for (int i = 0; i < lanes; ++i) own[i] += image(x + i, outer) * across[x + i];
                }
                to[outer] = std::reduce(own.begin(), own.end());
            }
        });
    std::ranges::transform(sums, factors[axis], sums.begin(), std::multiplies());
    return sums;
}

Volume<float> everyNthSlice(const Volume<float>& images, int first, int stride) {
    const int depth = (images.slices() - first + stride - 1) / stride;
    auto some = Volume<float>::unset({images.columns(), images.rows(), depth, images.phases()});
    for (int phase = 0; phase < some.phases(); ++phase) {
        for (int i = 0; i < depth; ++i)
            some.setFrame(i, phase, images.frame(first + i * stride, phase));
    }
    return some;
}

/// The network's work on every nth slice.
struct Interleave {
    Volume<float> images;
    std::future<Volume<network::Shares>> seen;
};

Prediction joined(std::vector<Interleave>& interleaves, Extent extent, int threads) {
    const int stride = static_cast<int>(interleaves.size());
    std::vector<Volume<network::Shares>> seen(stride);
    for (int first = 0; first < stride; ++first) {
        seen[first] = interleaves[first].seen.get();
        if (seen[first].empty()) throw Stopped();
    }
    Prediction all{stride == 1 ? std::move(seen[0]) : Volume<network::Shares>::unset(extent),
                   LabelVolume::unset(extent)};
    forEachFrame(extent.slices, extent.phases, threads, [&](int slice, int phase) {
        if (stride > 1)
            all.shares.setFrame(slice, phase, seen[slice % stride].frame(slice / stride, phase));
        all.frame(slice, phase).relabel();
    });
    return all;
}

}  // namespace

Viewer::Viewer(const Setting& setting, const Window& window, std::vector<int> slices, int phase)
    : setting_(setting),
      window_(window),
      slices_(std::move(slices)),
      inside_(window.columns, window.rows),
      gain_(window.columns, window.rows) {
    placeSamples();
    measureRange(phase);
    measureShading(phase);
}

void Viewer::placeSamples() {
    static_assert(network::sideMultiple * network::sideMultiple % SampleBlock::size == 0);
    const int columns = setting_.stack.pixels.columns();
    const int rows = setting_.stack.pixels.rows();
    const LinearMap toStack([&](ImagePoint point) { return window_.toStack(point); });
    source_ = window_.regionIn(columns, rows);
    // Where the stack's pixels are much finer than the window's, several are averaged.
    const double finer = window_.pixelMm / std::min(window_.spacing.x, window_.spacing.y);
    const int side = static_cast<int>(std::clamp(finer + 0.3, 1.0, 3.0));
    samplesPerPixel_ = static_cast<std::size_t>(side) * side;
    samples_.resize(inside_.size() / SampleBlock::size * samplesPerPixel_);
    parallelFor(window_.rows, setting_.backend.threads(), [&](int y) {
        for (int x = 0; x < window_.columns; ++x) {
            const ImagePoint at = toStack(x, y);
            const bool within =
                at.x >= -0.5 && at.x <= columns - 0.5 && at.y >= -0.5 && at.y <= rows - 0.5;
            inside_(x, y) = within ? 1 : 0;
        }
        for (int part = 0; part < side * side; ++part) {
            const auto [down, across] = std::div(part, side);
            const ImagePoint offset{(across + 0.5) / side - 0.5, (down + 0.5) / side - 0.5};
            for (int x = 0; x < window_.columns; ++x) {
                const ImagePoint at = toStack(x + offset.x, y + offset.y);
                const int pixel = y * window_.columns + x;
                samples_[pixel / SampleBlock::size * samplesPerPixel_ + part].place(
                    pixel % SampleBlock::size, static_cast<float>(at.x), static_cast<float>(at.y),
                    columns, rows);
            }
        }
    });
}

void Viewer::measureRange(int phase) {
    const Volume<float>& pixels = setting_.stack.pixels;
    std::size_t stride = pixels.frame(0).size() * slices_.size() / rangeSamples + 1;
    while (std::gcd(stride, pixels.columns()) > 1) ++stride;  // to visit every column
    Image<float> some(static_cast<int>((pixels.frame(0).size() + stride - 1) / stride),
                      static_cast<int>(slices_.size()));
    parallelFor(some.rows(), setting_.backend.threads(), [&](int row) {
        const float* frame = pixels.frame(slices_[row], phase).data;
        for (int i = 0; i < some.columns(); ++i) some(i, row) = frame[i * stride];
    });
    black_ = static_cast<float>(quantile(some, setting_.stack.inverted ? 0.998 : 0.002));
    white_ = static_cast<float>(quantile(some, setting_.stack.inverted ? 0.005 : 0.995));
}

Viewer::Block Viewer::sample(ImageView<const float> frame, std::size_t block) const {
    Block values{};
    for (std::size_t i = 0; i < samplesPerPixel_; ++i)
        addSamples(frame, samples_[block * samplesPerPixel_ + i], values.data());
    const float each = 1 / static_cast<float>(samplesPerPixel_);
    const float scale = white_ != black_ ? 1 / (white_ - black_) : 0;
    const float* inside = &inside_[block * values.size()];
#pragma omp simd
    for (std::size_t i = 0; i < values.size(); ++i) {
        const float value = (each * values[i] - black_) * scale;
        values[i] = inside[i] * (value > 0 ? (value < brightest ? value : brightest) : 0);
    }
    return values;
}

void Viewer::measureShading(int phase) {
    // Over the slices, at each of the window's pixels.
    Image<float> roots(window_.columns, window_.rows), sums(roots), squares(roots);
    const int bands = window_.rows / network::sideMultiple * 2;
    const std::size_t blocks = roots.size() / SampleBlock::size / bands;
    parallelFor(bands, setting_.backend.threads(), [&](int band) {
        vectorised([&] {
            for (const int slice : slices_) {
                for (std::size_t block = band * blocks; block < (band + 1) * blocks; ++block) {
                    const Block values = sample(setting_.stack.pixels.frame(slice, phase), block);
                    const std::size_t first = block * values.size();
#pragma omp simd
                    for (std::size_t i = 0; i < values.size(); ++i) {
                        roots[first + i] += std::sqrt(values[i]);
                        sums[first + i] += values[i];
                        squares[first + i] += values[i] * values[i];
                    }
                }
            }
        });
    });
    flattenShading(roots);
    standardise(sums, squares);
}

// The gain is the exponential ramp that brings the centroid of the intensities' square roots to
// the middle. Coil shading of that form then drops out altogether.
void Viewer::flattenShading(const Image<float>& roots) {
    AxisFactors factors{std::vector<float>(window_.columns, 1),
                        std::vector<float>(window_.rows, 1)};
    const std::array even{momentsOf(sumsAlong(inside_, factors, 0)),
                          momentsOf(sumsAlong(inside_, factors, 1))};
    for (int step = 0; step < 2 * flatteningSteps; ++step) {
        const int axis = step % 2;
        const auto [centre, variance] = even[axis];
        const double leanMm =
            (momentsOf(sumsAlong(roots, factors, axis)).first - centre) * window_.pixelMm;
        if (std::isnan(leanMm)) break;
        const double slope = std::clamp(leanMm / std::max(variance * window_.pixelMm2(), 1.0),
                                        -steepestSlopePerMm, steepestSlopePerMm);
        for (int i = 0; i < std::ssize(factors[axis]); ++i)
            factors[axis][i] *=
                std::exp(static_cast<float>(-slope * (i - centre) * window_.pixelMm));
    }
    for (int y = 0; y < window_.rows; ++y) {
        for (int x = 0; x < window_.columns; ++x) {
            const float root = factors[0][x] * factors[1][y];
            gain_(x, y) = root * root;
        }
    }
}

void Viewer::standardise(const Image<float>& sums, const Image<float>& sumsOfSquares) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    vectorised([&] {
#pragma omp simd reduction(+ : count, sum, squares)
        for (std::size_t i = 0; i < sums.size(); ++i) {
            count += inside_[i];
            sum += sums[i] * gain_[i];
            squares += sumsOfSquares[i] * gain_[i] * gain_[i];
        }
    });
    count *= static_cast<double>(slices_.size());
    const double level = sum / std::max(count, 1.0);
    const double spread = std::sqrt(std::max(squares / std::max(count, 1.0) - level * level, 1e-6));
    for (float& gain : gain_) gain /= static_cast<float>(spread);
    offset_ = static_cast<float>(level / spread);
}

void Viewer::normalise(ImageView<const float> frame, ImageView<float> into) const {
    prefetch(frame, source_);
    vectorised([&, offset = offset_] {
        for (std::size_t first = 0; first < into.size(); first += SampleBlock::size) {
            const Block values = sample(frame, first / SampleBlock::size);
#pragma omp simd
            for (std::size_t i = 0; i < values.size(); ++i) {
                const float value = values[i] * gain_[first + i] - offset;
                const float raised = value > -furthestDeviations ? value : -furthestDeviations;
                into.data[first + i] = raised < furthestDeviations ? raised : furthestDeviations;
            }
        }
    });
}

Volume<float> Viewer::cutOut(std::span<const int> phases) const {
    auto images =
        Volume<float>::unset({window_.columns, window_.rows, static_cast<int>(slices_.size()),
                              static_cast<int>(phases.size())});
    forEachFrame(images.slices(), images.phases(), setting_.backend.threads(),
                 [&](int slice, int phase) {
                     normalise(setting_.stack.pixels.frame(slices_[slice], phases[phase]),
                               images.frame(slice, phase));
                 });
    return images;
}

std::future<Prediction> Viewer::predict(Volume<float> images, network::Views views) const {
    const int slices = static_cast<int>(slices_.size());
    const double stepMm = window_.spacing.z * (slices > 1 ? slices_[1] - slices_[0] : 1);
    const int stride = static_cast<int>(std::clamp(usualStepMm / stepMm + 0.3, 1.0, 1.0 * slices));
    const Extent extent = images.extent();
    std::vector<Interleave> interleaves(stride);
    for (int first = 0; first < stride; ++first) {
        // Only the last is left running, so that the card never holds them all.
        if (first > 0) interleaves[first - 1].seen.wait();
        Interleave& one = interleaves[first];
        one.images = stride == 1 ? std::exchange(images, {}) : everyNthSlice(images, first, stride);
        one.seen = network::beginPrediction(setting_.model, one.images, setting_.backend,
                                            setting_.control, views);
    }
    return std::async(std::launch::deferred, [all = std::move(interleaves), extent,
                                              threads = setting_.backend.threads()]() mutable {
        return joined(all, extent, threads);
    });
}

}  // namespace myofield::analysis
