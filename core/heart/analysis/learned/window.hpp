#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield::analysis {

/// The rectangle of square pixels through which the network sees every frame of a stack.
struct Window {
    ImagePoint centre;  ///< on the stack's grid
    Spacing spacing;    ///< of the stack
    double pixelMm = 0;
    int columns = 0;
    int rows = 0;
    double angle = 0;       ///< from the stack's x axis to the window's, in radians
    bool rvOnLeft = false;  ///< whether it has been turned so

    double pixelMm2() const { return pixelMm * pixelMm; }
    ImagePoint middle() const { return {(columns - 1) / 2.0, (rows - 1) / 2.0}; }

    ImagePoint toStack(ImagePoint point) const {
        const double x = (point.x - middle().x) * pixelMm;
        const double y = (point.y - middle().y) * pixelMm;
        return {centre.x + (x * std::cos(angle) - y * std::sin(angle)) / spacing.x,
                centre.y + (x * std::sin(angle) + y * std::cos(angle)) / spacing.y};
    }
    ImagePoint fromStack(ImagePoint point) const {
        const double x = (point.x - centre.x) * spacing.x / pixelMm;
        const double y = (point.y - centre.y) * spacing.y / pixelMm;
        return {middle().x + x * std::cos(angle) + y * std::sin(angle),
                middle().y - x * std::sin(angle) + y * std::cos(angle)};
    }
    /// The part of a frame of that size in which the window lies.
    Region regionIn(int frameColumns, int frameRows) const {
        const double cosine = std::abs(std::cos(angle)) * pixelMm / 2;
        const double sine = std::abs(std::sin(angle)) * pixelMm / 2;
        const ImagePoint reach{(columns * cosine + rows * sine) / spacing.x,
                               (columns * sine + rows * cosine) / spacing.y};
        const auto within = [](double place, int count) {
            return static_cast<int>(std::clamp(place, 0.0, count - 1.0));
        };
        const int left = within(centre.x - reach.x, frameColumns);
        const int top = within(centre.y - reach.y, frameRows);
        return {left, top, within(centre.x + reach.x, frameColumns) + 1 - left,
                within(centre.y + reach.y, frameRows) + 1 - top};
    }
};

/// A linear map of the plane, worked out once so that a loop over pixels needs no sines.
class LinearMap {
public:
    template <class Map>
    explicit LinearMap(Map map)
        : origin_(map(ImagePoint{0, 0})),
          right_(map(ImagePoint{1, 0})),
          below_(map(ImagePoint{0, 1})) {}

    ImagePoint operator()(double x, double y) const {
        return {origin_.x + x * (right_.x - origin_.x) + y * (below_.x - origin_.x),
                origin_.y + x * (right_.y - origin_.y) + y * (below_.y - origin_.y)};
    }
    /// In single precision, which fills a vector with twice as many points.
    std::pair<float, float> single(int x, int y) const {
        const auto along = [&](double ImagePoint::*axis) {
            return static_cast<float>(origin_.*axis) +
                   static_cast<float>(x) * static_cast<float>(right_.*axis - origin_.*axis) +
                   static_cast<float>(y) * static_cast<float>(below_.*axis - origin_.*axis);
        };
        return {along(&ImagePoint::x), along(&ImagePoint::y)};
    }

private:
    ImagePoint origin_;
    ImagePoint right_;
    ImagePoint below_;
};

}  // namespace myofield::analysis
