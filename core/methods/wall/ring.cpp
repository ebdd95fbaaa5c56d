#include "core/methods/wall/ring.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/statistics.hpp"
#include "core/methods/wall/steps/host_team.hpp"
#include "core/methods/wall/steps/ring_steps.hpp"

namespace myofield::wall {

ImagePoint alongRay(ImagePoint centre, int ray, double radiusMm, Spacing spacing) {
    return {centre.x + radiusMm * (hostWaves.cosine(ray) / spacing.x),
            centre.y + radiusMm * (hostWaves.sine(ray) / spacing.y)};
}

float sampleRay(const Slice& slice, ImagePoint centre, int ray, double radiusMm) {
    const ImagePoint point = alongRay(centre, ray, radiusMm, slice.spacing);
    return sampleLinear(slice.pixels, static_cast<float>(point.x), static_cast<float>(point.y));
}

float rayThrough(ImagePoint centre, ImagePoint point, Spacing spacing) {
    return rayAlong(offsetMm(centre, point, spacing));
}

Image<float> depthMap(const Ring& ring, Region region, Spacing spacing) {
    Image<float> depth(region.columns, region.rows);
    const Offset first = offsetMm(ring.centre, {1.0 * region.x, 1.0 * region.y}, spacing);
    const Offset pixel{static_cast<float>(spacing.x), static_cast<float>(spacing.y)};
    vectorised([&] {
        for (int y = 0; y < region.rows; ++y) {
            float* row = depth.view().row(y);
            HostTeam::each(region.columns, [&](int x) {
                const Offset place{first.x + static_cast<float>(x) * pixel.x,
                                   first.y + static_cast<float>(y) * pixel.y};
                row[x] = depthIn(ring.radii, place, rayAlong(place));
            });
        }
    });
    return depth;
}

PerRay lowPass(const PerRay& values, int order) {
    PerRay kept;
    withHostTeam([&](HostTeam& team) { keepHarmonics(team, values, order, kept); });
    return kept;
}

Ring Ring::circle(ImagePoint centre, float radiusMm) {
    return {centre, perRay([&](int) { return radiusMm; })};
}

Ring Ring::of(const Contour& contour, ImagePoint centre, Spacing spacing) {
    Ring ring{centre};
    if (contour.empty()) return ring;
    vectorised([&] {
        Offset from = offsetMm(centre, contour.back(), spacing);
        for (const ImagePoint point : contour) {
            const Offset to = offsetMm(centre, point, spacing);
            HostTeam::each(rays, [&](int ray) {
                const float radius =
                    crossingOf(from, to, hostWaves.cosine(ray), hostWaves.sine(ray));
                ring.radii[ray] = greater(radius, ring.radii[ray]);
            });
            from = to;
        }
    });
    return ring;
}

Ring Ring::around(const Contour& contour, Spacing spacing) {
    ImagePoint middle;
    const double share = 1 / static_cast<double>(contour.size());
    for (const ImagePoint point : contour)
        middle = {middle.x + share * point.x, middle.y + share * point.y};
    return of(contour, middle, spacing).grown(0);
}

Contour Ring::contour(Spacing spacing) const {
    Contour points(rays);
    for (int ray = 0; ray < rays; ++ray) points[ray] = alongRay(centre, ray, radii[ray], spacing);
    return points;
}

ImagePoint Ring::centroid(Spacing spacing) const {
    HostTeam team;
    return shifted(centre, centroidOf(team, radii), spacing);
}

Ring Ring::about(ImagePoint point, Spacing spacing) const {
    Ring ring{point, radii};
    withHostTeam(
        [&](HostTeam& team) { recentre(team, ring.radii, offsetMm(centre, point, spacing)); });
    return ring;
}

Ring Ring::grown(float mm) const {
    return {centre, perRay([&](int ray) { return std::max(radii[ray] + mm, 0.5F); })};
}

Ring between(const Ring& from, const Ring& to, float share) {
    return {between(from.centre, to.centre, share),
            perRay([&](int ray) { return mixed(from.radii[ray], to.radii[ray], share); })};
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
    const Offset place = offsetMm(centre, point, spacing);
    return depthIn(radii, place, rayAlong(place));
}

}  // namespace myofield::wall
