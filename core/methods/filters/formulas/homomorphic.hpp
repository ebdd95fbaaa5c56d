#pragma once

#include "core/methods/filters/formulas/logarithm.hpp"

namespace myofield::filters {

/// The homomorphic filter. With b = (f - black) / (the mean of that) and z = log(b + floor), S the
/// slowly varying part of z and m its mean,
///
///     result = black + (f - black) exp((lowGain - 1) S + (highGain - 1) (z - m - S)).
///
/// z is near zero whatever the image's unit, which is what keeps the contrast in single precision.
/// S is smooth, so it is found on a grid of cells, each the mean of cell x cell pixels. Logarithms
/// are to base 2.
struct Homomorphic {
    /// How S is found; see shading.hpp.
    enum class Form { Shading, Veil, Published };

    static constexpr float floor = 0.05F;
    static constexpr int largestCell = 32;

    Form form = Form::Shading;
    float black = 0;
    float perMean = 1;
    float background = 0;  ///< the b at which a pixel has half its weight
    float edgeStep = 1;    ///< the step in z between cells at which a slope has half its weight
    float lowGain = 1;
    float highGain = 1;

    int cell = 1;    ///< a power of two
    int margin = 0;  ///< cells before the image's first, so that S interpolates up to its border
    int gridColumns = 1;
    int gridRows = 1;
    float sigmaX = 1;  ///< in cells
    float sigmaY = 1;

    /// Otherwise every pixel weighs 1, and is a cell.
    MYOFIELD_HD bool weighted() const { return form != Form::Published; }
    MYOFIELD_HD std::size_t gridSize() const {
        return static_cast<std::size_t>(gridColumns) * gridRows;
    }
    MYOFIELD_HD int spectrumColumns() const { return gridColumns / 2 + 1; }
    MYOFIELD_HD std::size_t spectrumSize() const {
        return static_cast<std::size_t>(spectrumColumns()) * gridRows;
    }

    MYOFIELD_HD float brightness(float value) const { return (value - black) * perMean; }
    MYOFIELD_HD static float logOf(float brightness) { return quickLog2(brightness + floor); }

    /// w = b^4 / (b^4 + background^4)
    MYOFIELD_HD float weight(float brightness) const {
        const float b2 = bounded(brightness * brightness, 1e-12F, 1e12F);
        const float t2 = background * background;
#ifdef __CUDA_ARCH__
        return __fdividef(b2 * b2, b2 * b2 + t2 * t2);
#else
        return b2 * b2 / (b2 * b2 + t2 * t2);
#endif
    }

    /// Where the centre of a pixel lies in the grid, along either axis.
    MYOFIELD_HD float gridPosition(int pixel) const {
        return (static_cast<float>(pixel) + 0.5F) * (1 / static_cast<float>(cell)) - 0.5F +
               static_cast<float>(margin);
    }

    /// `level` is the first grid's value at the pixel: S, or S + m in the published form.
    MYOFIELD_HD float restore(float value, float level, float meanLog) const {
        const float shading = level - (weighted() ? 0 : meanLog);
        const float detail = highGain != 1 ? logOf(brightness(value)) - meanLog - shading : 0;
        const float power = (lowGain - 1) * shading + (highGain - 1) * detail;
        return black + (value - black) * quickExp2(bounded(power, -60, 60));
    }
};

}  // namespace myofield::filters
