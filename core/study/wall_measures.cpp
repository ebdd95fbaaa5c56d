#include "core/study/wall_measures.hpp"

#include <numbers>

#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/statistics.hpp"

namespace myofield::study {
namespace {

constexpr int thicknessRays = 120;
/// A ray that meets less has passed through a gap, such as the outflow tract.
constexpr double thinnestWallMm = 1;

/// How far along the ray the field falls through one half for the last time, in steps.
double lastCrossing(const Image<float>& field, ImagePoint from, ImagePoint step) {
    double crossing = 0;
    float before = 0;
    for (int i = 0;; ++i) {
        const ImagePoint at{from.x + i * step.x, from.y + i * step.y};
        const PixelIndex pixel = nearestPixel(at);
        if (!field.view().contains(pixel.x, pixel.y)) return crossing;
        const float value = sampleLinear(field, static_cast<float>(at.x), static_cast<float>(at.y));
        if (before > 0.5F && value <= 0.5F) crossing = i - (0.5 - value) / (before - value);
        before = value;
    }
}

}  // namespace

std::vector<double> wallThicknessMm(const LabelVolume& labels, int phase, SegmentLayout layout) {
    const Spacing spacing = layout.spacing;
    const double stepMm = std::min(spacing.x, spacing.y) / 2;
    std::vector<std::vector<double>> samples(segmentCount);
    for (int slice = 0; slice < labels.slices(); ++slice) {
        if (layout.slices[slice].ring < 0) continue;
        const MaskView frame = labels.frame(slice, phase);
        const Region region = boundingRegion(maskOfLabel(frame, LvMyocardium), 3);
        if (region.empty()) continue;
        Mask whole = crop(frame, region);
        const Mask cavity = maskOfLabel(whole, LvCavity);
        const auto centre = centroid(cavity);
        if (!centre) continue;
        for (std::uint8_t& label : whole) label = label == LvMyocardium || label == LvCavity;
        const Image<float> inner = smoothField(cavity);
        const Image<float> outer = smoothField(connectedTo(whole, {{nearestPixel(*centre)}}));

        layout.slices[slice].centre = {};
        for (int ray = 0; ray < thicknessRays; ++ray) {
            const double angle = 2 * std::numbers::pi * ray / thicknessRays;
            const ImagePoint step{stepMm * std::cos(angle) / spacing.x,
                                  stepMm * std::sin(angle) / spacing.y};
            const double mm =
                stepMm * (lastCrossing(outer, *centre, step) - lastCrossing(inner, *centre, step));
            if (mm >= thinnestWallMm) samples[layout.segmentAt(step, slice) - 1].push_back(mm);
        }
    }
    std::vector<double> means(segmentCount, NAN);
    for (int i = 0; i < segmentCount; ++i) {
        if (!samples[i].empty()) means[i] = mean(samples[i]);
    }
    return means;
}

std::vector<std::size_t> papillaryPixels(ImageView<const float> image, MaskView labels) {
    std::vector<std::size_t> pixels;
    std::vector<float> blood;
    std::vector<float> wall;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        if (labels.data[i] < LvMyocardium) continue;
        if (labels.data[i] == LvCavity) pixels.push_back(i);
        (labels.data[i] == LvCavity ? blood : wall).push_back(image.data[i]);
    }
    if (wall.empty()) return {};
    const double muscle = median(wall);
    const double pool = quantile(blood, mean(blood) > muscle ? 0.7 : 0.3);
    std::erase_if(pixels, [&](std::size_t i) {
        return std::abs(image.data[i] - muscle) >= std::abs(image.data[i] - pool);
    });
    return pixels;
}

}  // namespace myofield::study
