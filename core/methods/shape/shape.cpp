#include "core/methods/shape/shape.hpp"

#include <algorithm>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::shape {
namespace {

template <class Move>
void movePoints(std::vector<Contour>& outlines, Move move) {
    for (Contour& outline : outlines) {
        std::transform(outline.begin(), outline.end(), outline.begin(), move);
    }
}

Contour thinnedOutline(const Contour& outline) {
    constexpr std::size_t mostPoints = 192;
    Contour kept(std::min(outline.size(), mostPoints));
    for (std::size_t i = 0; i < kept.size(); ++i) {
        kept[i] = outline[i * outline.size() / kept.size()];
    }
    return kept;
}

std::vector<Contour> outlinesOnGrid(const Shape& shape, int side, double halfWidth) {
    const double pixel = 2 * halfWidth / (side - 1);
    std::vector<Contour> outlines = shape.outlines;
    movePoints(outlines, [&](ImagePoint p) {
        return ImagePoint{(p.x + halfWidth) / pixel, (p.y + halfWidth) / pixel};
    });
    return outlines;
}

/// By the even-odd rule.
Mask enclosedPixels(const std::vector<Contour>& outlines, int side) {
    Mask inside(side, side);
    for (const Contour& outline : outlines) {
        Mask enclosed(side, side);
        fillPolygon(outline, 1, enclosed);
        for (std::size_t i = 0; i < inside.size(); ++i) inside[i] ^= enclosed[i];
    }
    return inside;
}

/// Lowers each pixel to its squared distance from the segment, where that is less.
void approachSegment(ImagePoint from, ImagePoint to, ImageView<float> squares) {
    const auto startX = static_cast<float>(from.x);
    const auto alongX = static_cast<float>(to.x - from.x);
    const auto alongY = static_cast<float>(to.y - from.y);
    const float inverse = 1 / (alongX * alongX + alongY * alongY + 1e-12F);
    vectorised([=] {
        for (int y = 0; y < squares.rows; ++y) {
            const auto dy = static_cast<float>(y - from.y);
            float* row = squares.row(y);
#pragma omp simd
            for (int x = 0; x < squares.columns; ++x) {
                const float dx = static_cast<float>(x) - startX;
                float share = (dx * alongX + dy * alongY) * inverse;
                share = share > 0 ? share : 0;
                share = share < 1 ? share : 1;
                const float offX = dx - share * alongX;
                const float offY = dy - share * alongY;
                const float square = offX * offX + offY * offY;
                row[x] = square < row[x] ? square : row[x];
            }
        }
    });
}

}  // namespace

int Shape::holes() const {
    return static_cast<int>(std::count_if(outlines.begin(), outlines.end(),
                                          [](const Contour& c) { return signedArea(c) < 0; }));
}

double Shape::reach() const {
    double farthest = 0;
    for (const Contour& outline : outlines) {
        for (const ImagePoint p : outline) farthest = std::max(farthest, std::hypot(p.x, p.y));
    }
    return farthest;
}

Spread spreadOf(const std::vector<Contour>& outlines) {
    // Green's theorem turns each moment of the area into a sum over the edges.
    double area = 0;
    double square = 0;
    ImagePoint sum;
    for (const Contour& outline : outlines) {
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const ImagePoint a = outline[i];
            const ImagePoint b = outline[(i + 1) % outline.size()];
            const double triangle = (a.x * b.y - b.x * a.y) / 2;
            area += triangle;
            sum = {sum.x + triangle * (a.x + b.x) / 3, sum.y + triangle * (a.y + b.y) / 3};
            square +=
                triangle * (a.x * (a.x + b.x) + b.x * b.x + a.y * (a.y + b.y) + b.y * b.y) / 6;
        }
    }
    if (!(area > 0)) return {};
    const ImagePoint centre{sum.x / area, sum.y / area};
    const double variance = square / area - centre.x * centre.x - centre.y * centre.y;
    return {centre, variance > 0 ? std::sqrt(2 * variance) : 0};
}

