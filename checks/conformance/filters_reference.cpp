#include "checks/conformance/filters_reference.hpp"

#include <complex>
#include <numbers>

#include "checks/conformance/conformance.hpp"
#include "core/base/statistics.hpp"

namespace myofield::conformance {
namespace {

using PixelFunction = std::function<double(int x, int y)>;

/// `prepare` gives the result's function for each frame.
Volume<double> mapFrames(const Volume<float>& image,
                         const std::function<PixelFunction(ImageView<const float>)>& prepare) {
    Volume<double> result(image.extent());
    double* out = result.data();
    for (int frame = 0; frame < image.slices() * image.phases(); ++frame) {
        const PixelFunction at = prepare(image.frame(frame));
        for (int y = 0; y < image.rows(); ++y) {
            for (int x = 0; x < image.columns(); ++x) *out++ = at(x, y);
        }
    }
    return result;
}

double mirroredAt(ImageView<const float> image, int x, int y) {
    const auto fold = [](int i, int length) {
        while (length > 1 && (i < 0 || i >= length)) i = i < 0 ? -i : 2 * (length - 1) - i;
        return length > 1 ? i : 0;
    };
    return image(fold(x, image.columns), fold(y, image.rows));
}

std::vector<double> clippedCurve(ImageView<const float> image, Region tile, double clipLimit) {
    const int area = tile.columns * tile.rows;
    const double clip = std::max(std::floor(clipLimit * area / 256), 1.0);
    std::vector<double> curve(256);
    int excess = 0;
    for (int i = 0; i < area; ++i) {
        double& count = curve[static_cast<int>(
            mirroredAt(image, tile.x + i % tile.columns, tile.y + i / tile.columns))];
        if (count < clip)
            ++count;
        else
            ++excess;
    }
    const int dealt = excess / 256;
    const int leftOver = excess % 256;
    for (int i = 0; i < leftOver; ++i) ++curve[static_cast<std::size_t>(i) * (256 / leftOver)];
    double sum = 0;
    for (double& level : curve) level = 255 * (sum += level + dealt) / area;
    return curve;
}

/// Convolves the rows, and transposes. Beyond its ends a row is zero, or repeats.
Image<double> blurRowsAndTranspose(const Image<double>& image, double sigma, bool periodic) {
    const int length = image.columns();
    sigma = std::clamp(sigma, 1.5, 2.0 * length);
    const int radius = static_cast<int>(6 * sigma);
    Image<double> result(image.rows(), length);
    for (int k = -radius; k <= radius; ++k) {
        const double tap =
            std::exp(-0.5 * k * k / (sigma * sigma)) / (sigma * std::sqrt(2 * std::numbers::pi));
        for (int x = 0; x < length; ++x) {
            const int from = periodic ? ((x + k) % length + length) % length : x + k;
            if (from < 0 || from >= length) continue;
            for (int y = 0; y < image.rows(); ++y) result(y, x) += tap * image(from, y);
        }
    }
    return result;
}

std::complex<double> plainGradient(ImageView<const float> frame, int x, int y) {
    std::complex<double> gradient;
    for (int j = -1; j <= 1; ++j) {
        for (int i = -1; i <= 1; ++i) {
            const std::complex<double> weight(i * (2 - std::abs(j)), j * (2 - std::abs(i)));
            gradient += weight * static_cast<double>(mirroredAt(frame, x + i, y + j));
        }
    }
    return gradient;
}

}  // namespace

Raster filterTestImage(SampleType type, Extent extent, unsigned seed) {
    const Image<float> noise =
        randomImage(extent.columns, extent.rows * extent.slices * extent.phases, seed, 0.5F, 1);
    const float white = type == SampleType::UInt8 ? 200 : 3000;
    Volume<float> image(extent);
    for (int y = 0; y < noise.rows(); ++y) {
        for (int x = 0; x < extent.columns; ++x) {
            const bool dark = x < extent.columns / 4 && y % extent.rows < extent.rows / 3;
            const float ramp =
                0.3F + 0.7F * static_cast<float>(x) / static_cast<float>(extent.columns);
            image[static_cast<std::size_t>(y) * extent.columns + x] =
                white * noise(x, y) * (dark ? 0.02F : ramp);
        }
    }
    return Raster(image, type);
}

Volume<double> referenceEqualised(const Volume<float>& image, double black, double white) {
    std::vector<float> sorted(image.begin(), image.end());
    std::sort(sorted.begin(), sorted.end());
    const auto rank = [&](float value) {
        return static_cast<double>(std::upper_bound(sorted.begin(), sorted.end(), value) -
                                   sorted.begin());
    };
    const double darkest = rank(sorted.front());
    const double others = rank(sorted.back()) - darkest;
    return mapFrames(image, [&](ImageView<const float> frame) {
        return [&, frame](int x, int y) -> double {
            return others == 0 ? frame(x, y)
                               : black + (white - black) * (rank(frame(x, y)) - darkest) / others;
        };
    });
}

Volume<double> referenceAdaptive(const Volume<float>& image, int tiles, double clipLimit) {
    const int width = (image.columns() + tiles - 1) / tiles;
    const int height = (image.rows() + tiles - 1) / tiles;
    return mapFrames(image, [&](ImageView<const float> frame) {
        Image<std::vector<double>> curves(tiles, tiles);
        for (int i = 0; i < tiles * tiles; ++i) {
            curves[i] = clippedCurve(frame, {i % tiles * width, i / tiles * height, width, height},
                                     clipLimit);
        }
        return [=](int x, int y) {
            const double u = static_cast<double>(x) / width - 0.5;
            const double v = static_cast<double>(y) / height - 0.5;
            double level = 0;
            for (int corner = 0; corner < 4; ++corner) {
                const int i = static_cast<int>(std::floor(u)) + corner % 2;
                const int j = static_cast<int>(std::floor(v)) + corner / 2;
                level += (1 - std::abs(u - i)) * (1 - std::abs(v - j)) *
                         curves.view().clamped(i, j)[static_cast<int>(frame(x, y))];
            }
            return level;
        };
    });
}

Volume<double> referenceSobel(const Volume<float>& image) {
    return mapFrames(image, [](ImageView<const float> frame) {
        return [frame](int x, int y) { return std::abs(plainGradient(frame, x, y)); };
    });
}

Volume<double> referenceCanny(const Volume<float>& image, double weak, double strong) {
    const Volume<double> squares = mapFrames(image, [](ImageView<const float> frame) {
        return [frame](int x, int y) { return std::norm(plainGradient(frame, x, y)); };
    });
    const double peak = *std::max_element(squares.begin(), squares.end());
    int next = 0;
    return mapFrames(image, [&](ImageView<const float> frame) {
        const ImageView<const double> square = squares.frame(next++);
        const auto at = [&](int x, int y) { return square.contains(x, y) ? square(x, y) : 0; };
        const auto isRidge = [&](int x, int y, double share) {
            if (at(x, y) <= share * share * peak) return false;
            const long eighths =
                std::lround(std::arg(plainGradient(frame, x, y)) * 4 / std::numbers::pi);
            constexpr std::array<std::array<int, 2>, 4> steps{{{1, 0}, {1, 1}, {0, 1}, {-1, 1}}};
            const auto [dx, dy] = steps[(eighths + 4) % 4];
            return at(x, y) > at(x - dx, y - dy) && at(x, y) >= at(x + dx, y + dy);
        };
        Image<double> lines(frame.columns, frame.rows);
        std::vector<std::array<int, 2>> pending;
        const auto take = [&](int x, int y, double share) {
            if (!isRidge(x, y, share) || lines(x, y) != 0) return;
            lines(x, y) = 255;
            pending.push_back({x, y});
        };
        for (int i = 0; i < frame.columns * frame.rows; ++i)
            take(i % frame.columns, i / frame.columns, strong);
        while (!pending.empty()) {
            const auto [x, y] = pending.back();
            pending.pop_back();
            for (int i = 0; i < 9; ++i) take(x + i % 3 - 1, y + i / 3 - 1, weak);
        }
        return [lines](int x, int y) { return lines(x, y); };
    });
}

Volume<double> referenceHomomorphic(const Volume<float>& image, Spacing spacing,
                                    const filters::HomomorphicOptions& options) {
    const bool published = options.form == filters::HomomorphicOptions::Form::Published;
    const double black = std::min(0.0F, *std::min_element(image.begin(), image.end()));
    const double level = mean(image) - black;
    const auto logOf = [=](double value) { return std::log((value - black) / level + 0.05); };
    const auto blur = [&](const Image<double>& plain) {
        return blurRowsAndTranspose(
            blurRowsAndTranspose(plain, options.scaleMm / spacing.x, published),
            options.scaleMm / spacing.y, published);
    };
    return mapFrames(image, [&](ImageView<const float> frame) {
        Image<double> weights(frame.columns, frame.rows);
        Image<double> logs = weights;
        for (std::size_t i = 0; i < frame.size(); ++i) {
            const double fourth = std::pow((frame.data[i] - black) / level, 4);
            weights[i] = published ? 1 : fourth / (fourth + std::pow(options.background, 4));
            logs[i] = weights[i] * logOf(frame.data[i]);
        }
        const double middle = mean(logs) / mean(weights);
        const double prior = published ? 0 : 1e-3;
        return [=, sums = blur(logs), shares = blur(weights)](int x, int y) {
            const double light = (sums(x, y) + prior * middle) / (shares(x, y) + prior);
            return black + (frame(x, y) - black) *
                               std::exp((options.lowGain - 1) * (light - middle) +
                                        (options.highGain - 1) * (logOf(frame(x, y)) - light));
        };
    });
}

double referenceDct(ImageView<const float> image, double centre, int x, int y) {
    const auto basis = [](int frequency, int position) {
        return std::sqrt(frequency == 0 ? 0.125 : 0.25) *
               std::cos((2 * position + 1) * frequency * std::numbers::pi / 16);
    };
    double sum = 0;
    for (int j = 0; j < 8; ++j) {
        for (int i = 0; i < 8; ++i) {
            sum += basis(x % 8, i) * basis(y % 8, j) *
                   (image.clamped(x - x % 8 + i, y - y % 8 + j) - centre);
        }
    }
    return sum;
}

}  // namespace myofield::conformance
