#pragma once

#include <array>
#include <cstring>

#include "core/base/image.hpp"

// Bilinear interpolation at many places at once. Call it from vectorised() code.
namespace myofield {

/// Where a block of samples lies among the pixels of images of one size, at least 2 x 2.
struct SampleBlock {
    static constexpr int size = 32;

    std::array<int, size> corner;  ///< the index of the upper left of the four pixels
    std::array<float, size> across;
    std::array<float, size> down;

    /// The border pixels extend outwards.
    void place(int i, float x, float y, int columns, int rows) {
        const auto right = static_cast<float>(columns - 1);
        const auto bottom = static_cast<float>(rows - 1);
        x = x > 0 ? (x < right ? x : right) : 0;
        y = y > 0 ? (y < bottom ? y : bottom) : 0;
        const int column = std::min(static_cast<int>(x), columns - 2);
        const int row = std::min(static_cast<int>(y), rows - 2);
        corner[i] = row * columns + column;
        across[i] = x - static_cast<float>(column);
        down[i] = y - static_cast<float>(row);
    }
};

/// The four pixels around each sample of a block. `Word` has the size of a pixel.
template <class Word>
class SampledPixels {
public:
    template <class Pixel>
    SampledPixels(ImageView<const Pixel> image, const SampleBlock& block) : block_(block) {
        static_assert(sizeof(Pixel) == sizeof(Word));
        // Fetching pairs of neighbours is quicker than the processor's gathers.
#pragma GCC unroll 8
        for (std::size_t i = 0; i < SampleBlock::size; ++i) {
            const Pixel* corner = image.data + block.corner[i];
            std::memcpy(&upper_[2 * i], corner, 2 * sizeof(Word));
            std::memcpy(&lower_[2 * i], corner + image.columns, 2 * sizeof(Word));
        }
    }

    /// Interpolates `number(pixel)` at one sample.
    template <class Number>
    float at(std::size_t i, Number number) const {
        const auto mixed = [](float from, float to, float t) { return from + t * (to - from); };
        return mixed(mixed(number(upper_[2 * i]), number(upper_[2 * i + 1]), block_.across[i]),
                     mixed(number(lower_[2 * i]), number(lower_[2 * i + 1]), block_.across[i]),
                     block_.down[i]);
    }

private:
    const SampleBlock& block_;
    Word upper_[2 * SampleBlock::size];
    Word lower_[2 * SampleBlock::size];
};

/// Adds the block's samples of `image` to those at `sums`.
inline void addSamples(ImageView<const float> image, const SampleBlock& block, float* sums) {
    const SampledPixels<float> pixels(image, block);
#pragma omp simd
    for (int i = 0; i < SampleBlock::size; ++i)
        sums[i] += pixels.at(i, [](float value) { return value; });
}

}  // namespace myofield
