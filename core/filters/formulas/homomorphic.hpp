#pragma once

#include "core/filters/formulas/logarithm.hpp"

namespace myofield::filters {

/// The homomorphic filter. With b = (f - black) / (the mean of that), z = log(b + floor) and a
/// Gaussian G, the illumination is L = G * (w z) / G * w, where the weight w leaves out the dark
/// background. With m the weighted mean of z in the plane,
///
///     result = black + (f - black) exp((lowGain - 1) (L - m) + (highGain - 1) (z - L)).
///
/// z is near zero whatever the image's unit, which is what keeps the contrast in single precision.
/// L is smooth, so it is found on a grid of cells, each the mean of cell x cell pixels.
struct Homomorphic {
    static constexpr float floor = 0.05F;
    /// The weight with which m stands in for L, far from any foreground.
    static constexpr float priorWeight = 1e-3F;
    static constexpr int largestCell = 32;

    float black = 0;
    float perMean = 1;
    float background = 0;  ///< the b at which w is a half
    float lowGain = 1;
    float highGain = 1;

    /// Otherwise w is 1 and the image is periodic, and one grid is enough.
    bool weighted = true;
    int cell = 1;    ///< a power of two
    int margin = 0;  ///< cells before the image's first, so that L interpolates up to its border
    int gridColumns = 1;
    int gridRows = 1;
    float sigmaX = 1;  ///< in cells
    float sigmaY = 1;

    MYOFIELD_HD int gridsPerPlane() const { return weighted ? 2 : 1; }
    MYOFIELD_HD std::size_t gridSize() const { return static_cast<std::size_t>(gridColumns) * gridRows; }
    MYOFIELD_HD int spectrumColumns() const { return gridColumns / 2 + 1; }
    MYOFIELD_HD std::size_t spectrumSize() const {
        return static_cast<std::size_t>(spectrumColumns()) * gridRows;
    }
    /// How many planes to take at once, so that their grids stay near 64 MB.
    int planesPerBatch() const { return static_cast<int>((std::size_t{1} << 23) / gridSize()) + 1; }

    MYOFIELD_HD float brightness(float value) const { return (value - black) * perMean; }
    MYOFIELD_HD static float logOf(float brightness) { return quickLog2(brightness + floor); }

    /// b^4 / (b^4 + background^4)
    MYOFIELD_HD float weight(float brightness) const {
        const float b2 = bounded(brightness * brightness, 1e-12F, 1e12F);
        const float t2 = background * background;
#ifdef __CUDA_ARCH__
        return __fdividef(b2 * b2, b2 * b2 + t2 * t2);
#else
        return b2 * b2 / (b2 * b2 + t2 * t2);
#endif
    }

    /// G's transfer function along one axis, at frequency `index` of `length`; the inverse
    /// transform's 1 / length is part of it.
    MYOFIELD_HD static float transfer(int index, int length, float sigma) {
        const float cycles = static_cast<float>(2 * index > length ? length - index : index) /
                             static_cast<float>(length);
        const float width = 3.14159265F * sigma * cycles;
        return expf(-2 * width * width) / static_cast<float>(length);
    }

    /// m, from the sums of a plane's grids.
    MYOFIELD_HD float meanLog(float sumOfLogs, float sumOfWeights) const {
        return sumOfLogs / (weighted ? sumOfWeights + 1e-30F : static_cast<float>(gridSize()));
    }

    /// L - m, from the blurred grids.
    MYOFIELD_HD float shading(float logs, float weights, float meanLog) const {
        if (!weighted) return logs - meanLog;
        return (logs - meanLog * weights) / (weights + priorWeight);
    }

    /// Where the centre of a pixel lies in the grid, along either axis.
    MYOFIELD_HD float gridPosition(int pixel) const {
        return (static_cast<float>(pixel) + 0.5F) * (1 / static_cast<float>(cell)) - 0.5F +
               static_cast<float>(margin);
    }

    MYOFIELD_HD float restore(float value, float shading, float meanLog) const {
        const float detail = logOf(brightness(value)) - meanLog - shading;
        const float power = (lowGain - 1) * shading + (highGain - 1) * detail;
        return black + (value - black) * quickExp2(bounded(power, -60, 60));
    }
};

}  // namespace myofield::filters
