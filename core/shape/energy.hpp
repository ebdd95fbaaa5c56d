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

/// A model's share, before the shares are scaled to a sum of 1. Its gene runs from 0 to 1; the cube
/// lets one model dominate without all the others reaching their bound.
MYOFIELD_HD float shareOf(float gene) {
    return gene * gene * gene + 1e-6F;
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
    float limits[PoseGenes] = {};  ///< how far each gene may go to either side of 0
};

/// A of one candidate, from the models' grid to the target's pixels.
struct Placement {
    float xx, xy, yx, yy, x0, y0;
    float scale;  ///< s
    float logStretch;

    MYOFIELD_HD Placement(const Target& target, const float* genes, Form form)
        : logStretch(target.logStretch + genes[LogStretch]) {
        const float scaleX = expf(genes[LogSize] + logStretch);
        const float scaleY = expf(genes[LogSize] - logStretch);
        const float cosine = cosf(target.angle + genes[Turn]);
        const float sine = sinf(target.angle + genes[Turn]);
        xx = target.pixelsX * cosine * scaleX;
        xy = -target.pixelsX * sine * scaleY;
        yx = target.pixelsY * sine * scaleX;
        yy = target.pixelsY * cosine * scaleY;
        x0 = target.centreX + target.pixelsX * genes[ShiftX];
        y0 = target.centreY + target.pixelsY * genes[ShiftY];
        scale = form == Form::Published ? fmaxf(scaleX, scaleY) : expf(genes[LogSize]);
    }

    /// phi_g(A X).
    MYOFIELD_HD float sample(ImageView<const float> distance, float x, float y) const {
        return sampleLinear(distance, x0 + xx * x + xy * y, y0 + yx * x + yy * y);
    }
};

/// The sums over X from which an energy follows.
struct Sums {
    float misfit = 0;
    float band = 0;
    float foreign = 0;
    float area = 0;
};

/// E = mean of delta' (s phi_p(X) - phi_g(A X))^2, with s = max(sx, sy), and delta' = 1 where
/// either term is within `band` of zero.
struct PublishedEnergy {
    static constexpr float band = 0.07F;  // three pixels of the cavity models

    MYOFIELD_HD static Sums at(float model, float target, float scale) {
        const float difference = scale * model - target;
        const bool near = (fabsf(model) < band) | (fabsf(target) < band);
        return {near ? difference * difference : 0, 0, 0, 1};
    }
    MYOFIELD_HD static float total(const Sums& sums, float /*logStretch*/, float /*squares*/) {
        return sums.misfit / sums.area;
    }
};

#ifndef TUNE
#define TUNE static constexpr
#endif
/// E = sum of b rho(r) / sum of b + the share of the shape that is not target + a cost of unusual
/// shapes, with
///
///     r = phi_g(A X) / s - phi_p(X)        s = sqrt(sx sy)
///     b = (1 - (phi_p / band)^2)^2         within the band, else 0
///     rho = |r| / (|r| + tolerance)        times hiddenCost where r < 0
///
/// r is in the shape's own radii and the sum is a mean, so shrinking gains nothing. rho levels off,
/// so a hidden or leaking stretch of the outline costs much the same wherever the shape lies.
struct RobustEnergy {
    static constexpr float band = 0.16F;
    TUNE float tolerance = 0.08F;
    /// Below 1, so that the outline passes around a dent, such as a papillary muscle.
    TUNE float hiddenCost = 0.6F;
    TUNE float foreignCost = 0.2F;
    TUNE float stretchCost = 1.0F;
    TUNE float weightCost = 0.02F;

    MYOFIELD_HD static float ramp(float distance) {
        const float rising = 0.5F + distance * (1 / band);
        const float positive = rising > 0 ? rising : 0;
        return positive < 1 ? positive : 1;
    }
    MYOFIELD_HD static Sums at(float model, float target, float scale) {
        const float scaled = target * (1 / scale);
        const float residual = scaled - model;
        const float bump = 1 - model * model * (1 / (band * band));
        const float weight = bump > 0 ? bump * bump : 0;
        const float size = fabsf(residual);
        const float cost = (residual < 0 ? hiddenCost : 1) * size / (size + tolerance);
        const float inside = ramp(model);
        const float excess = inside - ramp(scaled);
        return {weight * cost, weight, excess > 0 ? excess : 0, inside};
    }
    /// `squares` is the sum of the squared weights, which is least for the mean shape.
    MYOFIELD_HD static float total(const Sums& sums, float logStretch, float squares) {
        constexpr float prior = 1e-3F;  // a blend without an outline gets the worst energy
        return (sums.misfit + prior) / (sums.band + prior) +
               foreignCost * (sums.foreign + prior) / (sums.area + prior) +
               stretchCost * logStretch * logStretch + weightCost * squares;
    }
};

}  // namespace myofield::shape
