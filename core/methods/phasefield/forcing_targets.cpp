#include "core/methods/phasefield/forcing_targets.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/phasefield/edge_indicator.hpp"
#include "core/methods/wall/drawn_outline.hpp"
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

void addCorners(Contour& points, Region region) {
    if (region.empty()) return;
    points.push_back({static_cast<double>(region.x), static_cast<double>(region.y)});
    points.push_back({region.x + region.columns - 1.0, region.y + region.rows - 1.0});
}

/// The smallest region that holds both.
Region joined(Region a, Region b) {
    if (a.empty()) return b;
    const int left = std::min(a.x, b.x);
    const int top = std::min(a.y, b.y);
    return {left, top, std::max(a.x + a.columns, b.x + b.columns) - left,
            std::max(a.y + a.rows, b.y + b.rows) - top};
}

/// The drive towards one border, over a region of its own.
struct BorderDrive {
    Region region;
    Image<float> drive;
    bool unsupported = false;

    bool holds(ImagePoint point) const {
        const PixelIndex pixel = nearestPixel({point.x - region.x, point.y - region.y});
        return drive.view().contains(pixel.x, pixel.y) && drive(pixel.x, pixel.y) > 0;
    }
};

/// One for each drawn outline, and one for each seed that lies in none of them.
std::vector<BorderDrive> cavityDrives(const wall::Slice& slice, const SliceHints& hints) {
    const Spacing spacing = slice.spacing;
    const Image<float> belief = beliefOf(hints);
    std::vector<BorderDrive> cavities;
    const auto addWall = [&](const wall::Ring& ring) {
        const Region region =
            regionAround(ring.contour(spacing), slice.pixels.columns, slice.pixels.rows);
        cavities.push_back({region, driveTo(ring, region, spacing)});
    };

    std::vector<ImagePoint> seeds = hints.seeds;
    for (const wall::DrawnOutline& outline : wall::outlinesOf(hints.start, spacing)) {
        const auto inside =
            std::ranges::find_if(seeds, [&](ImagePoint seed) { return outline.holds(seed); });
        const ImagePoint seed = inside != seeds.end() ? *inside : outline.deepest();
        std::erase_if(seeds, [&](ImagePoint each) { return outline.holds(each); });
        const wall::Walls walls = wall::findWalls(slice, seed, belief).walls;
        const wall::OutlineRole role = roleOf(slice, outline, walls);
        if (role == wall::OutlineRole::PointsOutWalls) {
            addWall(walls.inner);
        } else {
            cavities.push_back({outline.region,
                                driveToDepth(depthAtNearestEdge(slice, outline),
                                             outline.radiusMm(spacing), spacing),
                                role == wall::OutlineRole::Unsupported});
        }
    }
    if (hints.seeds.empty() && hints.start.empty()) {
        for (const wall::DrawnOutline& stroke : wall::outlinesOf(hints.grow, spacing)) {
            seeds.push_back(stroke.deepest());
        }
    }
    for (const ImagePoint seed : seeds) {
        const auto holdsSeed = [&](const BorderDrive& cavity) { return cavity.holds(seed); };
        if (std::ranges::any_of(cavities, holdsSeed)) continue;
        const wall::Walls walls = wall::findWalls(slice, seed, belief).walls;
        if (!walls.levels.flat()) addWall(walls.inner);
    }
    return cavities;
}

/// The front comes to rest on the `cavities`, unless the hints say otherwise.
Patch patchOf(const std::vector<BorderDrive>& cavities, const wall::Slice& slice,
              const SliceHints& hints) {
    const Spacing spacing = slice.spacing;
    const Mask start = startOf(slice, hints, seedPixels * std::max(spacing.x, spacing.y));
    Contour covered;
    addCorners(covered, boundingRegion(start));
    if (!hints.probability.empty()) {
        addCorners(covered, boundingRegion(threshold(hints.probability)));
    }
    Region region = regionAround(covered, start.columns(), start.rows());
    for (const BorderDrive& cavity : cavities) region = joined(region, cavity.region);

    Image<float> drive(region.columns, region.rows, -1);
    for (const auto& [part, own, unsupported] : cavities) {
        for (int y = 0; y < part.rows; ++y) {
            float* row = &drive(part.x - region.x, part.y - region.y + y);
            for (int x = 0; x < part.columns; ++x) row[x] = std::max(row[x], own(x, y));
        }
    }
    obeyHints(drive, hints, region, spacing);
    return {region, restingProblem(crop(start.view(), region), std::move(drive), spacing),
            std::ranges::any_of(cavities, &BorderDrive::unsupported)};
}

/// An outline that already runs along the region's border keeps the front within a few millimetres
/// of it, so that the front cannot leak where that border fades. Any other only serves as a seed.
void tetherToOutlines(Image<float>& drive, MaskView drawn, Spacing spacing) {
    constexpr float tetherMm = 3;
    constexpr double leastFall = 0.7;  // of the drive, across the outline; a perfect edge has 2
    const Image<float> depth = signedDistance(drawn, spacing);
    std::vector<float> inside;
    std::vector<float> outside;
    for (std::size_t i = 0; i < drive.size(); ++i) {
        if (std::abs(depth[i]) < tetherMm) (depth[i] > 0 ? inside : outside).push_back(drive[i]);
    }
    if (outside.empty() || mean(inside) - mean(outside) < leastFall) return;
    for (std::size_t i = 0; i < drive.size(); ++i) {
        drive[i] = std::clamp(drive[i] / 2 + depth[i] / tetherMm, -1.0F, 1.0F);
    }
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
    const auto isDrawnAround = [&](ImagePoint seed) {
        return hints.start(nearestPixel(seed).x, nearestPixel(seed).y) != 0;
    };
    if (!hints.start.empty() && std::ranges::all_of(hints.seeds, isDrawnAround)) {
        tetherToOutlines(drive, crop(hints.start.view(), region), spacing);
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
    if (options.target == Target::LvCavity) {
        return patchOf(cavityDrives(slice, hints), slice, hints);
    }
    if (options.target == Target::Region) return regionPatch(slice, hints, options);
    return paperPatch(slice, hints, options);
}

Patch proposalPatch(const wall::Slice& slice, const SliceHints& hints) {
    // The drive is full from a probability of 2/3, so that a thin wall outweighs its curvature.
    constexpr float steepness = 6;
    // An outline then wins wherever the network's probability lies between 1/6 and 5/6.
    constexpr float outlineWeight = 2;
    const Mask proposed = threshold(hints.probability);
    BorderDrive border{{0, 0, proposed.columns(), proposed.rows()}, hints.probability};
    for (float& value : border.drive) value = steepness * (value - 0.5F);
    if (!hints.start.empty() && hints.start != proposed) {
        // A person drew here. If the network sees nothing there, the drawing is all that is known.
        border.unsupported = dice(hints.start, proposed) == 0;
        const Image<float> drawn = driveTo(hints.start, slice.spacing);
        for (std::size_t i = 0; i < drawn.size(); ++i) {
            float& value = border.drive[i];
            value = border.unsupported ? drawn[i] : value + outlineWeight * drawn[i];
        }
    }
    for (float& value : border.drive) value = std::clamp(value, -1.0F, 1.0F);
    constexpr int roomPixels = 5;
    border.region = boundingRegion(threshold(border.drive, 0), roomPixels);
    std::vector<BorderDrive> borders;
    if (!border.region.empty()) {
        border.drive = crop(border.drive.view(), border.region);
        borders.push_back(std::move(border));
    }
    SliceHints strokes = hints;
    strokes.probability = {};
    return patchOf(borders, slice, strokes);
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
