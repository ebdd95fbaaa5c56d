#include "core/base/smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/vectorised.hpp"

namespace myofield {
namespace {

void addScaled(const float* in, float weight, int count, float* out) {
#pragma omp simd
    for (int x = 0; x < count; ++x) out[x] += weight * in[x];
}

}  // namespace

std::vector<float> gaussianTaps(double sigma) {
    if (sigma <= 0) return {1};
    const int radius = static_cast<int>(std::ceil(3 * sigma));
    std::vector<float> taps;
    double sum = 0;
    for (int i = -radius; i <= radius; ++i) {
        taps.push_back(static_cast<float>(std::exp(-0.5 * i * i / (sigma * sigma))));
        sum += taps.back();
    }
    for (float& tap : taps) tap = static_cast<float>(tap / sum);
    return taps;
}

Image<float> gaussianBlur(ImageView<const float> image, double sigmaX, double sigmaY) {
    Image<float> blurred(image.columns, image.rows);
    if (blurred.empty()) return blurred;
    const std::vector<float> across = gaussianTaps(sigmaX);
    const std::vector<float> down = gaussianTaps(sigmaY);
    const int radiusX = static_cast<int>(across.size()) / 2;
    const int radiusY = static_cast<int>(down.size()) / 2;
    std::vector<float> padded(image.columns + 2 * radiusX);
    float* line = padded.data() + radiusX;
    vectorised([&] {
        for (int y = 0; y < image.rows; ++y) {
            std::fill_n(line, image.columns, 0.0F);
            for (int i = -radiusY; i <= radiusY; ++i) {
                addScaled(&image.clamped(0, y + i), down[i + radiusY], image.columns, line);
            }
            std::fill_n(padded.data(), radiusX, line[0]);
            std::fill_n(line + image.columns, radiusX, line[image.columns - 1]);
            for (int i = -radiusX; i <= radiusX; ++i) {
                addScaled(line + i, across[i + radiusX], image.columns, &blurred(0, y));
            }
        }
    });
    return blurred;
}

}  // namespace myofield
