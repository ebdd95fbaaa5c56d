#pragma once

#include <cmath>

#include "core/methods/filters/planes.hpp"

namespace myofield::filters {

/// How grey values fall into a histogram, and which values the result spreads over.
struct Binning {
    float origin = 0;  ///< the value at the start of bin 0
    float binsPerUnit = 1;
    int bins = 256;
    float black = 0;
    float white = 255;

    MYOFIELD_HD float position(float value) const {
        return bounded((value - origin) * binsPerUnit, 0, static_cast<float>(bins));
    }
    /// An 8-bit value is always its own bin.
    template <class T>
    MYOFIELD_HD int bin(T value) const {
        if constexpr (sizeof(T) == 1) return value;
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

    /// Calls `count(bin)` for every `stride`th pixel from `x` on in a row of a tile. Tiles that
    /// overhang the image see it mirrored.
    template <class T, class Count>
    MYOFIELD_HD void countRow(ImageView<const T> image, int tile, int x, int y, int stride,
                              Count count) const {
        const T* row = image.row(mirrored(tile / tiles * tileRows + y, image.rows));
        const int left = tile % tiles * tileColumns;
        const int end = left + tileColumns;
        const int inside = end < image.columns ? end : image.columns;
        for (x += left; x < inside; x += stride) count(binning.bin(row[x]));
        for (; x < end; x += stride) count(binning.bin(row[mirrored(x, image.columns)]));
    }

    MYOFIELD_HD int excessOf(int count) const { return count > clipCount ? count - clipCount : 0; }

    /// A count cut at clipCount, with its even share of the tile's `excess`. A curve sums these
    /// from 0 to 1.
    MYOFIELD_HD int clipped(int count, int bin, int excess) const {
        const int leftOver = excess % bins;
        const int stride = leftOver > 0 ? bins / leftOver : 1;
        return count - excessOf(count) + excess / bins +
               (bin % stride == 0 && bin / stride < leftOver);
    }
    MYOFIELD_HD float shareOfTile(int count) const {
        return static_cast<float>(count) / static_cast<float>(tileArea());
    }

    /// The two tiles whose centres a pixel lies between, along one axis.
    struct Between {
        int first;
        int second;
        float share;  ///< of the second
    };
    MYOFIELD_HD Between between(int pixel, int tileLength) const {
        const float at = bounded(static_cast<float>(pixel) / static_cast<float>(tileLength) - 0.5F,
                                 0, static_cast<float>(tiles - 1));
        const int first = static_cast<int>(at);
        return {first, first + 1 < tiles ? first + 1 : first, at - static_cast<float>(first)};
    }

    /// An 8-bit value fills its bin; finer values lie somewhere inside theirs.
    template <class T>
    MYOFIELD_HD float onCurve(const float* curve, T value) const {
        const int bin = binning.bin(value);
        if constexpr (sizeof(T) == 1) return curve[bin + 1];
        const float within = binning.position(value) - static_cast<float>(bin);
        return curve[bin] + within * (curve[bin + 1] - curve[bin]);
    }

    MYOFIELD_HD static float blend(float first, float second, float share) {
        return first + share * (second - first);
    }
    /// `curves` are those of one plane.
    MYOFIELD_HD const float* curve(const float* curves, int tileX, int tileY) const {
        return curves + static_cast<std::ptrdiff_t>(tileY * tiles + tileX) * curveSize;
    }
    template <class T>
    MYOFIELD_HD T level(float share) const {
        return toSample<T>(blend(binning.black, binning.white, share));
    }

    template <class T>
    MYOFIELD_HD T operator()(const float* curves, Between across, Between down, T value) const {
        const auto inColumn = [&](int tileX) {
            return blend(onCurve(curve(curves, tileX, down.first), value),
                         onCurve(curve(curves, tileX, down.second), value), down.share);
        };
        return level<T>(blend(inColumn(across.first), inColumn(across.second), across.share));
    }
};

}  // namespace myofield::filters