Spread spreadOfMask(MaskView mask, Spacing spacing) {
    const std::optional<ImagePoint> centre = centroid(mask);
    if (!centre) return {};
    double squares = 0;
    for (int y = 0; y < mask.rows; ++y) {
        for (int x = 0; x < mask.columns; ++x) {
            if (mask(x, y) == 0) continue;
            squares +=
                std::pow((x - centre->x) * spacing.x, 2) + std::pow((y - centre->y) * spacing.y, 2);
        }
    }
    const double withinPixel = (spacing.x * spacing.x + spacing.y * spacing.y) / 12;
    return {*centre, std::sqrt(2 * (squares / static_cast<double>(countInside(mask.values())) +
                                    withinPixel))};
}

Shape shapeOfOutlines(std::string name, std::vector<Contour> outlines) {
    const Spread spread = spreadOf(outlines);
    if (!(spread.radius > 0)) fail("the shape '", name, "' is empty");
    movePoints(outlines, [&](ImagePoint p) {
        return ImagePoint{(p.x - spread.centre.x) / spread.radius,
                          (p.y - spread.centre.y) / spread.radius};
    });
    return {std::move(name), std::move(outlines)};
}

Shape shapeOfMask(std::string name, MaskView mask, Spacing spacing) {
    constexpr double speckShare = 0.04;
    constexpr double stairBlur = 0.6;  // pixels; more would break a wall that is one pixel thick
    std::vector<Contour> outlines =
        traceContours(gaussianBlur(toField(mask), stairBlur, stairBlur));
    double largest = 0;
    for (const Contour& outline : outlines) largest = std::max(largest, signedArea(outline));
    std::erase_if(outlines, [&](const Contour& outline) {
        return std::abs(signedArea(outline)) < speckShare * largest;
    });
    std::transform(outlines.begin(), outlines.end(), outlines.begin(), thinnedOutline);
    movePoints(outlines, [&](ImagePoint p) {
        return ImagePoint{p.x * spacing.x, p.y * spacing.y};
    });
    return shapeOfOutlines(std::move(name), std::move(outlines));
}

Shape shapeOfDrawing(std::string name, std::vector<Contour> drawing, Spacing spacing) {
    constexpr int side = 256;
    std::erase_if(drawing, [](const Contour& outline) { return outline.size() < 3; });
    double reachMm = 0;
    for (const Contour& outline : drawing) {
        for (const ImagePoint p : outline)
            reachMm = std::max(reachMm, distanceMm(p, drawing[0][0], spacing));
    }
    if (!(reachMm > 0)) fail("the shape '", name, "' is empty");
    const double zoom = 0.48 * side / reachMm;
    movePoints(drawing, [&, first = drawing[0][0]](ImagePoint p) {
        return ImagePoint{0.5 * side + zoom * (p.x - first.x) * spacing.x,
                          0.5 * side + zoom * (p.y - first.y) * spacing.y};
    });
    return shapeOfMask(std::move(name), enclosedPixels(drawing, side), {});
}

Shape rotated(Shape shape, double angle) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    movePoints(shape.outlines, [&](ImagePoint p) {
        return ImagePoint{cosine * p.x - sine * p.y, sine * p.x + cosine * p.y};
    });
    return shape;
}

Mask silhouette(const Shape& shape, int side, double halfWidth) {
    return enclosedPixels(outlinesOnGrid(shape, side, halfWidth), side);
}

Image<float> distanceMap(const Shape& shape, int side, double halfWidth) {
    const double pixel = 2 * halfWidth / (side - 1);
    const std::vector<Contour> outlines = outlinesOnGrid(shape, side, halfWidth);
    Image<float> map(side, side, HUGE_VALF);
    const Mask inside = enclosedPixels(outlines, side);
    for (const Contour& outline : outlines) {
        for (std::size_t i = 0; i < outline.size(); ++i) {
            approachSegment(outline[i], outline[(i + 1) % outline.size()], map);
        }
    }
    for (std::size_t i = 0; i < map.size(); ++i) {
        map[i] = static_cast<float>(inside[i] != 0 ? pixel : -pixel) * std::sqrt(map[i]);
    }
    return map;
}

}  // namespace myofield::shape
