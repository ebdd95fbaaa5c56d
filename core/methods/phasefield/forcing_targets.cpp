#include "core/methods/phasefield/forcing_targets.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/phasefield/edge_indicator.hpp"
#include "core/methods/wall/wall_search.hpp"

namespace myofield::phasefield {
namespace {

constexpr double seedPixels = 3;
constexpr double paperSeedPixels = 5;
constexpr float regionBlurPixels = 0.6F;
constexpr float regionRamp = 0.4F;  // of the window

/// A disc on each seed, with the initial mask and the "grow" strokes.
Mask startOf(const wall::Slice& slice, const SliceHints& hints, double radiusMm) {
    Mask start(slice.pixels.columns, slice.pixels.rows);
    for (const ImagePoint& seed : hints.seeds) {
        paintStroke({&seed, 1}, radiusMm, slice.spacing, 1, start);
    }
    for (const Mask* mask : {&hints.start, &hints.grow, &hints.keepOut}) {
        for (std::size_t i = 0; i < mask->size(); ++i) {
            if ((*mask)[i] != 0) start[i] = mask != &hints.keepOut;
        }
    }
    return start;
}

/// The seeds, or else the middle of each part of what was drawn.
std::vector<ImagePoint> seedsOf(const SliceHints& hints, Spacing spacing) {
    std::vector<ImagePoint> seeds = hints.seeds;
    if (!seeds.empty()) return seeds;
    const Mask& drawn = hints.start.empty() ? hints.grow : hints.start;
    for (const Contour& outline : traceContours(toField(drawn))) {
        if (signedArea(outline) <= 0) continue;
        Mask part(drawn.columns(), drawn.rows());
        fillPolygon(outline, 1, part);
        const Image<float> depth = signedDistance(part, spacing);
        const auto deepest = std::div(std::max_element(depth.begin(), depth.end()) - depth.begin(),
                                      std::ptrdiff_t{depth.columns()});
        seeds.push_back({static_cast<double>(deepest.rem), static_cast<double>(deepest.quot)});
    }
    return seeds;
}

void addCorners(Contour& points, Region region) {
    if (region.empty()) return;
    points.push_back({static_cast<double>(region.x), static_cast<double>(region.y)});
    points.push_back({region.x + region.columns - 1.0, region.y + region.rows - 1.0});
}

Patch cavityPatch(const wall::Slice& slice, const SliceHints& hints) {
    const Spacing spacing = slice.spacing;
    const Mask start = startOf(slice, hints, seedPixels * std::max(spacing.x, spacing.y));
    Contour covered;
    addCorners(covered, boundingRegion(start));
    if (!hints.probability.empty()) {
        addCorners(covered, boundingRegion(threshold(hints.probability)));
    }

    const Image<float> belief = beliefOf(hints);
    std::vector<wall::Ring> cavities;
    for (const ImagePoint seed : seedsOf(hints, spacing)) {
        const auto holdsSeed = [&](const wall::Ring& ring) {
            return ring.depthOf(seed, spacing) > 0;
        };
        if (std::any_of(cavities.begin(), cavities.end(), holdsSeed)) continue;
        const wall::Walls walls = wall::findWalls(slice, seed, belief).walls;
        if (walls.levels.flat()) continue;
        cavities.push_back(walls.inner);
        const Contour outline = cavities.back().contour(spacing);
        covered.insert(covered.end(), outline.begin(), outline.end());
    }

    const Region region = regionAround(covered, start.columns(), start.rows());
    Image<float> drive(region.columns, region.rows, -1);
    for (const wall::Ring& cavity : cavities) {
        const Image<float> own = driveTo(cavity, region, spacing);
        for (std::size_t i = 0; i < drive.size(); ++i) drive[i] = std::max(drive[i], own[i]);
    }
    obeyHints(drive, hints, region, spacing);
    return {region, restingProblem(crop(start.view(), region), std::move(drive), spacing)};
}

Patch regionPatch(const wall::Slice& slice, const SliceHints& hints, const Options& options) {
    const Spacing spacing = slice.spacing;
    const double pixel = std::max(spacing.x, spacing.y);
    // A smaller seed would shrink away under its own curvature.
    const Mask whole = startOf(slice, hints, std::max(seedPixels * pixel, 2 * options.smoothingMm));
    const double reach = std::min<double>(options.reachMm / std::min(spacing.x, spacing.y),
                                          std::max(whole.columns(), whole.rows()));
    Region region = boundingRegion(whole, static_cast<int>(reach));
    if (region.empty()) region = {0, 0, 1, 1};  // the seed is kept out
    const Mask start = crop(whole.view(), region);

    Image<float> drive =
        gaussianBlur(crop(slice.pixels, region), regionBlurPixels, regionBlurPixels);
    std::vector<float> seeded;
    for (std::size_t i = 0; i < drive.size(); ++i) {
        if (start[i] != 0) seeded.push_back(drive[i]);
    }
    const double level = median(seeded);
    const double range =
        std::max(quantile(drive, 0.98), level) - std::min(quantile(drive, 0.02), level);
    const double window = std::max(range * options.windowPercent / 100, 1e-30);
    for (float& value : drive) {
        value = static_cast<float>(
            std::clamp((1 - std::abs(value - level) / window) / regionRamp, -1.0, 1.0));
    }
    obeyHints(drive, hints, region, spacing);
    return {region, restingProblem(start, std::move(drive), spacing, options.smoothingMm)};
}

/// The pixel's size when the image's longer side is 1.
Spacing unitSquareStep(int columns, int rows, Spacing spacing) {
    const double side = std::max({(columns - 1) * spacing.x, (rows - 1) * spacing.y, spacing.x});
    return {spacing.x / side, spacing.y / side};
}

Patch paperPatch(const wall::Slice& slice, const SliceHints& hints, const Options& options) {
    const Region region{0, 0, slice.pixels.columns, slice.pixels.rows};
    Image<float> image(slice.pixels);
    const auto [low, high] = std::minmax_element(slice.pixels.begin(), slice.pixels.end());
    for (float& value : image) value = *high > *low ? (value - *low) / (*high - *low) : 0;

    const Spacing step = unitSquareStep(region.columns, region.rows, slice.spacing);
    const auto speed = static_cast<float>(options.paperForcing);
    Image<float> forcing(region.columns, region.rows, std::copysign(1.0F, speed));
    obeyHints(forcing, hints, region, slice.spacing);
    for (float& value : forcing) value *= std::abs(speed);
    return {region,
            {toField(startOf(slice, hints, paperSeedPixels * slice.spacing.x)),
             edgeIndicator(image, options.paperSigma, options.paperLambda, step.x, step.y),
             std::move(forcing)}};
}

}  // namespace

Patch patchFor(const wall::Slice& slice, const SliceHints& hints, const Options& options) {
    if (options.target == Target::LvCavity) return cavityPatch(slice, hints);
    if (options.target == Target::Region) return regionPatch(slice, hints, options);
    return paperPatch(slice, hints, options);
}

Evolution evolutionFor(int columns, int rows, Spacing spacing, const Options& options) {
    Evolution evolution = restingEvolution(spacing, options.form);
    evolution.tolerance = options.tolerance;
    evolution.maxSteps = options.maxSteps;
    evolution.gmres = {options.gmres, options.gmresTolerance, options.gmresIterations};
    if (options.target == Target::Paper) {
        const Spacing step = unitSquareStep(columns, rows, spacing);
        evolution.stepX = step.x;
        evolution.stepY = step.y;
        evolution.width = step.x + step.y;
        evolution.endTime = options.stopTime;
    }
    return evolution;
}

}  // namespace myofield::phasefield
