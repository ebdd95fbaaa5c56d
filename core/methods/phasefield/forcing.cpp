#include "core/methods/phasefield/forcing.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::phasefield {
namespace {

constexpr float interfacePixels = 0.5F;   // xi; a wider one loses the apex's small cavities
constexpr float strongestForcing = 1.0F;  // F xi
constexpr float rampPixels = 1.0F;
constexpr int marginPixels = 5;

float pixelMm(Spacing spacing) {
    return static_cast<float>(std::max(spacing.x, spacing.y));
}

float driveAt(float depthMm, Spacing spacing) {
    return std::clamp(depthMm / (rampPixels * pixelMm(spacing)), -1.0F, 1.0F);
}

}  // namespace

Evolution restingEvolution(Spacing spacing, Form form) {
    return {.form = form,
            .stepX = spacing.x,
            .stepY = spacing.y,
            .width = interfacePixels * pixelMm(spacing)};
}

Region regionAround(const Contour& contour, int columns, int rows) {
    PixelIndex low{columns - 1, rows - 1};
    PixelIndex high;
    for (const ImagePoint point : contour) {
        const auto [x, y] = nearestPixel(point);
        low = {std::clamp(x - marginPixels, 0, low.x), std::clamp(y - marginPixels, 0, low.y)};
        high = {std::clamp(x + marginPixels, high.x, columns - 1),
                std::clamp(y + marginPixels, high.y, rows - 1)};
    }
    return {low.x, low.y, high.x - low.x + 1, high.y - low.y + 1};
}

Image<float> driveTo(const wall::Ring& ring, Region region, Spacing spacing) {
    // A front rests where F equals its curvature, so the ramp is raised by the ring's.
    const float pixel = pixelMm(spacing);
    const float bend =
        interfacePixels * pixel / strongestForcing / std::max(ring.radiusMm(), pixel);
    const float raisedMm = bend * (rampPixels + 2 * interfacePixels) * pixel;
    Image<float> drive = depthMap(ring, region, spacing);
    for (float& value : drive) value = driveAt(value + raisedMm, spacing);
    return drive;
}

Image<float> driveToDepth(Image<float> depth, float radiusMm, Spacing spacing) {
    // A steeper ramp than a ring's keeps the corners that were drawn, and needs less raising.
    constexpr float steepness = 3;
    const float pixel = pixelMm(spacing);
    const float raisedMm = pixel * pixel / (2 * std::max(radiusMm, pixel));
    vectorised([&depth, raisedMm, spacing] {
        for (float& value : depth) value = driveAt(steepness * (value + raisedMm), spacing);
    });
    return depth;
}

Image<float> driveTo(MaskView mask, Spacing spacing) {
    Image<float> drive = signedDistance(mask, spacing);
    for (float& value : drive) value = driveAt(value, spacing);
    return drive;
}

void obeyHints(Image<float>& drive, const SliceHints& hints, Region region, Spacing spacing) {
    if (!hints.probability.empty()) {
        const Image<float> probability = crop(hints.probability.view(), region);
        for (std::size_t i = 0; i < drive.size(); ++i) {
            const float belief = 2 * probability[i] - 1;
            drive[i] = std::lerp(drive[i], std::copysign(1.0F, belief), std::abs(belief));
        }
    }
    if (!hints.grow.empty()) {
        const Image<float> stroke = driveTo(crop(hints.grow.view(), region), spacing);
        for (std::size_t i = 0; i < drive.size(); ++i) drive[i] = std::max(drive[i], stroke[i]);
    }
    if (!hints.keepOut.empty()) {
        const Image<float> stroke = driveTo(crop(hints.keepOut.view(), region), spacing);
        for (std::size_t i = 0; i < drive.size(); ++i) drive[i] = std::min(drive[i], -stroke[i]);
    }
}

Image<float> beliefOf(const SliceHints& hints) {
    Image<float> belief = hints.probability;
    for (float& value : belief) value = (2 * value - 1) * std::abs(2 * value - 1);
    for (const Mask* stroke : {&hints.grow, &hints.keepOut}) {
        if (belief.empty()) belief = Image<float>(stroke->columns(), stroke->rows());
        for (std::size_t i = 0; i < stroke->size(); ++i) {
            if ((*stroke)[i] != 0) belief[i] = stroke == &hints.grow ? 1 : -1;
        }
    }
    return belief;
}

void stampStrokes(ImageView<float> field, const SliceHints& hints, Region region) {
    for (const Mask* stroke : {&hints.grow, &hints.keepOut}) {
        if (stroke->empty()) continue;
        const Mask part = crop(stroke->view(), region);
        for (std::size_t i = 0; i < part.size(); ++i) {
            if (part[i] != 0) field.data[i] = stroke == &hints.grow ? 1 : 0;
        }
    }
}

Problem restingProblem(MaskView start, Image<float> drive, Spacing spacing, double radiusMm) {
    const float tightest = std::max(interfacePixels * pixelMm(spacing) / strongestForcing,
                                    static_cast<float>(radiusMm));
    vectorised([&drive, tightest] {
        for (float& value : drive) value /= tightest;
    });
    return {toField(start), {}, std::move(drive)};
}

}  // namespace myofield::phasefield
