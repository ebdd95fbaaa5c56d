#include "core/methods/shape/library.hpp"

#include <numbers>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"

namespace myofield::shape {
namespace {

constexpr int comparisonSide = 96;

double comparisonWidth(const Shape& a, const Shape& b) {
    return 1.05 * std::max(a.reach(), b.reach());
}

/// The turn that brings the outlines of `shape` nearest to those of `reference`.
double aligningAngle(const Shape& shape, const Shape& reference) {
    const double halfWidth = comparisonWidth(shape, reference);
    const Image<float> map = distanceMap(reference, comparisonSide, halfWidth);
    const auto toPixel = [&](double place) {
        return static_cast<float>((place / halfWidth + 1) * (comparisonSide - 1) / 2);
    };
    double bestAngle = 0;
    double least = HUGE_VAL;
    for (int degrees = 0; degrees < 360; ++degrees) {
        const double angle = degrees * std::numbers::pi / 180;
        double squares = 0;
        for (const Contour& outline : rotated(shape, angle).outlines) {
            for (const ImagePoint point : outline) {
                squares += std::pow(sampleLinear(map, toPixel(point.x), toPixel(point.y)), 2);
            }
        }
        if (squares < least) {
            least = squares;
            bestAngle = angle;
        }
    }
    return bestAngle;
}

void requireSameKind(const Shape& shape, const Shape& reference) {
    constexpr double leastOverlap = 0.3;  // a thin ring and a thick one still pass
    if (shape.holes() != reference.holes()) {
        fail("the shape '", shape.name, "' does not match the library: it has ", shape.holes(),
             shape.holes() == 1 ? " hole" : " holes", " and the others have ", reference.holes());
    }
    const double halfWidth = comparisonWidth(shape, reference);
    const double overlap = dice(silhouette(shape, comparisonSide, halfWidth),
                                silhouette(reference, comparisonSide, halfWidth));
    if (overlap < leastOverlap) {
        fail("the shape '", shape.name, "' does not match the library: its Dice overlap with '",
             reference.name, "' is only ", fixed(overlap, 2));
    }
}

}  // namespace

void Library::add(Shape shape) {
    const double angle = empty() ? 0 : aligningAngle(shape, shapes_.front());
    addAligned(rotated(std::move(shape), angle));
}

void Library::addAligned(Shape shape) {
    if (size() == mostShapes) fail("a shape library holds at most ", mostShapes, " shapes");
    if (!empty()) requireSameKind(shape, shapes_.front());
    shapes_.push_back(std::move(shape));
}

void Library::remove(int index) {
    if (index < 0 || index >= size()) fail("the library has no shape ", index);
    shapes_.erase(shapes_.begin() + index);
}

}  // namespace myofield::shape
