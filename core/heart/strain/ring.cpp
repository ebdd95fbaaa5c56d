#include "core/heart/strain/ring.hpp"

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::strain {
namespace {

/// A ray that meets less has passed through a gap, such as the outflow tract.
constexpr float leastWallMm = 1;
/// The most that a line of two pixels is thick.
constexpr float lineMm = 3;
/// A narrower cavity has closed, or the apex has moved through the slice.
constexpr float leastRadiusMm = 2;

/// 0 at `none` and 1 at `whole`. A sharp limit would let noise switch a slice on and off.
double rampBetween(double value, double none, double whole) {
    return std::clamp((value - none) / (whole - none), 0.0, 1.0);
}

Cycle evenAngles() {
    return eachRay([](int ray) { return static_cast<float>(ray) * radiansPerRay; });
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
    // In fixed point, a shift finds the nearest pixel.
    constexpr int fractionBits = 32;
    const auto fixed = [](double pixels) {
        return static_cast<std::int64_t>(pixels * (std::int64_t{1} << fractionBits));
    };
    const std::array from{fixed(start.x + 0.5), fixed(start.y + 0.5)};
    const std::array by{fixed(step.x), fixed(step.y)};
    const auto labelAt = [&](int steps) {
        const auto x = static_cast<int>((from[0] + steps * by[0]) >> fractionBits);
        const auto y = static_cast<int>((from[1] + steps * by[1]) >> fractionBits);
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

/// A ray that meets less wall than its `leastMm` passes through a gap.
std::optional<Ring> ringOf(MaskView labels, Spacing spacing, std::optional<ImagePoint> centre,
                           const Cycle& leastMm) {
    // Finer detail than this is the pixels' stair steps, and trabeculae.
    static const LowPass smooth(rayCount, 8);
    if (!centre) return {};
    Ring ring{*centre, evenAngles()};
    const Directions directions = ring.directions(spacing);
    const double stepMm = std::min(spacing.x, spacing.y) / 3;
    for (int ray = 0; ray < rayCount; ++ray) {
        // Rays start out of step with each other, so that their rounding errors cancel.
        const auto [cavity, wall] =
            stepsAlong(labels, ring.pointAt(directions, ray, (ray % 3 + 0.5) / 3 * stepMm),
                       {directions.x[ray] * stepMm, directions.y[ray] * stepMm});
        const bool walled = cavity > 0 && wall * stepMm >= leastMm[ray];
        ring.inner[ray] = walled ? static_cast<float>(cavity * stepMm) : NAN;
        ring.outer[ray] = walled ? static_cast<float>((cavity + wall) * stepMm) : NAN;
        ring.walled[ray] = walled ? 1 : 0;
    }
    if (meanOf(ring.walled) < 0.5) return {};
    for (Cycle* border : {&ring.inner, &ring.outer}) {
        bridgeGaps(*border);
        *border = smooth(*border);
    }
    if (meanOf(ring.inner) < leastRadiusMm) return {};
    keepBordersApart(ring);
    return ring;
}

/// An unwalled ring that lies that share of the way from one to another.
Ring ringBetween(const Ring& from, const Ring& to, float share) {
    const auto mixed = [&](Cycle Ring::*border) {
        return eachRay(
            [&](int ray) { return std::lerp((from.*border)[ray], (to.*border)[ray], share); });
    };
    return {{std::lerp(from.centre.x, to.centre.x, share),
             std::lerp(from.centre.y, to.centre.y, share)},
            from.angle,
            mixed(&Ring::inner),
            mixed(&Ring::outer)};
}

/// The wall's mean area in the quarter of the phases with the smallest cavity (`side` 1), or with
/// the largest (-1). Phases near the quarter's limit count in part, or noise would choose between
/// two that tie.
double areaInQuarter(std::span<const Ring> rings, std::span<const double> areas, int side) {
    constexpr double tieMm = 0.25;
    std::vector<double> radii(rings.size());
    std::ranges::transform(rings, radii.begin(),
                           [&](const Ring& ring) { return side * double{meanOf(ring.inner)}; });
    std::vector<double> sorted = radii;
    std::ranges::sort(sorted);
    const std::size_t last = (sorted.size() - 1) / 4;
    const double limit = (sorted[last] + sorted[std::min(last + 1, sorted.size() - 1)]) / 2;
    double sum = 0;
    double weights = 0;
    for (std::size_t phase = 0; phase < radii.size(); ++phase) {
        const double weight = rampBetween(radii[phase], limit + tieMm, limit - tieMm);
        sum += weight * areas[phase];
        weights += weight;
    }
    return sum / weights;
}

}  // namespace

Directions Ring::directions(Spacing spacing) const {
    Directions steps;
    vectorised([&, perX = static_cast<float>(1 / spacing.x),
                perY = static_cast<float>(1 / spacing.y)] {
#pragma omp simd
        for (int ray = 0; ray < rayCount; ++ray) {
            // The library's sine takes one angle at a time. This is its series for a quarter of the
            // angle, which is then doubled twice.
            constexpr float turn = rayCount * radiansPerRay;
            const float t = (angle[ray] - turn * std::floor(angle[ray] / turn + 0.5F)) / 4;
            const float t2 = t * t;
            const float sine = t * (1 - t2 * (1.0F / 6 - t2 * (1.0F / 120 - t2 * (1.0F / 5040))));
            const float cosine = 1 - 2 * sine * sine;  // of half the angle
            const float halfSine = 2 * sine * std::sqrt(1 - sine * sine);
            steps.x[ray] = perX * (1 - 2 * halfSine * halfSine);
            steps.y[ray] = perY * 2 * halfSine * cosine;
        }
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
    const Cycle even = evenAngles();
    const Cycle lead = valuesAt(eachRay([&](int ray) { return angle[ray] - even[ray]; }), places);
    return {centre, eachRay([&](int ray) { return places[ray] * radiansPerRay + lead[ray]; }),
            valuesAt(inner, places), valuesAt(outer, places), valuesAt(walled, places)};
}

std::optional<RingReader> RingReader::of(MaskView reference, MaskView wall, Spacing spacing) {
    const Cycle leastMm = eachRay([](int) { return leastWallMm; });
    const std::optional<ImagePoint> centre = centroidOfLabel(reference, LvCavity);
    const std::optional<Ring> first = ringOf(reference, spacing, centre, leastMm);
    const std::optional<Ring> given = ringOf(wall, spacing, centre, leastMm);
    if (!first || !given) return {};
    return RingReader(*first, *given, spacing);
}

std::optional<Ring> RingReader::read(MaskView labels) const {
    // Labels often close the outflow tract with a line, but muscle never thins that much.
    const Cycle leastMm = eachRay([&](int ray) {
        return std::clamp((reference_.outer[ray] - reference_.inner[ray]) / 2, leastWallMm, lineMm);
    });
    return ringOf(labels, spacing_, centroidOfLabel(labels, LvCavity), leastMm);
}

std::vector<Ring> RingReader::completed(std::span<const std::optional<Ring>> phases) const {
    if (std::ranges::none_of(phases, &std::optional<Ring>::has_value)) return {};
    std::vector<Ring> rings(phases.size());
    std::ranges::transform(phases, rings.begin(),
                           [](const auto& ring) { return ring.value_or(Ring()); });
    forEachGap(
        static_cast<int>(phases.size()), [&](int phase) { return phases[phase].has_value(); },
        [&](int from, int to, int phase, float share) {
            rings[phase] = ringBetween(rings[from], rings[to], share);
        });
    for (Ring& ring : rings) {
        for (int ray = 0; ray < rayCount; ++ray) {
            ring.inner[ray] += wall_.inner[ray] - reference_.inner[ray];
            ring.outer[ray] += wall_.outer[ray] - reference_.outer[ray];
            ring.walled[ray] *= wall_.walled[ray] * reference_.walled[ray];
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

    Cycle walled{};
    std::vector<double> areas;
    areas.reserve(rings.size());
    for (const Ring& ring : rings) {
        for (int ray = 0; ray < rayCount; ++ray) walled[ray] += ring.walled[ray];
        areas.push_back(ring.area());
    }
    // The quantiles pass over a single phase with wrong labels.
    const double growth = quantile(areas, 0.95) / quantile(areas, 0.05);
    const double kept = areaInQuarter(rings, areas, 1) / areaInQuarter(rings, areas, -1);
    const double ofSlice = rampBetween(growth, impossibleGrowth, plausibleGrowth) *
                           rampBetween(kept, impossibleLoss, plausibleLoss);
    return eachRay([&](int ray) {
        return ofSlice *
               rampBetween(walled[ray] / static_cast<double>(rings.size()), 1 - longestGap, 1);
    });
}

}  // namespace myofield::strain
