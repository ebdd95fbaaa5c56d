#pragma once

#include <cmath>

#include "core/filters/planes.hpp"

namespace myofield::filters {

/// How grey values fall into a histogram, and which values the result spreads over.
struct Binning {
    float origin = 0;       ///< the value at the start of bin 0
    float binsPerUnit = 1;
    int bins = 256;
    float black = 0;
    float white = 255;

    MYOFIELD_HD float position(float value) const {
        return bounded((value - origin) * binsPerUnit, 0, static_cast<float>(bins));
    }
    template <class T>
    MYOFIELD_HD int bin(T value) const {
        const int index = static_cast<int>(position(static_cast<float>(value)));
        return index < bins ? index : bins - 1;
    }
};

/// black + (white - black) (C - C0) / (N - C0), where C counts the pixels up to and in this bin, C0
/// those in the darkest bin in use, and N all. A constant image keeps its value.
template <class T>
MYOFIELD_HD T equalisedLevel(const Binning& binning, int bin, unsigned upToBin, unsigned darkest,
                             unsigned total) {
    if (darkest == total) {
        return toSample<T>(binning.origin + static_cast<float>(bin) / binning.binsPerUnit);
    }
    const float scale = (binning.white - binning.black) / static_cast<float>(total - darkest);
    const float rise = static_cast<float>(upToBin > darkest ? upToBin - darkest : 0) * scale;
    if constexpr (std::is_integral_v<T>) return toSample<T>(rintf(rise));
    return toSample<T>(bounded(binning.black + rise, binning.black, binning.white));
}

/// Contrast-limited adaptive equalisation: a curve for each tile, blended between tile centres.
struct AdaptiveEqualisation {
    static constexpr int bins = 256;
    static constexpr int curveSize = bins + 1;

    Binning binning;
    int tiles = 8;  ///< along each side
    int tileColumns = 1;
    int tileRows = 1;
    int clipCount = 1;

    MYOFIELD_HD int tileArea() const { return tileColumns * tileRows; }
    MYOFIELD_HD int tilesPerPlane() const { return tiles * tiles; }

    /// Tiles that overhang the image see it mirrored.
    template <class T>
    MYOFIELD_HD int binAt(ImageView<T> image, int tile, int x, int y) const {
        return binning.bin(image(mirrored(tile % tiles * tileColumns + x, image.columns),
                                 mirrored(tile / tiles * tileRows + y, image.rows)));
    }

    /// Cuts the counts at clipCount, deals the excess out evenly, and sums them from 0 to 1.
    MYOFIELD_HD void makeCurve(const int* counts, float* curve) const {
        int excess = 0;
        for (int i = 0; i < bins; ++i) excess += counts[i] > clipCount ? counts[i] - clipCount : 0;
        const int leftOver = excess % bins;
        const int stride = leftOver > 0 ? bins / leftOver : 1;
        int sum = 0;
        curve[0] = 0;
        for (int i = 0; i < bins; ++i) {
            sum += (counts[i] < clipCount ? counts[i] : clipCount) + excess / bins;
            if (i % stride == 0 && i / stride < leftOver) ++sum;
            curve[i + 1] = static_cast<float>(sum) / static_cast<float>(tileArea());
        }
    }

    /// `curves` are those of the pixel's plane.
    template <class T>
    MYOFIELD_HD T operator()(const float* curves, int x, int y, T value) const {
        // An 8-bit value fills its bin; finer values lie somewhere inside theirs.
        const int bin = binning.bin(value);
        const float within =
            sizeof(T) == 1 ? 1 : binning.position(value) - static_cast<float>(bin);
        const auto level = [&](int tileX, int tileY) {
            const int at = (tileY * tiles + tileX) * curveSize + bin;
            return curves[at] + within * (curves[at + 1] - curves[at]);
        };
        const auto last = static_cast<float>(tiles - 1);
        const float u = bounded(static_cast<float>(x) / static_cast<float>(tileColumns) - 0.5F, 0, last);
        const float v = bounded(static_cast<float>(y) / static_cast<float>(tileRows) - 0.5F, 0, last);
        const int left = static_cast<int>(u);
        const int top = static_cast<int>(v);
        const int right = u < last ? left + 1 : left;
        const int bottom = v < last ? top + 1 : top;
        const float across = u - static_cast<float>(left);
        const float upper = level(left, top) + across * (level(right, top) - level(left, top));
        const float lower = level(left, bottom) + across * (level(right, bottom) - level(left, bottom));
        const float share = upper + (v - static_cast<float>(top)) * (lower - upper);
        return toSample<T>(binning.black + share * (binning.white - binning.black));
    }
};

}  // namespace myofield::filters
