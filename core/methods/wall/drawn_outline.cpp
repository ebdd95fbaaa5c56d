#include "core/methods/wall/drawn_outline.hpp"

#include <numbers>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"

namespace myofield::wall {
namespace {

using OutlinePoints = std::array<ImagePoint, rays>;

/// The pixels of `region` whose depth lies above `fromMm`, up to `toMm`.
std::vector<float> pixelsAtDepth(const Slice& slice, Region region, const Image<float>& depth,
                                 float fromMm, float toMm) {
    std::vector<float> values;
    for (int y = 0; y < region.rows; ++y) {
        for (int x = 0; x < region.columns; ++x) {
            if (depth(x, y) > fromMm && depth(x, y) <= toMm) {
                values.push_back(slice.pixels(region.x + x, region.y + y));
            }
        }
    }
    return values;
}

/// Blood is the brightest tissue inside an outline, and muscle the darker one just outside it.
Levels levelsBeside(const Slice& slice, Region region, const Image<float>& depth) {
    constexpr float leastContrast = 0.15F;  // of the blood; less would magnify the noise
    const auto blood =
        static_cast<float>(quantile(pixelsAtDepth(slice, region, depth, 0, HUGE_VALF), 0.9));
    const auto muscle =
        static_cast<float>(quantile(pixelsAtDepth(slice, region, depth, -5, -1), 0.3));
    return {.muscle = muscle, .blood = std::max(blood, muscle + leastContrast * std::abs(blood))};
}

OutlinePoints evenlyAlong(const Contour& contour, Spacing spacing) {
    const auto corner = [&](std::size_t i) { return contour[i % contour.size()]; };
    std::vector<double> lengths{0};
    for (std::size_t i = 0; i < contour.size(); ++i) {
        lengths.push_back(lengths.back() + distanceMm(corner(i), corner(i + 1), spacing));
    }
    OutlinePoints points;
    std::size_t side = 0;
    for (int i = 0; i < rays; ++i) {
        const double length = lengths.back() * i / rays;
        while (side + 1 < contour.size() && lengths[side + 1] <= length) ++side;
        const double sideMm = std::max(lengths[side + 1] - lengths[side], 1e-9);
        points[i] = between(corner(side), corner(side + 1), (length - lengths[side]) / sideMm);
    }
    return points;
}

/// How much the image looks like blood in five zones across the outline, each 2 mm wide, from 4 mm
/// inside to 4 mm outside: from -1/2 for muscle to 1/2.
using Zones = std::array<float, 5>;

Zones zonesAcross(const Slice& slice, const OutlinePoints& points, int index, Levels levels) {
    constexpr int span = 4;  // points to either side, which evens out the pixels' steps
    constexpr float fullBlood = 0.7F;
    const Spacing spacing = slice.spacing;
    const ImagePoint before = points[(index + rays - span) % rays];
    const ImagePoint after = points[(index + span) % rays];
    const double chord = std::max(distanceMm(before, after, spacing), 1e-9);
    // The outline runs clockwise on the screen, so this is one millimetre outwards.
    const double outX = (after.y - before.y) * spacing.y / chord / spacing.x;
    const double outY = (before.x - after.x) * spacing.x / chord / spacing.y;
    Zones zones{};
    for (int zone = 0; zone < std::ssize(zones); ++zone) {
        for (const double within : {-0.9, -0.3, 0.3, 0.9}) {
            const double mm = 2 * zone - 4 + within;
            const float value =
                sampleLinear(slice.pixels, static_cast<float>(points[index].x + mm * outX),
                             static_cast<float>(points[index].y + mm * outY));
            zones[zone] += (std::clamp(levels.scaled(value) / fullBlood, 0.0F, 1.0F) - 0.5F) / 4;
        }
    }
    return zones;
}

/// How far each point should move outwards, in mm. Experts draw at the foot of the blood's edge,
/// where the profile bends most, so the weights are close to a second derivative. They were fitted
/// to ACDC outlines that had been displaced by up to 2 mm.
PerRay movesOf(const Slice& slice, const OutlinePoints& points, Levels levels) {
    constexpr Zones weightsForSize{-3.5F, 1.9F, 5.4F, -1.5F, -5.4F};
    constexpr float sizeOffsetMm = -1.25F;
    constexpr Zones weightsForShape{-0.9F, 1, 2.7F, 0.3F, -1.7F};
    constexpr float longestMoveMm = 1.15F;
    float size = sizeOffsetMm;
    PerRay shape{};
    for (int i = 0; i < rays; ++i) {
        const Zones zones = zonesAcross(slice, points, i, levels);
        for (std::size_t zone = 0; zone < zones.size(); ++zone) {
            size += weightsForSize[zone] * zones[zone] / rays;
            shape[i] += weightsForShape[zone] * zones[zone];
        }
    }
    // A shift counts in full, and a gentle bend by half. Anything finer is left as it was drawn,
    // so that the outline still bridges the papillary muscles.
    const auto level = static_cast<float>(mean(shape));
    const PerRay shift = lowPass(shape, 1);
    const PerRay bend = lowPass(shape, 3);
    return perRay([&](int i) {
        const float move = size + (shift[i] + bend[i]) / 2 - level;
        return longestMoveMm * std::tanh(move / longestMoveMm);
    });
}

/// The mean intensities in the bands to either side of a border, over that of the blood.
struct Sides {
    double inside = 0;
    double outside = 0;

