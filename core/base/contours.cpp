#include "core/base/contours.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace myofield {
namespace {

/// Clockwise on the screen.
constexpr std::array<PixelIndex, 4> compass{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};

/// The first pixel index at or after `coordinate`, kept within 0 to `count`.
int firstIndexFrom(double coordinate, int count) {
    return static_cast<int>(std::clamp(std::ceil(coordinate), 0.0, static_cast<double>(count)));
}

}  // namespace

std::vector<Contour> traceContours(ImageView<const float> field, float level) {
    const auto inside = [&](int x, int y) { return field.contains(x, y) && field(x, y) > level; };
    Mask topSideDone(field.columns, field.rows);

    // Walks along the sides that part an inside pixel from an outside one, with a point on each.
    const auto follow = [&](PixelIndex start) {
        Contour contour;
        PixelIndex at = start;
        int side = 0;
        do {
            const PixelIndex out = compass[side];
            const PixelIndex ahead = compass[(side + 1) % 4];
            if (side == 0) topSideDone(at.x, at.y) = 1;
            const float here = field(at.x, at.y);
            const double share = field.contains(at.x + out.x, at.y + out.y)
                                     ? (here - level) / (here - field(at.x + out.x, at.y + out.y))
                                     : 0.5;
            contour.push_back({at.x + share * out.x, at.y + share * out.y});
            if (!inside(at.x + ahead.x, at.y + ahead.y)) {
                side = (side + 1) % 4;
            } else if (inside(at.x + ahead.x + out.x, at.y + ahead.y + out.y)) {
                at = {at.x + ahead.x + out.x, at.y + ahead.y + out.y};
                side = (side + 3) % 4;
            } else {
                at = {at.x + ahead.x, at.y + ahead.y};
            }
        } while (at != start || side != 0);
        return contour;
    };

    std::vector<Contour> contours;
    for (int y = 0; y < field.rows; ++y) {
        for (int x = 0; x < field.columns; ++x) {
            if (inside(x, y) && !inside(x, y - 1) && topSideDone(x, y) == 0) {
                contours.push_back(follow({x, y}));
            }
        }
    }
    return contours;
}

double signedArea(const Contour& contour) {
    double twice = 0;
    for (std::size_t i = 0; i < contour.size(); ++i) {
        const ImagePoint next = contour[(i + 1) % contour.size()];
        twice += contour[i].x * next.y - next.x * contour[i].y;
    }
    return twice / 2;
}

Contour convexHull(std::vector<ImagePoint> points) {
    if (points.size() < 3) return points;
    std::sort(points.begin(), points.end(),
              [](ImagePoint a, ImagePoint b) { return a.x < b.x || (a.x == b.x && a.y < b.y); });
    const auto turn = [](ImagePoint a, ImagePoint b, ImagePoint c) {
        return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    };
    Contour hull;
    for (int half = 0; half < 2; ++half) {
        const std::size_t kept = hull.size();
        for (const ImagePoint point : points) {
            while (hull.size() >= kept + 2 &&
                   turn(hull[hull.size() - 2], hull.back(), point) <= 0) {
                hull.pop_back();
            }
            hull.push_back(point);
        }
        hull.pop_back();
        std::reverse(points.begin(), points.end());
    }
    return hull;
}

double distanceToSegment(ImagePoint point, ImagePoint from, ImagePoint to, Spacing spacing) {
    const double alongX = (to.x - from.x) * spacing.x;
    const double alongY = (to.y - from.y) * spacing.y;
    const double offsetX = (point.x - from.x) * spacing.x;
    const double offsetY = (point.y - from.y) * spacing.y;
    const double squared = alongX * alongX + alongY * alongY;
    const double share =
        squared > 0 ? std::clamp((offsetX * alongX + offsetY * alongY) / squared, 0.0, 1.0) : 0;
    return std::hypot(offsetX - share * alongX, offsetY - share * alongY);
}

void fillPolygon(const Contour& contour, std::uint8_t value, ImageView<std::uint8_t> mask) {
    if (contour.size() < 3) return;
    const auto [top, bottom] = std::minmax_element(
        contour.begin(), contour.end(), [](ImagePoint a, ImagePoint b) { return a.y < b.y; });
    std::vector<double> crossings;
    for (int y = firstIndexFrom(top->y, mask.rows); y < firstIndexFrom(bottom->y, mask.rows); ++y) {
        crossings.clear();
        ImagePoint from = contour.back();
        for (const ImagePoint to : contour) {
            if ((from.y <= y) != (to.y <= y)) {
                crossings.push_back(from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x));
            }
            from = to;
        }
        std::sort(crossings.begin(), crossings.end());
        for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
            std::fill(mask.row(y) + firstIndexFrom(crossings[i], mask.columns),
                      mask.row(y) + firstIndexFrom(crossings[i + 1], mask.columns), value);
        }
    }
}

void paintStroke(std::span<const ImagePoint> path, double radiusMm, Spacing spacing,
                 std::uint8_t value, ImageView<std::uint8_t> mask) {
    const ImagePoint reach{radiusMm / spacing.x, radiusMm / spacing.y};
    for (std::size_t i = 0; i < path.size(); ++i) {
        const ImagePoint from = path[i == 0 ? 0 : i - 1];
        const ImagePoint to = path[i];
        const int left = firstIndexFrom(std::min(from.x, to.x) - reach.x, mask.columns);
        const int right = firstIndexFrom(std::max(from.x, to.x) + reach.x + 1, mask.columns);
        const int top = firstIndexFrom(std::min(from.y, to.y) - reach.y, mask.rows);
        const int bottom = firstIndexFrom(std::max(from.y, to.y) + reach.y + 1, mask.rows);
        for (int y = top; y < bottom; ++y) {
            for (int x = left; x < right; ++x) {
                const ImagePoint centre{static_cast<double>(x), static_cast<double>(y)};
                if (distanceToSegment(centre, from, to, spacing) <= radiusMm) mask(x, y) = value;
            }
        }
        const PixelIndex nearest = nearestPixel(to);
        if (mask.contains(nearest.x, nearest.y)) mask(nearest.x, nearest.y) = value;
    }
}

}  // namespace myofield
