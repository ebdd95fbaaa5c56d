#pragma once

#include <cmath>

#include "core/base/image.hpp"

// How badly a candidate matches a target. phi_p is the weighted sum of the models' signed distance
// maps, phi_g the target's, and A the candidate's scales, rotation and translation.
namespace myofield::shape {

enum class Form { Default, Published };

/// A candidate is these numbers, then one for each model's weight. All are 0 at the starting pose,
/// and a change of 0.1 in any of them moves the outline by about a tenth of its radius.
enum Gene { LogSize, LogStretch, Turn, ShiftX, ShiftY, PoseGenes };

// On the GPU each of these is an instruction or two, and good to a few ulps.
#ifdef __CUDA_ARCH__
MYOFIELD_HD float quotient(float above, float below) {
    float reciprocal;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(below));
    return above * reciprocal;
}
MYOFIELD_HD float exponential(float value) {
    return __expf(value);
}
MYOFIELD_HD float cosineOf(float angle) {
    return __cosf(angle);
}
MYOFIELD_HD float sineOf(float angle) {
    return __sinf(angle);
}
#else
MYOFIELD_HD float quotient(float above, float below) {
    return above / below;
}
MYOFIELD_HD float exponential(float value) {
    return std::exp(value);
}
MYOFIELD_HD float cosineOf(float angle) {
    return std::cos(angle);
}
MYOFIELD_HD float sineOf(float angle) {
    return std::sin(angle);
}
#endif

/// A model's share, before the shares are scaled to a sum of 1. Its gene runs from 0 to 1; the cube
/// lets one model dominate without all the others reaching their bound.
MYOFIELD_HD float shareOf(float gene) {
    return gene * gene * gene + 1e-6F;
}

MYOFIELD_HD float clampTo(float value, float most) {
#ifdef __CUDA_ARCH__
    return fminf(fmaxf(value, 0), most);
#else
    const float positive = value > 0 ? value : 0;
    return positive < most ? positive : most;
#endif
}

/// The points X of the models' grid that the energy sums over, in radii.
struct Samples {
    int count = 0;
    int models = 0;
    const float* values = nullptr;  ///< rows of `count`: x, y, then each model's distance

    MYOFIELD_HD const float* x() const { return values; }
    MYOFIELD_HD const float* y() const { return values + count; }
    MYOFIELD_HD const float* distances(int model) const { return values + (2 + model) * count; }
};

/// One problem as the kernels see it.
struct Target {
    ImageView<const float> distance;  ///< phi_g in starting radii
    float centreX = 0;                ///< of the starting pose, in its pixels
    float centreY = 0;
    float pixelsX = 1;  ///< in a starting radius
    float pixelsY = 1;
    float angle = 0;
    float logStretch = 0;
    float perSample = 0;  ///< the share of the target's area that a point X stands for at s = 1
    float limits[PoseGenes] = {};  ///< how far each gene may go to either side of 0
    bool whole = false;
};

/// A point among four pixels.
struct Spot {
    int index;  ///< of the upper left one
    float across, down;
};

MYOFIELD_HD float interpolate(float upperLeft, float upperRight, float lowerLeft, float lowerRight,
                              float across, float down) {
    const float upper = upperLeft + across * (upperRight - upperLeft);
    const float lower = lowerLeft + across * (lowerRight - lowerLeft);
    return upper + down * (lower - upper);
}

/// A of one candidate, from the models' grid to the target's pixels.
struct Placement {
    float xx, xy, yx, yy, x0, y0;
    float scale;  ///< s
    float perSample;
    float logStretch;

    MYOFIELD_HD Placement(const Target& target, const float* genes, Form form)
        : perSample(target.perSample * exponential(2 * genes[LogSize])),
          logStretch(target.logStretch + genes[LogStretch]) {
        const float scaleX = exponential(genes[LogSize] + logStretch);
        const float scaleY = exponential(genes[LogSize] - logStretch);
        const float cosine = cosineOf(target.angle + genes[Turn]);
        const float sine = sineOf(target.angle + genes[Turn]);
        xx = target.pixelsX * cosine * scaleX;
        xy = -target.pixelsX * sine * scaleY;
        yx = target.pixelsY * sine * scaleX;
        yy = target.pixelsY * cosine * scaleY;
        x0 = target.centreX + target.pixelsX * genes[ShiftX];
        y0 = target.centreY + target.pixelsY * genes[ShiftY];
        scale = form == Form::Published ? fmaxf(scaleX, scaleY) : exponential(genes[LogSize]);
    }

