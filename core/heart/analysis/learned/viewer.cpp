#include "core/heart/analysis/learned/viewer.hpp"

#include <algorithm>
#include <numeric>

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
std::vector<float> sumsAlong(const Image<float>& image, const AxisFactors& factors, int axis) {
    std::vector<float> sums(factors[axis].size());
    const int columns = image.columns();
    vectorised([&] {
        for (int y = 0; y < image.rows(); ++y) {
            const float* row = &image(0, y);
            if (axis == 0) {
                const float factor = factors[1][y];
                for (int x = 0; x < columns; ++x) sums[x] += row[x] * factor;
                continue;
            }
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int x = 0; x < columns; ++x) sum += row[x] * factors[0][x];
            sums[y] = sum;
        }
    });
    std::ranges::transform(sums, factors[axis], sums.begin(), std::multiplies());
    return sums;
}

/// Adds a row of probabilities to their sums, class by class.
void addRow(const network::Shares* row, std::span<std::uint16_t> sums) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(row);
#pragma omp simd
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += bytes[i];
}

}  // namespace

Viewer::Viewer(const Setting& setting, const Window& window, std::vector<int> slices, int phase)
    : setting_(setting),
      window_(window),
      slices_(std::move(slices)),
      inside_(window.columns, window.rows),
      gain_(window.columns, window.rows) {
    placeTaps();
    measureRange(phase);
    std::vector<Image<float>> images(slices_.size());
    parallelFor(static_cast<int>(images.size()), setting.backend.threads(),
                [&](int i) { images[i] = cutOut(slices_[i], phase); });
    Image<float> roots(window.columns, window.rows);
    vectorised([&] {
        for (const Image<float>& image : images) {
            for (std::size_t i = 0; i < roots.size(); ++i) roots[i] += std::sqrt(image[i]);
        }
    });
    flattenShading(roots);
    standardise(images);
}

void Viewer::placeTaps() {
    const int columns = setting_.stack.pixels.columns();
    const int rows = setting_.stack.pixels.rows();
    const LinearMap toStack([&](ImagePoint point) { return window_.toStack(point); });
    // Where the stack's pixels are much finer than the window's, several are averaged.
    const double finer = window_.pixelMm / std::min(window_.spacing.x, window_.spacing.y);
    const int side = static_cast<int>(std::clamp(finer + 0.3, 1.0, 3.0));
    const auto tapAt = [&](ImagePoint at) {
        at = {std::clamp(at.x, 0.0, columns - 1.0), std::clamp(at.y, 0.0, rows - 1.0)};
        const int x = std::max(0, std::min(static_cast<int>(at.x), columns - 2));
        const int y = std::max(0, std::min(static_cast<int>(at.y), rows - 2));
        return Tap{y * columns + x, static_cast<float>(at.x - x), static_cast<float>(at.y - y)};
    };
    taps_.resize(inside_.size() * side * side);
    parallelFor(window_.rows, setting_.backend.threads(), [&](int y) {
        for (int x = 0; x < window_.columns; ++x) {
            const ImagePoint at = toStack(x, y);
            const bool within =
                at.x >= -0.5 && at.x <= columns - 0.5 && at.y >= -0.5 && at.y <= rows - 0.5;
            inside_(x, y) = within ? 1 : 0;
        }
        for (int tap = 0; tap < side * side; ++tap) {
            const auto [down, across] = std::div(tap, side);
            const ImagePoint offset{(across + 0.5) / side - 0.5, (down + 0.5) / side - 0.5};
            Tap* row = &taps_[(static_cast<std::size_t>(tap) * window_.rows + y) * window_.columns];
            for (int x = 0; x < window_.columns; ++x)
                row[x] = tapAt(toStack(x + offset.x, y + offset.y));
        }
    });
}

void Viewer::measureRange(int phase) {
    const Volume<float>& pixels = setting_.stack.pixels;
    std::size_t stride = pixels.frame(0).size() * slices_.size() / rangeSamples + 1;
    while (std::gcd(stride, pixels.columns()) > 1) ++stride;  // to visit every column
    std::vector<float> sample;
    for (const int slice : slices_) {
        const ImageView<const float> frame = pixels.frame(slice, phase);
        for (std::size_t i = 0; i < frame.size(); i += stride) sample.push_back(frame.data[i]);
    }
    black_ = static_cast<float>(quantile(sample, setting_.stack.inverted ? 0.998 : 0.002));
    white_ = static_cast<float>(quantile(sample, setting_.stack.inverted ? 0.005 : 0.995));
}

