#include "core/heart/analysis/learned/viewer.hpp"

#include <algorithm>

#include "core/base/statistics.hpp"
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

/// The mean of `value(index)` over the mask, weighted by `weight(index)`.
template <class Value, class Weight>
double meanWithin(const Mask& mask, Value value, Weight weight) {
    double sum = 0;
    double weights = 0;
    for (int i = 0; i < static_cast<int>(mask.size()); ++i) {
        if (mask[i] == 0) continue;
        sum += value(i) * weight(i);
        weights += weight(i);
    }
    return weights > 0 ? sum / weights : 0;
}

double evenly(int /*index*/) {
    return 1;
}

}  // namespace

Viewer::Viewer(const Setting& setting, const Window& window, std::vector<int> slices, int phase)
    : setting_(setting),
      window_(window),
      slices_(std::move(slices)),
      inside_(window.columns, window.rows),
      gain_(window.columns, window.rows, 1) {
    const Volume<float>& pixels = setting.stack.pixels;
    const LinearMap toStack([&](ImagePoint point) { return window.toStack(point); });
    for (int y = 0; y < window.rows; ++y) {
        for (int x = 0; x < window.columns; ++x) {
            const ImagePoint at = toStack(x, y);
            inside_(x, y) = at.x >= -0.5 && at.x <= pixels.columns() - 0.5 && at.y >= -0.5 &&
                            at.y <= pixels.rows() - 0.5;
        }
    }
    std::vector<float> sample;
    const std::size_t stride = pixels.frame(0).size() / 8192 | 1;  // odd, to visit every column
    for (const int slice : slices_) {
        const ImageView<const float> frame = pixels.frame(slice, phase);
        for (std::size_t i = 0; i < frame.size(); i += stride) sample.push_back(frame.data[i]);
    }
    black_ = static_cast<float>(quantile(sample, setting.stack.inverted ? 0.998 : 0.002));
    white_ = static_cast<float>(quantile(sample, setting.stack.inverted ? 0.005 : 0.995));

    std::vector<Image<float>> images(slices_.size());
    parallelFor(static_cast<int>(images.size()), setting.backend.threads(),
                [&](int i) { images[i] = cutOut(slices_[i], phase); });
    flattenShading(images);
    standardise(images);
}

Image<float> Viewer::cutOut(int slice, int phase) const {
    const ImageView<const float> frame = setting_.stack.pixels.frame(slice, phase);
    const LinearMap toStack([&](ImagePoint point) { return window_.toStack(point); });
    // Where the stack's pixels are much finer than the window's, several are averaged.
    const double finer = window_.pixelMm / std::min(window_.spacing.x, window_.spacing.y);
    const int taps = static_cast<int>(std::clamp(finer + 0.3, 1.0, 3.0));
    const double scale = white_ != black_ ? 1 / (static_cast<double>(white_) - black_) : 0;
    Image<float> image(window_.columns, window_.rows);
    for (int y = 0; y < image.rows(); ++y) {
        for (int x = 0; x < image.columns(); ++x) {
            if (inside_(x, y) == 0) continue;
            double sum = 0;
            for (int down = 0; down < taps; ++down) {
                for (int across = 0; across < taps; ++across) {
                    const ImagePoint at =
                        toStack(x + (across + 0.5) / taps - 0.5, y + (down + 0.5) / taps - 0.5);
                    sum += sampleLinear(frame, static_cast<float>(at.x), static_cast<float>(at.y));
                }
            }
            const auto value = static_cast<float>((sum / (taps * taps) - black_) * scale);
            image(x, y) = value > 0 ? std::min(value, brightest) : 0;
        }
    }
    return image;
}

// The gain is the exponential ramp that brings the centroid of the intensities' square roots to
// the middle. Coil shading of that form then drops out altogether.
void Viewer::flattenShading(const std::vector<Image<float>>& images) {
    std::vector<double> roots(inside_.size());
    for (const Image<float>& image : images) {
        for (std::size_t i = 0; i < roots.size(); ++i) roots[i] += std::sqrt(image[i]);
    }
    for (int step = 0; step < 2 * flatteningSteps; ++step) {
        const bool across = step % 2 == 0;
        const auto place = [&](int i) {
            return across ? i % window_.columns : i / window_.columns;
        };
        const double centre = meanWithin(inside_, place, evenly);
        const auto mm = [&](int i) { return (place(i) - centre) * window_.pixelMm; };
        const double variance = meanWithin(
            inside_, [&](int i) { return mm(i) * mm(i); }, evenly);
        const double lean = meanWithin(inside_, mm, [&](int i) { return roots[i]; });
        const double slope =
            std::clamp(lean / std::max(variance, 1.0), -steepestSlopePerMm, steepestSlopePerMm);
        for (int i = 0; i < static_cast<int>(roots.size()); ++i) {
            const float factor = std::exp(static_cast<float>(-slope * mm(i)));
            roots[i] *= factor;
            gain_[i] *= factor * factor;
        }
    }
}

void Viewer::standardise(const std::vector<Image<float>>& images) {
    std::vector<double> means;
    std::vector<double> squares;
    for (const Image<float>& image : images) {
        const auto value = [&](int i) { return static_cast<double>(image[i] * gain_[i]); };
        means.push_back(meanWithin(inside_, value, evenly));
        squares.push_back(meanWithin(
            inside_, [&](int i) { return value(i) * value(i); }, evenly));
    }
    const double level = mean(means);
    const double spread = std::sqrt(std::max(mean(squares) - level * level, 1e-6));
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

    Volume<network::Shares> result({window_.columns, window_.rows, slices, phaseCount});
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
        Volume<float> images({window_.columns, window_.rows, depth, phaseCount * viewCount});
        parallelFor(depth * phaseCount, threads, [&](int frame) {
            Image<float> image =
                cutOut(slices_[first + frame % depth * stride], phases[frame / depth]);
            for (std::size_t i = 0; i < image.size(); ++i) {
                image[i] = std::clamp(image[i] * gain_[i] - offset_, -furthestDeviations,
                                      furthestDeviations);
            }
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
            for (int y = 0; y < into.rows; ++y) {
                std::vector<std::array<int, network::classes>> sums(into.columns);
                for (int view = 0; view < viewCount; ++view) {
                    const network::Shares* row = rowOf(seen, frame, view, y);
                    for (int x = 0; x < into.columns; ++x) {
                        for (int k = 0; k < network::classes; ++k) sums[x][k] += row[x][k];
                    }
                }
                const float each = 1 / static_cast<float>(viewCount);
                for (int x = 0; x < into.columns; ++x) {
                    for (int k = 0; k < network::classes; ++k) {
                        into(x, y)[k] =
                            static_cast<std::uint8_t>(static_cast<float>(sums[x][k]) * each);
                    }
                }
            }
        });
    }
    return result;
}

std::vector<std::uint8_t> likeliestLabels(std::span<const network::Shares> shares) {
    std::vector<std::uint8_t> labels(shares.size());
    std::ranges::transform(shares, labels.begin(), [](const network::Shares& one) {
        return static_cast<std::uint8_t>(std::ranges::max_element(one) - one.begin());
    });
    return labels;
}

}  // namespace myofield::analysis