    /// Where A X lies. Unlike sampleLinear it has no branch and a 32-bit index, so that it
    /// vectorises; the image needs two pixels each way.
    MYOFIELD_HD Spot locate(ImageView<const float> distance, float x, float y) const {
        constexpr float justInside = 0.999999F;
        const float u =
            clampTo(x0 + xx * x + xy * y, justInside * static_cast<float>(distance.columns - 1));
        const float v =
            clampTo(y0 + yx * x + yy * y, justInside * static_cast<float>(distance.rows - 1));
        const int column = static_cast<int>(u);
        const int row = static_cast<int>(v);
        return {row * distance.columns + column, u - static_cast<float>(column),
                v - static_cast<float>(row)};
    }
};

/// The sums over X from which an energy follows.
struct Sums {
    float misfit;
    float match;
    float band;
    float overlap;  ///< of the shape and the target
    float area;     ///< of the shape
};

/// E = mean of delta' (s phi_p(X) - phi_g(A X))^2, with s = max(sx, sy), and delta' = 1 where
/// either term is within `band` of zero.
struct PublishedEnergy {
    static constexpr float band = 0.07F;  // three pixels of the cavity models

    MYOFIELD_HD PublishedEnergy(const Target& /*target*/, int /*step*/) {}

    MYOFIELD_HD static Sums at(float model, float target, float scale) {
        const float difference = scale * model - target;
        const bool near = (fabsf(model) < band) | (fabsf(target) < band);
        return {near ? difference * difference : 0, 0, 0, 0, 1};
    }
    MYOFIELD_HD static float total(const Sums& sums, const Placement& /*placement*/,
                                   float /*squares*/) {
        return sums.misfit / sums.area;
    }
};

/// With s = sqrt(sx sy), the residual r = phi_g(A X) / s - phi_p(X) is in the shape's own radii:
///
///     E = - size x mean of t^2 / (t^2 + r^2)      outline that lies on the target's
///         + mean of r / (r + u), where r > 0      outline that the target leaks through
///         + the share of the shape that is not target, and of the target that is not shape
///         + a cost of unusual shapes
///
/// The means are over the band, weighted by (1 - (phi_p / band)^2)^2, and `size` is the shape's
/// over the target's. So the first term counts the length of outline that matches: shrinking gains
/// nothing, and a hidden stretch costs nothing, wherever it runs.
///
/// A sharp energy has many small basins, so it starts soft and sharpens over the first steps.
struct RobustEnergy {
    static constexpr float band = 0.16F;
    static constexpr float sharpeningSteps = 30;
    static constexpr float matchGain = 0.5F;
    static constexpr float leakCost = 0.5F;
    static constexpr float leakTolerance = 0.08F;
    static constexpr float missedCost = 0.15F;
    static constexpr float stretchCost = 0.5F;
    static constexpr float weightCost = 0.3F;
    static constexpr float sharpTolerance = 0.015F;
    static constexpr float softTolerance = 0.15F;
    static constexpr float sharpForeign = 0.01F;
    static constexpr float softForeign = 0.5F;

    float tolerance;  ///< t
    float foreignCost;

    MYOFIELD_HD RobustEnergy(const Target& target, int step) {
        const float left = clampTo(1 - static_cast<float>(step) * (1 / sharpeningSteps), 1);
        // With nothing to extrapolate, the best compromise beats an exact match of some stretches.
        const float softness = target.whole ? 0.5F : left * left;
        tolerance = sharpTolerance + softTolerance * softness;
        foreignCost = sharpForeign + softForeign * softness;
    }

    MYOFIELD_HD Sums at(float model, float target, float scale) const {
        const float scaled = target * quotient(1, scale);
        const float residual = scaled - model;
        const float bump = clampTo(1 - model * model * (1 / (band * band)), 1);
        const float weight = bump * bump;
        const float beyond = residual > 0 ? residual : 0;
        const float inShape = clampTo(0.5F + model * (1 / band), 1);
        const float inTarget = clampTo(0.5F + scaled * (1 / band), 1);
        const float leak = beyond + leakTolerance;
        const float spread = tolerance * tolerance + residual * residual;
        const float overBoth = quotient(weight, leak * spread);
        return {overBoth * spread * beyond, overBoth * leak * (tolerance * tolerance), weight,
                inShape < inTarget ? inShape : inTarget, inShape};
    }

    /// `squares` is the sum of the squared weights, which is least for the mean shape.
    MYOFIELD_HD float total(const Sums& sums, const Placement& placement, float squares) const {
        constexpr float little = 1e-3F;  // a blend may have no outline at all
        const float size = sqrtf(sums.area * placement.perSample);
        return matchGain * (1 - size * quotient(sums.match, sums.band + little)) +
               leakCost * quotient(sums.misfit, sums.band + little) +
               foreignCost * (1 - quotient(sums.overlap, sums.area + little)) +
               missedCost * (1 - sums.overlap * placement.perSample) +
               stretchCost * placement.logStretch * placement.logStretch + weightCost * squares;
    }
};

}  // namespace myofield::shape
