#include "core/heart/strain/wall_directions.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/smoothing.hpp"

namespace myofield::strain {
namespace {

/// The leading eigenvector of a symmetric 2 x 2 matrix, with a length of 1.
ImagePoint leadingAxis(double xx, double xy, double yy) {
    const double split = std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy);
    const double cosine =
        split > 0 ? std::clamp((xx - yy) / split, -1.0, 1.0) : 1;  // of twice its angle
    return {std::sqrt((1 + cosine) / 2), std::copysign(std::sqrt((1 - cosine) / 2), xy)};
}

/// Each point's place along the cavity's long axis: 0 at the apex and 1 at the base.
std::vector<double> heightsOf(const Contour& outline, MaskView cavity, Spacing spacing) {
    const ImagePoint centre = *centroid(cavity);
    double xx = 0, xy = 0, yy = 0;
    for (int row = 0; row < cavity.rows; ++row) {
        for (int column = 0; column < cavity.columns; ++column) {
            if (cavity(column, row) == 0) continue;
            const double x = (column - centre.x) * spacing.x;
            const double y = (row - centre.y) * spacing.y;
            xx += x * x;
            xy += x * y;
            yy += y * y;
        }
    }
    const ImagePoint axis = leadingAxis(xx, xy, yy);
    std::vector<double> heights(outline.size());
    std::transform(outline.begin(), outline.end(), heights.begin(), [&](ImagePoint point) {
        return (point.x - centre.x) * spacing.x * axis.x +
               (point.y - centre.y) * spacing.y * axis.y;
    });
    // The apex, being narrow, lies further from the centroid.
    const auto [low, high] = std::ranges::minmax(heights);
    const double apex = -low > high ? low : high;
    const double base = -low > high ? high : low;
    for (double& height : heights) height = (height - apex) / (base - apex);
    return heights;
}

}  // namespace

std::vector<WallPixel> wallPixels(MaskView wall, Spacing spacing) {
    constexpr double edgeSigma = 1.2;
    constexpr double spreadMm = 3.5;
    const Region region = boundingRegion(wall, 6);
    if (region.empty()) return {};
    const Mask inside = crop(wall, region);
    const Image<float> soft = gaussianBlur(toField(inside), edgeSigma, edgeSigma);

    // The structure tensor adds both borders' normals, although they point opposite ways.
    Image<float> xx(region.columns, region.rows), xy(xx), yy(xx);
    for (int y = 0; y < region.rows; ++y) {
        for (int x = 0; x < region.columns; ++x) {
            const auto slopeX = static_cast<float>(
                (soft.view().clamped(x + 1, y) - soft.view().clamped(x - 1, y)) / spacing.x);
            const auto slopeY = static_cast<float>(
                (soft.view().clamped(x, y + 1) - soft.view().clamped(x, y - 1)) / spacing.y);
            xx(x, y) = slopeX * slopeX;
            xy(x, y) = slopeX * slopeY;
            yy(x, y) = slopeY * slopeY;
        }
    }
    const auto sigma = [&](double pixelMm) { return std::min(spreadMm / pixelMm, 16.0); };
    for (Image<float>* part : {&xx, &xy, &yy})
        *part = gaussianBlur(*part, sigma(spacing.x), sigma(spacing.y));

    std::vector<WallPixel> pixels;
    for (int y = 0; y < region.rows; ++y) {
        for (int x = 0; x < region.columns; ++x) {
            if (inside(x, y) == 0) continue;
            const ImagePoint across = leadingAxis(xx(x, y), xy(x, y), yy(x, y));
            pixels.push_back({{region.x + x, region.y + y}, across.x, across.y});
        }
    }
    return pixels;
}

std::vector<ImagePoint> endocardialLine(MaskView cavity, Spacing spacing) {
    constexpr double valveHeight = 0.88;
    const std::vector<Contour> outlines = smoothOutlines(cavity);
    if (outlines.empty()) return {};
    const Contour& outline = *std::ranges::max_element(outlines, {}, signedArea);
    const std::vector<double> heights = heightsOf(outline, cavity, spacing);

    // From the apex both ways, up to the valve.
    const auto count = std::ssize(outline);
    const auto apex = std::ranges::min_element(heights) - heights.begin() + count;
    auto first = apex;
    auto last = apex;
    while (heights[(first - 1) % count] < valveHeight) --first;
    while (heights[(last + 1) % count] < valveHeight) ++last;
    std::vector<ImagePoint> line;
    line.reserve(last - first + 1);
    for (auto i = first; i <= last; ++i) line.push_back(outline[i % count]);
    return line;
}

std::vector<ImagePoint> rvFreeWallLine(MaskView labels, Spacing spacing, bool longAxis) {
    constexpr double stepMm = 5;  // closer points would follow the pixels' stair steps
    constexpr double shortestMm = 25;
    const Region region = boundingRegion(labels, 3);
    if (region.empty()) return {};
    Mask heart = crop(labels, region);
    const Mask rv = maskOfLabel(heart, RvCavity);
    // Without a labelled septum, its thickness is added to the clearance.
    const double clearanceMm = std::ranges::count(heart, LvMyocardium) > 0 ? 5 : 15;
    for (std::uint8_t& label : heart) label = label == LvMyocardium || label == LvCavity ? 1 : 0;
    if (countInside(rv) == 0 || countInside(heart) == 0) return {};
    const Image<float> fromLv = distanceTo(heart, spacing);
    const auto clear = [&](ImagePoint point) {
        return sampleLinear(fromLv, static_cast<float>(point.x), static_cast<float>(point.y)) >
               clearanceMm;
    };

    Contour outline = longAxis ? endocardialLine(rv, spacing)
                               : std::ranges::max(smoothOutlines(rv), {}, signedArea);
    if (!longAxis)
        std::rotate(outline.begin(), std::ranges::find_if_not(outline, clear), outline.end());
    std::vector<ImagePoint> longest;
    std::vector<ImagePoint> line;
    for (const ImagePoint point : outline) {
        if (!clear(point)) {
            line.clear();
        } else if (line.empty() || distanceMm(line.back(), point, spacing) >= stepMm) {
            line.push_back(point);
            if (line.size() > longest.size()) longest = line;
        }
    }
    if (static_cast<double>(longest.size()) * stepMm < shortestMm) return {};
    for (ImagePoint& point : longest) point = {point.x + region.x, point.y + region.y};
    return longest;
}

}  // namespace myofield::strain
