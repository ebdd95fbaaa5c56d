#include "core/methods/motion/shading.hpp"

#include <algorithm>
#include <functional>

#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"

namespace myofield::motion {
namespace {

/// The mean of both images over blocks of that many pixels. Shading needs no finer grid.
Image<float> blockMeans(ImageView<const float> fixed, ImageView<const float> moving,
                        PixelIndex block) {
    Image<float> means((fixed.columns + block.x - 1) / block.x,
                       (fixed.rows + block.y - 1) / block.y);
    for (int row = 0; row < means.rows(); ++row) {
        const int bottom = std::min((row + 1) * block.y, fixed.rows);
        for (int column = 0; column < means.columns(); ++column) {
            const int right = std::min((column + 1) * block.x, fixed.columns);
            double sum = 0;
            for (int y = row * block.y; y < bottom; ++y) {
                for (int x = column * block.x; x < right; ++x)
                    sum += 1.0 * fixed(x, y) + moving(x, y);
            }
            means(column, row) = static_cast<float>(
                sum / (2 * (bottom - row * block.y) * (right - column * block.x)));
        }
    }
    return means;
}

}  // namespace

std::vector<Image<float>> withLessShading(ImageView<const float> fixed,
                                          ImageView<const float> moving, Spacing spacing) {
    constexpr double blockMm = 8;
    constexpr double sigmaMm = 25;
    // This many times the mean is added to the brightness, or the noise in air would be raised.
    constexpr float restraint = 2;
    for (const auto& image : {fixed, moving}) {
        if (std::ranges::adjacent_find(image, std::not_equal_to()) == image.end()) return {};
    }
    const auto pixels = [](double pixelMm) {
        return static_cast<int>(std::clamp(blockMm / pixelMm, 1.0, 64.0));
    };
    const PixelIndex block{pixels(spacing.x), pixels(spacing.y)};
    Image<float> gains = blockMeans(fixed, moving, block);
    const float darkest = std::ranges::min(gains);
    const auto usual = static_cast<float>(mean(gains)) - darkest;
    if (!std::isnormal(usual)) return {};
    const auto sigma = [](double stepMm) { return std::min(sigmaMm / stepMm, 16.0); };
    gains = gaussianBlur(gains, sigma(block.x * spacing.x), sigma(block.y * spacing.y));
    for (float& gain : gains) gain = 1 / ((gain - darkest) / usual + restraint);

    std::vector<Image<float>> evened(2, Image<float>(fixed.columns, fixed.rows));
    const auto among = [](int pixel, int step) {
        return (static_cast<float>(pixel) + 0.5F) / static_cast<float>(step) - 0.5F;
    };
    Image<float> wide(fixed.columns, gains.rows());
    for (int row = 0; row < wide.rows(); ++row) {
        for (int x = 0; x < wide.columns(); ++x)
            wide(x, row) = sampleLinear(gains, among(x, block.x), static_cast<float>(row));
    }
    for (int y = 0; y < fixed.rows; ++y) {
        const float place = std::max(among(y, block.y), 0.0F);
        const auto row = static_cast<int>(place);
        const float* upper = &wide(0, row);
        const float* lower = &wide(0, std::min(row + 1, wide.rows() - 1));
        for (int x = 0; x < fixed.columns; ++x) {
            const float gain = upper[x] + (place - static_cast<float>(row)) * (lower[x] - upper[x]);
            evened[0](x, y) = gain * fixed(x, y) - gain * darkest;
            evened[1](x, y) = gain * moving(x, y) - gain * darkest;
        }
    }
    return evened;
}

}  // namespace myofield::motion