    double edge() const { return inside - outside; }
};

Sides sidesOf(const Slice& slice, Region region, const Image<float>& depth, double blood) {
    constexpr float bandMm = 3.5F;
    return {mean(pixelsAtDepth(slice, region, depth, 0, bandMm)) / blood,
            mean(pixelsAtDepth(slice, region, depth, -bandMm, 0)) / blood};
}

Region roomAround(const Contour& contour, const Slice& slice) {
    constexpr double roomMm = 10;
    const double room = 2 + roomMm / std::min(slice.spacing.x, slice.spacing.y);
    const auto [left, right] = std::ranges::minmax(contour, {}, &ImagePoint::x);
    const auto [top, bottom] = std::ranges::minmax(contour, {}, &ImagePoint::y);
    const auto pixel = [](double at, int count) {
        return static_cast<int>(std::clamp(at, 0.0, count - 1.0));
    };
    const int x = pixel(left.x - room, slice.pixels.columns);
    const int y = pixel(top.y - room, slice.pixels.rows);
    return {x, y, pixel(right.x + room, slice.pixels.columns) - x + 1,
            pixel(bottom.y + room, slice.pixels.rows) - y + 1};
}

}  // namespace

bool DrawnOutline::holds(ImagePoint point) const {
    const PixelIndex pixel = nearestPixel({point.x - region.x, point.y - region.y});
    return depth.view().contains(pixel.x, pixel.y) && depth(pixel.x, pixel.y) > 0;
}

ImagePoint DrawnOutline::deepest() const {
    const auto place = std::div(std::max_element(depth.begin(), depth.end()) - depth.begin(),
                                std::ptrdiff_t{depth.columns()});
    return {static_cast<double>(region.x + place.rem), static_cast<double>(region.y + place.quot)};
}

float DrawnOutline::radiusMm(Spacing spacing) const {
    return static_cast<float>(
        std::sqrt(signedArea(contour) * spacing.x * spacing.y / std::numbers::pi));
}

std::vector<DrawnOutline> outlinesOf(MaskView drawn, Spacing spacing) {
    std::vector<DrawnOutline> outlines;
    if (drawn.size() == 0) return outlines;
    const Slice extent{{nullptr, drawn.columns, drawn.rows}, spacing};
    for (Contour& contour : traceContours(toField(drawn))) {
        if (signedArea(contour) <= 0) continue;
        const Region region = roomAround(contour, extent);
        Contour within = contour;
        for (ImagePoint& point : within) point = {point.x - region.x, point.y - region.y};
        Mask part(region.columns, region.rows);
        fillPolygon(within, 1, part);
        outlines.push_back({std::move(contour), region, signedDistance(part, spacing)});
    }
    return outlines;
}

Image<float> depthAtNearestEdge(const Slice& slice, const DrawnOutline& outline) {
    constexpr float nearMm = 6;  // farther from the outline, only the depth's sign matters
    const Region region = outline.region;
    const Levels levels = levelsBeside(slice, region, outline.depth);
    Image<float> depth = outline.depth;
    if (levels.flat()) return depth;
    const OutlinePoints points = evenlyAlong(outline.contour, slice.spacing);
    const PerRay moves = movesOf(slice, points, levels);
    // A small cavity's edge is blurred by the slice's thickness, and says less.
    const float trust = std::clamp(outline.radiusMm(slice.spacing) / 14, 0.7F, 1.0F);
    for (int y = 0; y < region.rows; ++y) {
        for (int x = 0; x < region.columns; ++x) {
            if (std::abs(depth(x, y)) > nearMm) continue;
            const auto nearest = std::ranges::min_element(points, {}, [&](ImagePoint point) {
                const double dx = (point.x - region.x - x) * slice.spacing.x;
                const double dy = (point.y - region.y - y) * slice.spacing.y;
                return dx * dx + dy * dy;
            });
            depth(x, y) += trust * moves[nearest - points.begin()];
        }
    }
    return depth;
}

OutlineRole roleOf(const Slice& slice, const DrawnOutline& outline, const Walls& walls) {
    // Edges are shares of the blood's intensity. The limits were set on ACDC's training patients,
    // where a search that fails has mostly taken a thin dark line for the wall, or found a faint
    // edge.
    constexpr double noEdge = 0.03;
    constexpr double faintEdge = 0.05;
    constexpr double visibleEdge = 0.1;
    constexpr double strongEdge = 0.26;
    constexpr double thinnestWallMm = 5.5;
    constexpr double soundWallMm = 7.8;
    constexpr double darkWall = 0.44;
    constexpr double roughMm = 3;
    constexpr double mostlyBlood = 0.62;
    constexpr double smallCavityMm = 12;

    const Region around = roomAround(walls.inner.contour(slice.spacing), slice);
    const Image<float> depth = depthMap(walls.inner, around, slice.spacing);
    const double blood = std::max(levelsBeside(slice, around, depth).blood,
                                  levelsBeside(slice, outline.region, outline.depth).blood);
    if (walls.levels.flat() || blood <= 0) return OutlineRole::Unsupported;
    const Sides found = sidesOf(slice, around, depth, blood);
    const Sides drawn = sidesOf(slice, outline.region, outline.depth, blood);
    const double wallMm = median(walls.thickness());
    const OutlinePoints points = evenlyAlong(outline.contour, slice.spacing);
    const PerRay insideMm =
        perRay([&](int i) { return walls.inner.depthOf(points[i], slice.spacing); });
    const double apartMm = mean(perRay([&](int i) { return std::abs(insideMm[i]); }));

    const bool inBlood = drawn.outside > mostlyBlood && drawn.edge() < 1.2 * found.edge();
    const bool wellInside = mean(insideMm) > roughMm && inBlood;
    const bool large = walls.inner.radiusMm() > smallCavityMm;
    const bool beyondMidWall = mean(insideMm) < -wallMm / 2;
    const bool besideStrongEdge =
        found.edge() > strongEdge && apartMm > 2 && drawn.edge() < 0.85 * found.edge() && large;
    const bool clearWall = found.edge() > visibleEdge && wallMm > thinnestWallMm;
    // An outline on no edge at all, around the cavity, is rough however thin the wall is.
    const bool looselyAround = large && mean(insideMm) < -roughMm && found.edge() > faintEdge &&
                               drawn.edge() < found.edge() / 6;
    // One inside the cavity is rough if it is surrounded by blood and the search's border by
    // muscle. A search that ran out to twice the outline's size, through a thin wall, has more
    // likely leaked.
    const bool soundWall = wallMm > soundWallMm && found.outside < darkWall;
    const bool amidBlood = drawn.outside > mostlyBlood + 0.05 &&
                           outline.radiusMm(slice.spacing) > 0.46 * walls.inner.radiusMm();
    const bool leavesBloodOut =
        mean(insideMm) > 2 && drawn.outside - found.outside > 0.14 && (soundWall || amidBlood);
    if (looselyAround || leavesBloodOut ||
        (clearWall && (wellInside || beyondMidWall || besideStrongEdge))) {
        return OutlineRole::PointsOutWalls;
    }
    return drawn.edge() > noEdge ? OutlineRole::FollowsEdge : OutlineRole::Unsupported;
}

}  // namespace myofield::wall
