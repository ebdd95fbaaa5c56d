#include "core/heart/strain/patch.hpp"

#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"

namespace myofield::strain {

Contrast Contrast::around(const Ring& ring, ImageView<const float> frame, Spacing spacing) {
    const Directions directions = ring.directions(spacing);
    const Cycle sample = eachRay([&](int ray) {
        const ImagePoint at = ring.pointAt(directions, ray, ring.outer[ray] * (ray % 6 + 3.0) / 7);
        return sampleLinear(frame, static_cast<float>(at.x), static_cast<float>(at.y));
    });
    const double dark = quantile(sample, 0.05);
    const double range = quantile(sample, 0.95) - dark;
    return {static_cast<float>(dark), static_cast<float>(range > 1e-30 ? 1 / range : 1)};
}

Patch::Patch(ImageView<const float> frame, const Ring& ring, Spacing spacing, Contrast contrast)
    : contrast_(contrast) {
    constexpr double blurMm = 1;
    constexpr double marginMm = 8;
    const double reachMm = std::ranges::max(ring.outer) + marginMm;
    const auto reach = [&](double pixelMm, int size) {
        return static_cast<int>(std::min<double>(reachMm / pixelMm, size)) + 1;
    };
    const PixelIndex middle = nearestPixel(ring.centre);
    const PixelIndex half{reach(spacing.x, frame.columns), reach(spacing.y, frame.rows)};
    const Region region{middle.x - half.x, middle.y - half.y, 2 * half.x + 1, 2 * half.y + 1};
    const auto sigma = [&](double pixelMm) { return std::min(blurMm / pixelMm, 8.0); };
    pixels_ = gaussianBlur(crop(frame, region), sigma(spacing.x), sigma(spacing.y));
    centreX_ = static_cast<float>(ring.centre.x - region.x);
    centreY_ = static_cast<float>(ring.centre.y - region.y);
}

}  // namespace myofield::strain
