#include "core/heart/longaxis/atrium.hpp"

#include <numbers>

#include "core/base/statistics.hpp"

namespace myofield::longaxis {
namespace {

constexpr int atriumRays = 60;
constexpr int atriumRadii = 70;  ///< in whole millimetres

/// How much each radius looks like the first border that the ray meets, up to 1.
std::vector<double> borderScores(const Upright& view, int phase, Place centre, Place direction,
                                 double blood) {
    const auto tone = [&](double radius) {
        return std::min(view.tone(centre + radius * direction, phase) / blood, 1.0);
    };
    std::vector<double> scores(atriumRadii);
    double crossed = 0;
    for (int radius = 0; radius < atriumRadii; ++radius) {
        // The atrial wall is thinner than a pixel, and may dim the blood by only a third.
        scores[radius] = std::min((tone(radius - 1.5) - tone(radius + 1.5)) / 0.35, 1.0) - crossed;
        crossed += std::max(0.0, 0.7 - tone(radius - 1));
    }
    return scores;
}

/// Where, near `radius`, the signal is half-way from the blood's to that of what lies beyond.
double halfWayRadius(const Upright& view, int phase, Place centre, Place direction, int radius) {
    constexpr double stepMm = 0.25;
    constexpr int steps = 24;
    const double first = radius - steps * stepMm / 2;
    std::array<double, steps + 1> tones{};
    for (int step = 0; step <= steps; ++step)
        tones.at(step) = view.tone(centre + (first + step * stepMm) * direction, phase);
    const double half = (tones[0] + std::ranges::min(tones)) / 2;
    const auto* const beyond =
        std::ranges::find_if(tones, [&](double tone) { return tone <= half; });
    return first + (static_cast<double>(beyond - tones.begin()) - 0.5) * stepMm;
}

AtriumPath atriumAround(const Upright& view, int phase, Place centre, Place first, Place second) {
    std::vector<double> near;
    for (int y = -5; y <= 5; ++y) {
        for (int x = -5; x <= 5; ++x) near.push_back(view.tone(centre + Place(x, y), phase));
    }
    const double blood = std::max(median(near), 0.5);
    // Side 0 is on the left, so the way over the roof is clockwise.
    const double start = std::arg(first - centre);
    const double sweep =
        std::fmod(start - std::arg(second - centre) + 4 * std::numbers::pi, 2 * std::numbers::pi);
    const auto direction = [&](int ray) {
        return std::polar(1.0, start - sweep * ray / atriumRays);
    };
    const auto radiusOf = [&](Place hinge) {
        return std::min(static_cast<int>(std::lround(std::abs(hinge - centre))), atriumRadii - 1);
    };

    std::vector<std::vector<double>> scores;
    Image<double> total(atriumRadii, atriumRays + 1, -1e9);
    Image<int> from(atriumRadii, atriumRays + 1);
    total(radiusOf(first), 0) = 0;
    for (int ray = 0; ray <= atriumRays; ++ray) {
        scores.push_back(borderScores(view, phase, centre, direction(ray), blood));
        for (int radius = 0; ray > 0 && radius < atriumRadii; ++radius) {
            for (int was = 0; was < atriumRadii; ++was) {
                // A border at 45 degrees to the circle costs a quarter of what a clear one gains.
                const double slope =
                    (radius - was) / (std::max(radius + was, 20) / 2.0 * sweep / atriumRays);
                const double sum = total(was, ray - 1) + scores[ray][radius] - 0.25 * slope * slope;
                if (sum <= total(radius, ray)) continue;
                total(radius, ray) = sum;
                from(radius, ray) = was;
            }
        }
    }
    AtriumPath atrium{Path(atriumRays + 1)};
    for (int ray = atriumRays, radius = radiusOf(second); ray >= 0; radius = from(radius, ray--)) {
        const bool clear = scores[ray][radius] > 0.25;
        const double settled =
            clear ? halfWayRadius(view, phase, centre, direction(ray), radius) : radius;
        atrium.border[ray] = centre + settled * direction(ray);
        if (clear) atrium.clarity += 1.0 / (atriumRays + 1);
    }
    atrium.border.front() = first;
    atrium.border.back() = second;
    return atrium;
}

}  // namespace

AtriumPath findAtrium(const Upright& view, int phase, Place firstHinge, Place secondHinge) {
    // Even a small atrium is deeper than half the width of its valve.
    Place centre = (firstHinge + secondHinge) / 2.0 + (secondHinge - firstHinge) * Place(0, 0.35);
    AtriumPath atrium;
    for (int pass = 0; pass < 3; ++pass) {
        atrium = atriumAround(view, phase, centre, firstHinge, secondHinge);
        Path closed = atrium.border;
        closed.push_back(firstHinge);
        centre = {};
        for (const Place place : evenlySpaced(closed, atriumRays))
            centre += place / double{atriumRays};
    }
    atrium.border = smoothed(atrium.border, 2);
    return atrium;
}

}  // namespace myofield::longaxis
