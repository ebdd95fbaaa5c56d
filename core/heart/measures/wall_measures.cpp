#include "core/heart/measures/wall_measures.hpp"

#include <numbers>

#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::study {
namespace {

constexpr int thicknessRays = 120;
/// A ray that meets less has passed through a gap, such as the outflow tract.
constexpr double thinnestWallMm = 1;

/// How far along the ray the field falls through one half for the last time, in steps.
double lastCrossing(const Image<float>& field, ImagePoint from, ImagePoint step) {
    const auto stepsWithin = [](double place, double move, int count) {
        return move == 0 ? HUGE_VAL : ((move > 0 ? count - 0.5 : -0.5) - place) / move;
    };
    float after = 1;
    for (auto i = static_cast<int>(std::min(stepsWithin(from.x, step.x, field.columns()),
                                            stepsWithin(from.y, step.y, field.rows())));
         i >= 0; --i) {
        const float value = sampleLinear(field, static_cast<float>(from.x + i * step.x),
                                         static_cast<float>(from.y + i * step.y));
        if (value > 0.5F && after <= 0.5F) return i + (value - 0.5) / (value - after);
        after = value;
    }
    return 0;
}

struct WallRay {
    ImagePoint step;
    double thicknessMm = 0;
    int segment = 0;
};

std::vector<WallRay> raysThroughWall(MaskView frame, Spacing spacing) {
    const Region region = regionOfLabel(frame, LvMyocardium, 3);
    if (region.empty()) return {};
    Mask whole = crop(frame, region);
    const Mask cavity = maskOfLabel(whole, LvCavity);
    const auto centre = centroid(cavity);
    if (!centre) return {};
    for (std::uint8_t& label : whole) label = label == LvMyocardium || label == LvCavity;
    const Image<float> inner = smoothField(cavity);
    const Image<float> outer = smoothField(connectedTo(whole, {{nearestPixel(*centre)}}));

    const double stepMm = std::min(spacing.x, spacing.y) / 2;
    std::vector<WallRay> rays;
    for (int ray = 0; ray < thicknessRays; ++ray) {
        const double angle = 2 * std::numbers::pi * ray / thicknessRays;
        const ImagePoint step{stepMm * std::cos(angle) / spacing.x,
                              stepMm * std::sin(angle) / spacing.y};
        const double mm =
            stepMm * (lastCrossing(outer, *centre, step) - lastCrossing(inner, *centre, step));
        if (mm >= thinnestWallMm) rays.push_back({step, mm});
    }
    return rays;
}

}  // namespace

std::vector<std::vector<double>> wallThicknessMm(const LabelVolume& labels,
                                                 std::span<const int> phases, SegmentLayout layout,
                                                 int threads) {
    for (SegmentLayout::Slice& slice : layout.slices) slice.centre = {};
    const int count = static_cast<int>(phases.size());
    Image<std::vector<WallRay>> rays(labels.slices(), count);
    forEachFrame(labels.slices(), count, threads, [&](int slice, int i) {
        if (layout.slices[slice].ring < 0) return;
        rays(slice, i) = raysThroughWall(labels.frame(slice, phases[i]), layout.spacing);
        for (WallRay& ray : rays(slice, i)) ray.segment = layout.segmentAt(ray.step, slice);
    });
    std::vector means(count, std::vector<double>(segmentCount, NAN));
    for (int i = 0; i < count; ++i) {
        std::vector<std::vector<double>> samples(segmentCount);
        for (int slice = 0; slice < labels.slices(); ++slice) {
            for (const WallRay& ray : rays(slice, i))
                samples[ray.segment - 1].push_back(ray.thicknessMm);
        }
        for (int segment = 0; segment < segmentCount; ++segment) {
            if (!samples[segment].empty()) means[i][segment] = mean(samples[segment]);
        }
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
