#include "core/wall/ring.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/contours.hpp"
#include "core/base/statistics.hpp"

namespace myofield::wall {
namespace {

constexpr double rayAngle = 2 * std::numbers::pi / rays;
const PerRay rayCosines = perRay([](int ray) { return std::cos(ray * rayAngle); });
const PerRay raySines = perRay([](int ray) { return std::sin(ray * rayAngle); });

}  // namespace

ImagePoint alongRay(ImagePoint centre, int ray, double radiusMm, Spacing spacing) {
    return {centre.x + radiusMm * (rayCosines[ray] / spacing.x),
            centre.y + radiusMm * (raySines[ray] / spacing.y)};
}

float sampleRay(const Slice& slice, ImagePoint centre, int ray, double radiusMm) {
    const ImagePoint point = alongRay(centre, ray, radiusMm, slice.spacing);
    return sampleLinear(slice.pixels, static_cast<float>(point.x), static_cast<float>(point.y));
}

float rayThrough(ImagePoint centre, ImagePoint point, Spacing spacing) {
    const float ray = std::atan2(static_cast<float>((point.y - centre.y) * spacing.y),
                                 static_cast<float>((point.x - centre.x) * spacing.x)) /
                      static_cast<float>(rayAngle);
    return ray < 0 ? ray + rays : ray;
}

PerRay lowPass(const PerRay& values, int order) {
    PerRay kept{};
    for (int harmonic = 0; harmonic <= order; ++harmonic) {
        float even = 0;
        float odd = 0;
        for (int ray = 0; ray < rays; ++ray) {
            even += values[ray] * rayCosines[harmonic * ray % rays];
            odd += values[ray] * raySines[harmonic * ray % rays];
        }
        const float scale = (harmonic == 0 ? 1.0F : 2.0F) / rays;
        for (int ray = 0; ray < rays; ++ray) {
            const int turn = harmonic * ray % rays;
            kept[ray] += scale * (even * rayCosines[turn] + odd * raySines[turn]);
        }
    }
    return kept;
}

Ring Ring::circle(ImagePoint centre, float radiusMm) {
    return {centre, perRay([&](int) { return radiusMm; })};
}

Ring Ring::of(const Contour& contour, ImagePoint centre, Spacing spacing) {
    constexpr double slack = 1e-6;  // so that a ray through a corner meets one of its sides
    Ring ring{centre};
    for (std::size_t i = 0; i < contour.size(); ++i) {
        const ImagePoint next = contour[(i + 1) % contour.size()];
        const double x = (contour[i].x - centre.x) * spacing.x;
        const double y = (contour[i].y - centre.y) * spacing.y;
        const double sideX = (next.x - contour[i].x) * spacing.x;
        const double sideY = (next.y - contour[i].y) * spacing.y;
        for (int ray = 0; ray < rays; ++ray) {
            const double inverse = 1 / (rayCosines[ray] * sideY - raySines[ray] * sideX);
            const double share = (x * raySines[ray] - y * rayCosines[ray]) * inverse;
            const auto radius = static_cast<float>((x * sideY - y * sideX) * inverse);
            const bool crosses = share >= -slack && share <= 1 + slack;
            ring.radii[ray] = std::max(ring.radii[ray], crosses ? radius : 0);
        }
    }
    return ring;
}

Ring Ring::around(const Contour& contour, Spacing spacing) {
    ImagePoint middle;
    double count = 0;
    for (const ImagePoint point : contour) middle = between(middle, point, 1 / ++count);
    return of(contour, middle, spacing).grown(0);
}

Contour Ring::contour(Spacing spacing) const {
    Contour points(rays);
    for (int ray = 0; ray < rays; ++ray) points[ray] = alongRay(centre, ray, radii[ray], spacing);
    return points;
}

ImagePoint Ring::centroid(Spacing spacing) const {
    ImagePoint moment;
    double weight = 0;
    for (int ray = 0; ray < rays; ++ray) {
        const double sector = radii[ray] * radii[ray];
        const ImagePoint middle = alongRay(centre, ray, radii[ray] * 2 / 3, spacing);
        moment = {moment.x + sector * middle.x, moment.y + sector * middle.y};
        weight += sector;
    }
    return weight > 0 ? ImagePoint{moment.x / weight, moment.y / weight} : centre;
}

Ring Ring::about(ImagePoint point, Spacing spacing) const {
    return point == centre ? *this : of(contour(spacing), point, spacing);
}

Ring Ring::grown(float mm) const {
    return {centre, perRay([&](int ray) { return std::max(radii[ray] + mm, 0.5F); })};
}

Ring between(const Ring& from, const Ring& to, float share) {
    return {between(from.centre, to.centre, share),
            perRay([&](int ray) { return std::lerp(from.radii[ray], to.radii[ray], share); })};
}

Ring Ring::convex(Spacing spacing) const {
    return of(convexHull(contour(spacing)), centre, spacing);
}

float Ring::areaMm2() const {
    float sum = 0;
    for (const float radius : radii) sum += radius * radius;
    return sum * std::numbers::pi_v<float> / rays;
}

float Ring::radiusMm() const {
    return std::sqrt(areaMm2() / std::numbers::pi_v<float>);
}

float Ring::ovalness() const {
    return static_cast<float>(standardDeviation(lowPass(radii, 2))) / radiusMm();
}

float Ring::depthOf(ImagePoint point, Spacing spacing) const {
    const float ray = rayThrough(centre, point, spacing);
    const int before = static_cast<int>(ray);
    const float radius = std::lerp(radii[before % rays], radii[(before + 1) % rays],
                                   ray - static_cast<float>(before));
    const double x = (point.x - centre.x) * spacing.x;
    const double y = (point.y - centre.y) * spacing.y;
    return radius - static_cast<float>(std::sqrt(x * x + y * y));
}

}  // namespace myofield::wall
