#include "core/heart/strain/ring.hpp"

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::strain {
namespace {

/// A ray that meets less has passed through a gap, such as the outflow tract.
constexpr double leastWallMm = 1;
/// The most that a line of two pixels is thick.
constexpr double lineMm = 3;
/// A narrower cavity has closed, or the apex has moved through the slice.
constexpr double leastRadiusMm = 2;

/// 0 at `none` and 1 at `whole`. A sharp limit would let noise switch a slice on and off.
double rampBetween(double value, double none, double whole) {
    return std::clamp((value - none) / (whole - none), 0.0, 1.0);
}

const Ring& evenRays() {
    static const Ring rays = [] {
        Ring ring{.angle = Cycle(rayCount)};
        for (int ray = 0; ray < rayCount; ++ray) ring.angle[ray] = ray * radiansPerRay;
        return ring;
    }();
    return rays;
}

void keepBordersApart(Ring& ring) {
    for (int ray = 0; ray < rayCount; ++ray) {
        ring.inner[ray] = std::max(ring.inner[ray], leastRadiusMm / 2);
        ring.outer[ray] = std::max(ring.outer[ray], ring.inner[ray] + leastWallMm);
    }
}

/// How many steps lie in the cavity, and how many in the wall, before the ray leaves both. Counting
/// steps, rather than seeking borders, is not misled by an island of muscle in the cavity.
std::array<int, 2> stepsAlong(MaskView labels, ImagePoint start, ImagePoint step) {
    const auto labelAt = [&](int steps) {
        // The offset of 1.5 rounds to the nearest pixel, also just outside the image.
        const int x = static_cast<int>(start.x + 1.5 + steps * step.x) - 1;
        const int y = static_cast<int>(start.y + 1.5 + steps * step.y) - 1;
        return labels.contains(x, y) ? labels(x, y) : 0;
    };
    constexpr int stride = 4;  // through the open cavity, where there is nothing to place
    int all = 0;
    while (labelAt(all + stride) == LvCavity) all += stride;
    for (int wall = 0;; ++all) {
        const int label = labelAt(all);
        if (label != LvCavity && label != LvMyocardium) return {all - wall, wall};
        wall += label == LvMyocardium ? 1 : 0;
    }
}

/// The cavity's centroid. Most of a frame is blank, so it is cropped first.
std::optional<ImagePoint> cavityCentre(MaskView labels) {
    const Region region = boundingRegion(labels);
    if (region.empty()) return {};
    const auto centre = centroid(maskOfLabel(crop(labels, region), LvCavity));
    if (!centre) return {};
    return ImagePoint{centre->x + region.x, centre->y + region.y};
}

/// Fills in one number of each phase that has no ring.
template <class Number>
void bridgePhases(std::vector<Ring>& rings, Number number) {
    Cycle values(rings.size());
    std::ranges::transform(rings, values.begin(), number);
    bridgeGaps(values);
    for (std::size_t phase = 0; phase < rings.size(); ++phase) number(rings[phase]) = values[phase];
}

/// The wall's area in the quarter of the phases with the smallest cavity, over that in the quarter
/// with the largest.
double systolicAreaRatio(std::span<const Ring> rings) {
    std::vector<std::pair<double, double>> phases;
    phases.reserve(rings.size());
    for (const Ring& ring : rings) phases.emplace_back(mean(ring.inner), ring.area());
    std::ranges::sort(phases);
    double systolic = 0;
    double diastolic = 0;
    for (std::size_t i = 0; 4 * i < phases.size(); ++i) {
        systolic += phases[i].second;
        diastolic += phases[phases.size() - 1 - i].second;
    }
    return systolic / diastolic;
}

}  // namespace

std::vector<ImagePoint> Ring::directions(Spacing spacing) const {
    std::vector<ImagePoint> steps(rayCount);
    std::ranges::transform(angle, steps.begin(), [&](double radians) {
        const auto single = static_cast<float>(radians);
        return ImagePoint{std::cos(single) / spacing.x, std::sin(single) / spacing.y};
    });
    return steps;
}

double Ring::area() const {
    double sum = 0;
    for (int ray = 0; ray < rayCount; ++ray) {
        const double next = ray + 1 < rayCount ? angle[ray + 1] : angle[0] + 2 * std::numbers::pi;
        sum += (next - angle[ray]) * (outer[ray] * outer[ray] - inner[ray] * inner[ray]) / 2;
    }
    return sum;
}

Ring Ring::resampled(const Cycle& places) const {
    // Angles do not repeat round the cycle, but their lead over even ones does.
    Cycle lead = angle;
    for (int ray = 0; ray < rayCount; ++ray) lead[ray] -= ray * radiansPerRay;
    Ring ring = *this;
    for (int ray = 0; ray < rayCount; ++ray) {
        const double place = places[ray];
        ring.angle[ray] = place * radiansPerRay + valueAt(lead, place);
        ring.inner[ray] = valueAt(inner, place);
        ring.outer[ray] = valueAt(outer, place);
        ring.walled[ray] = valueAt(walled, place);
    }
    return ring;
}

std::optional<Ring> ringOf(MaskView labels, Spacing spacing, std::optional<ImagePoint> centre,
                           const Cycle& leastMm) {
    // Finer detail than this is the pixels' stair steps, and trabeculae.
    static const LowPass smooth(rayCount, 8);
    if (!centre) centre = cavityCentre(labels);
    if (!centre) return {};
    Ring ring{*centre, evenRays().angle, Cycle(rayCount, NAN), Cycle(rayCount, NAN),
              Cycle(rayCount)};
    const std::vector<ImagePoint> directions = ring.directions(spacing);
    const double stepMm = std::min(spacing.x, spacing.y) / 3;
    for (int ray = 0; ray < rayCount; ++ray) {
        // Rays start out of step with each other, so that their rounding errors cancel.
        const std::array<int, 2> steps =
            stepsAlong(labels, ring.pointAt(directions[ray], (ray % 3 + 0.5) / 3 * stepMm),
                       {directions[ray].x * stepMm, directions[ray].y * stepMm});
        if (steps[0] == 0 || steps[1] * stepMm < (leastMm.empty() ? leastWallMm : leastMm[ray]))
            continue;
        ring.inner[ray] = steps[0] * stepMm;
        ring.outer[ray] = (steps[0] + steps[1]) * stepMm;
        ring.walled[ray] = 1;
    }
    if (mean(ring.walled) < 0.5) return {};
    for (Cycle* border : {&ring.inner, &ring.outer}) {
        bridgeGaps(*border);
        *border = smooth(*border);
    }
    if (mean(ring.inner) < leastRadiusMm) return {};
    keepBordersApart(ring);
    return ring;
}

std::vector<Ring> ringsOf(const LabelVolume& labels, int slice, int reference, MaskView wall,
                          Spacing spacing) {
    const std::optional<Ring> first = ringOf(labels.frame(slice, reference), spacing);
    if (!first) return {};
    const std::optional<Ring> given = ringOf(wall, spacing, first->centre);
    if (!given) return {};

    // Labels often close the outflow tract with a line, but muscle never thins that much.
    Cycle leastMm(rayCount);
    for (int ray = 0; ray < rayCount; ++ray)
        leastMm[ray] = std::clamp((first->outer[ray] - first->inner[ray]) / 2, leastWallMm, lineMm);
    const Cycle unknown(rayCount, NAN);
    const Ring absent{{NAN, NAN}, evenRays().angle, unknown, unknown, Cycle(rayCount)};
    std::vector<Ring> rings(labels.phases());
    nestedFor(labels.phases(), [&](int phase) {
        rings[phase] = ringOf(labels.frame(slice, phase), spacing, {}, leastMm).value_or(absent);
    });
    bridgePhases(rings, [](Ring& ring) -> double& { return ring.centre.x; });
    bridgePhases(rings, [](Ring& ring) -> double& { return ring.centre.y; });
    for (int ray = 0; ray < rayCount; ++ray) {
        bridgePhases(rings, [ray](Ring& ring) -> double& { return ring.inner[ray]; });
        bridgePhases(rings, [ray](Ring& ring) -> double& { return ring.outer[ray]; });
    }
    for (Ring& ring : rings) {
        for (int ray = 0; ray < rayCount; ++ray) {
            ring.inner[ray] += given->inner[ray] - first->inner[ray];
            ring.outer[ray] += given->outer[ray] - first->outer[ray];
            ring.walled[ray] *= given->walled[ray] * first->walled[ray];
        }
        keepBordersApart(ring);
    }
    return rings;
}

Cycle trackedShares(std::span<const Ring> rings) {
    // Muscle keeps its volume, and shortens along the ventricle by a fifth or so. Its area in a
    // slice therefore grows by a quarter; far more means that other tissue has come into the slice.
    constexpr double plausibleGrowth = 1.6;
    constexpr double impossibleGrowth = plausibleGrowth + 0.4;
    // It cannot shrink, beyond the labels' error, unless the valve or the apex has taken its place.
    // The weight is gone by the time that such a slice loses its segments, so that makes no step.
    constexpr double plausibleLoss = 0.95;
    constexpr double impossibleLoss = 0.8;
    // Labels may lose a thin wall for a phase or two, but the outflow tract stays for longer.
    constexpr double longestGap = 0.2;

    Cycle shares(rayCount);
    std::vector<double> areas;
    areas.reserve(rings.size());
    for (const Ring& ring : rings) {
        for (int ray = 0; ray < rayCount; ++ray)
            shares[ray] += ring.walled[ray] / static_cast<double>(rings.size());
        areas.push_back(ring.area());
    }
    // The quantiles pass over a single phase with wrong labels.
    const double growth = quantile(areas, 0.95) / quantile(areas, 0.05);
    const double ofSlice = rampBetween(growth, impossibleGrowth, plausibleGrowth) *
                           rampBetween(systolicAreaRatio(rings), impossibleLoss, plausibleLoss);
    for (double& share : shares) share = ofSlice * rampBetween(share, 1 - longestGap, 1);
    return shares;
}

}  // namespace myofield::strain