Image<float> Viewer::cutOut(int slice, int phase) const {
    const ImageView<const float> frame = setting_.stack.pixels.frame(slice, phase);
    const int right = frame.columns > 1 ? 1 : 0;
    const int below = frame.rows > 1 ? frame.columns : 0;
    Image<float> image(window_.columns, window_.rows);
    const std::size_t count = image.size();
    const float each = static_cast<float>(count) / static_cast<float>(taps_.size());
    const float black = black_;
    const float scale = white_ != black ? 1 / (white_ - black) : 0;
    vectorised([&] {
        for (std::size_t first = 0; first < taps_.size(); first += count) {
            for (std::size_t i = 0; i < count; ++i) {
                const Tap tap = taps_[first + i];
                const float* near = frame.data + tap.corner;
                const float upper = near[0] + tap.across * (near[right] - near[0]);
                const float lower = near[below] + tap.across * (near[below + right] - near[below]);
                image[i] += each * (upper + tap.down * (lower - upper));
            }
        }
        for (std::size_t i = 0; i < count; ++i) {
            const float value = (image[i] - black) * scale;
            image[i] = inside_[i] * (value > 0 ? (value < brightest ? value : brightest) : 0);
        }
    });
    return image;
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

void Viewer::standardise(const std::vector<Image<float>>& images) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    vectorised([&] {
        for (const Image<float>& image : images) {
#pragma omp simd reduction(+ : count, sum, squares)
            for (std::size_t i = 0; i < image.size(); ++i) {
                const double value = image[i] * gain_[i];
                count += inside_[i];
                sum += value;
                squares += value * value;
            }
        }
    });
    const double level = sum / std::max(count, 1.0);
    const double spread = std::sqrt(std::max(squares / std::max(count, 1.0) - level * level, 1e-6));
    for (float& gain : gain_) gain /= static_cast<float>(spread);
    offset_ = static_cast<float>(level / spread);
}

Volume<network::Shares> Viewer::predict(std::span<const int> phases,
                                        std::span<const View> views) const {
    const int slices = static_cast<int>(slices_.size());
    const int phaseCount = static_cast<int>(phases.size());
    const int viewCount = static_cast<int>(views.size());
    const int threads = setting_.backend.threads();
    const double stepMm = window_.spacing.z * (slices > 1 ? slices_[1] - slices_[0] : 1);
    const int stride = static_cast<int>(std::clamp(usualStepMm / stepMm + 0.3, 1.0, 1.0 * slices));

    auto result =
        Volume<network::Shares>::unset({window_.columns, window_.rows, slices, phaseCount});
    for (int first = 0; first < stride; ++first) {
        const int depth = (slices - first + stride - 1) / stride;
        // The row of a volume of views that holds row y of a frame.
        const auto rowOf = [&](auto& volume, int frame, int view, int y) {
            const int place = frame % depth;
            return volume
                .frame(views[view].reversed ? depth - 1 - place : place,
                       frame / depth * viewCount + view)
                .row(views[view].mirrored ? window_.rows - 1 - y : y);
        };
        auto images =
            Volume<float>::unset({window_.columns, window_.rows, depth, phaseCount * viewCount});
        parallelFor(depth * phaseCount, threads, [&](int frame) {
            Image<float> image =
                cutOut(slices_[first + frame % depth * stride], phases[frame / depth]);
            vectorised([&, offset = offset_] {
                for (std::size_t i = 0; i < image.size(); ++i) {
                    const float value = image[i] * gain_[i] - offset;
                    image[i] = value > furthestDeviations    ? furthestDeviations
                               : value < -furthestDeviations ? -furthestDeviations
                                                             : value;
                }
            });
            for (int view = 0; view < viewCount; ++view) {
                for (int y = 0; y < image.rows(); ++y)
                    std::copy_n(&image(0, y), image.columns(), rowOf(images, frame, view, y));
            }
        });
        const Volume<network::Shares> seen =
            network::predict(setting_.model, images, setting_.backend, setting_.control);
        if (seen.empty()) throw Stopped();

        parallelFor(depth * phaseCount, threads, [&](int frame) {
            const auto into = result.frame(first + frame % depth * stride, frame / depth);
            std::vector<std::uint16_t> sums(sizeof(network::Shares) * into.columns);
            vectorised([&, each = 1 / static_cast<float>(viewCount)] {
                for (int y = 0; y < into.rows; ++y) {
                    std::ranges::fill(sums, 0);
                    for (int view = 0; view < viewCount; ++view)
                        addRow(rowOf(seen, frame, view, y), sums);
                    std::ranges::transform(
                        sums, reinterpret_cast<std::uint8_t*>(into.row(y)),
                        [each](std::uint16_t sum) {
                            return static_cast<std::uint8_t>(static_cast<float>(sum) * each);
                        });
                }
            });
        });
    }
    return result;
}

std::vector<std::uint8_t> likeliestLabels(std::span<const network::Shares> shares) {
    std::vector<std::uint8_t> labels(shares.size());
    vectorised([&] {
        std::transform(shares.begin(), shares.end(), labels.data(), [](const network::Shares& one) {
            // Each key holds a share above its label, turned so that the lowest label wins a tie.
            const std::uint32_t word = network::packed(one);
            const auto key = [word](unsigned label) {
                return (word >> 8 * label & 255U) << 2U | (3 - label);
            };
            return static_cast<std::uint8_t>(
                ~std::max(std::max(key(0), key(1)), std::max(key(2), key(3))) & 3U);
        });
    });
    return labels;
}

}  // namespace myofield::analysis
