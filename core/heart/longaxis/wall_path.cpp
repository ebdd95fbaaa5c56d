#include "core/heart/longaxis/wall_path.hpp"

#include <numbers>

#include "core/base/statistics.hpp"

namespace myofield::longaxis {
namespace {

// Radii and thicknesses are searched in whole millimetres.
constexpr int wallRadii = 60;
constexpr int thinnestWall = 3;
constexpr int wallThicknesses = 24;
constexpr double rayGapMm = 2;
/// A clear wall scores 2.5 on a ray. The wall of an atrium, a leaflet or the lung has a border
/// with blood but no depth of muscle, and scores about 1. The wall ends where scores fall between.
constexpr float leastWallScore = 1.5F;
/// How far the short axis may be off in this view, after breathing and with other papillary
/// muscles.
constexpr double crossingSpreadMm = 5;

struct WallRay {
    Place start;
    Place direction;
    double gapMm = rayGapMm;         ///< to the next ray, at the wall
    std::optional<double> radiusMm;  ///< where the short axis says that the wall is
    double thicknessMm = 0;
    bool mayEnd = false;
};

/// The rays stand on a line along the cavity, and fan out at its two ends.
struct Spine {
    Place apex;
    Place base;
};

/// The crossing at that height, and whether it lies between two real ones.
std::pair<Crossing, bool> crossingAt(const std::vector<Crossing>& crossings, double height) {
    const auto above = std::ranges::find_if(
        crossings, [&](const Crossing& one) { return one.middle().imag() > height; });
    if (above == crossings.begin()) return {crossings.front(), false};
    if (above == crossings.end()) return {crossings.back(), false};
    Crossing mixed = above[-1];
    const double share =
        (height - mixed.middle().imag()) / (above->middle() - mixed.middle()).imag();
    for (const int side : {0, 1}) {
        mixed.endocardium.at(side) +=
            share * (above->endocardium.at(side) - mixed.endocardium.at(side));
        mixed.epicardium.at(side) +=
            share * (above->epicardium.at(side) - mixed.epicardium.at(side));
    }
    return {mixed, true};
}

double widestRadius(const std::vector<Crossing>& crossings) {
    double widest = 0;
    for (const Crossing& one : crossings)
        widest = std::max(widest, std::abs(one.endocardium[1] - one.endocardium[0]) / 2);
    return widest;
}

/// From the apex to the base of one side.
std::vector<WallRay> raysOfSide(Spine spine, int side, const std::vector<Crossing>& crossings) {
    constexpr int apexRays = 7;
    constexpr double quarter = std::numbers::pi / 2;
    const double sign = side == 0 ? -1 : 1;
    const double length = std::abs(spine.base - spine.apex);
    const Place up = (spine.base - spine.apex) / length;
    std::vector<double> thicknesses;
    for (const Crossing& one : crossings) {
        if (one.thicknessMm(side) > 0) thicknesses.push_back(one.thicknessMm(side));
    }
    const double thickness = median(thicknesses);
    const auto turned = [&](double fromUp) { return up * std::polar(1.0, -sign * fromUp); };

    std::vector<WallRay> rays;
    rays.reserve(128);
    for (int ray = 0; ray < apexRays; ++ray) {
        // The rays meet the tapering wall at a slant, so its radius may change faster.
        rays.push_back({.start = spine.apex,
                        .direction = turned(quarter * (2 - (ray + 0.5) / apexRays)),
                        .gapMm = 2 * rayGapMm,
                        .thicknessMm = 0.8 * thickness});
    }
    const int straight = std::max(1, static_cast<int>(length / rayGapMm));
    for (int ray = 0; ray <= straight; ++ray) {
        WallRay& added =
            rays.emplace_back(WallRay{.start = spine.apex + length * ray / straight * up,
                                      .direction = turned(quarter),
                                      .thicknessMm = thickness});
        const auto [crossing, between] = crossingAt(crossings, added.start.imag());
        if (between)
            added.radiusMm = along(crossing.endocardium.at(side) - added.start, added.direction);
    }
    const int baseRays = std::max(4, static_cast<int>(quarter * widestRadius(crossings) / 1.5));
    for (int ray = 1; ray < baseRays; ++ray) {
        rays.push_back({.start = spine.base,
                        .direction = turned(quarter * (baseRays - ray) / baseRays),
                        .thicknessMm = thickness,
                        .mayEnd = true});
    }
    return rays;
}

/// At (radius, thickness - thinnestWall).
Image<float> wallScores(const Upright& view, int phase, const WallRay& ray) {
    constexpr int margin = 2;
    constexpr int count = wallRadii + thinnestWall + wallThicknesses + 2 * margin;
    // Lung and the black line between fat and water are darker than muscle.
    const double black = -view.muscle / (view.blood[phase] - view.muscle);
    std::array<double, count> tones{};
    std::array<double, count + 1> muscleUpTo{};
    for (int i = 0; i < count; ++i) {
        const double tone = view.tone(ray.start + (i - margin + 0.5) * ray.direction, phase);
        const double unlike = tone > 0 ? (tone - 0.25) / 0.25 : (tone / black - 0.35) / 0.2;
        tones.at(i) = std::min(tone, 1.0);
        muscleUpTo.at(i + 1) = muscleUpTo.at(i) + std::clamp(1 - unlike, -1.0, 1.0);
    }
    const auto fall = [&](int radius) {
        const double* at = &tones.at(radius + margin);
        return (at[-2] + at[-1] - at[0] - at[1]) / 2;
    };
    const auto misfit = [](double off, double spread) {
        return std::min(0.25 * off * off / (spread * spread), 1.0);
    };
    Image<float> scores(wallRadii, wallThicknesses);
    for (int radius = 0; radius < wallRadii; ++radius) {
        double inner = std::clamp(fall(radius) / 0.35, -1.0, 1.0) - leastWallScore;
        if (ray.radiusMm) inner -= 2 * misfit(radius - *ray.radiusMm, crossingSpreadMm);
        for (int index = 0; index < wallThicknesses; ++index) {
            const int thickness = thinnestWall + index;
            const double rise = -fall(radius + thickness);
            const double outer = std::min(rise > 0 ? rise / 0.3 : rise / (0.5 * black), 1.0);
            const double muscle =
                muscleUpTo.at(radius + margin + thickness) - muscleUpTo.at(radius + margin);
            // The wall thins towards its end.
            const double excess = thickness - ray.thicknessMm;
            scores(radius, index) =
                static_cast<float>(inner + 0.5 * outer + muscle / std::max(thickness, 5) -
                                   misfit(ray.mayEnd ? std::max(excess, 0.0) : excess,
                                          std::max(0.4 * ray.thicknessMm, 3.0)));
        }
    }
    return scores;
}

/// The best totals of paths that end on each state of a ray, and the states that they came from.
struct WallStep {
    Image<float> total;
    Image<int> from;
};

WallStep nextWallStep(const Image<float>& before, const Image<float>& scores, double gapMm) {
    constexpr int reach = 4;
    const auto bend = static_cast<float>(0.5 / (gapMm * gapMm));
    WallStep step{Image<float>(wallRadii, wallThicknesses, -1e9F),
                  Image<int>(wallRadii, wallThicknesses)};
    for (int index = 0; index < wallThicknesses; ++index) {
        for (int was = std::max(index - 2, 0); was < std::min(index + 3, wallThicknesses); ++was) {
            for (int move = -reach; move <= reach; ++move) {
                const int outerMove = move + was - index;
                const float cost = bend * static_cast<float>(move * move + outerMove * outerMove);
                const int end = std::min(wallRadii, wallRadii - move);
                const float* last = &before(0, was);
                const float* own = &scores(0, index);
                float* best = &step.total(0, index);
                int* from = &step.from(0, index);
#pragma omp simd
                for (int radius = std::max(0, -move); radius < end; ++radius) {
                    const float total = last[radius + move] - cost + own[radius];
                    const int better = total > best[radius] ? 1 : 0;
                    from[radius] += better * (was * wallRadii + radius + move - from[radius]);
                    best[radius] = std::max(total, best[radius]);
                }
            }
        }
    }
    return step;
}

WallPath bestWall(const Upright& view, int phase, Spine spine,
                  const std::vector<Crossing>& crossings) {
    std::vector<WallRay> rays = raysOfSide(spine, 0, crossings);
    std::ranges::reverse(rays);
    const auto firstOfSecondSide = std::ssize(rays);
    for (const WallRay& ray : raysOfSide(spine, 1, crossings)) rays.push_back(ray);

    constexpr int starts = -1;
    std::vector<Image<float>> scores;
    std::vector<WallStep> steps;
    float best = -1e9F;
    int ray = 0;
    int state = 0;
    for (int i = 0; i < std::ssize(rays); ++i) {
        const Image<float>& own = scores.emplace_back(wallScores(view, phase, rays[i]));
        steps.push_back(i == 0 ? WallStep{own, Image<int>(wallRadii, wallThicknesses, starts)}
                               : nextWallStep(steps.back().total, own, rays[i].gapMm));
        WallStep& step = steps.back();
        for (int at = 0; rays[i].mayEnd && at < static_cast<int>(own.size()); ++at) {
            if (i < firstOfSecondSide && own[at] > step.total[at]) {
                step.total[at] = own[at];
                step.from[at] = starts;
            } else if (i >= firstOfSecondSide && step.total[at] > best) {
                best = step.total[at];
                ray = i;
                state = at;
            }
        }
    }

    WallPath wall;
    for (; state != starts; state = steps[ray--].from[state]) {
        const int thickness = thinnestWall + state / wallRadii;
        const double radius = state % wallRadii;
        wall.endocardium.push_back(rays[ray].start + radius * rays[ray].direction);
        wall.epicardium.push_back(rays[ray].start + (radius + thickness) * rays[ray].direction);
        wall.clarity += scores[ray][state] > -0.5F ? 1 : 0;
    }
    wall.clarity /= static_cast<double>(wall.endocardium.size());
    std::ranges::reverse(wall.endocardium);
    std::ranges::reverse(wall.epicardium);
    return wall;
}

/// The last ray that passes through a wall's whole depth falls short of its rounded tip. This
/// carries the wall's last end on to where the muscle stops.
void reachTip(const Upright& view, int phase, WallPath& wall) {
    constexpr std::size_t behind = 6;
    if (wall.endocardium.size() <= behind) return;
    const auto within = [&](std::size_t back) {
        const Place inner = wall.endocardium.rbegin()[static_cast<std::ptrdiff_t>(back)];
        const Place depth = wall.epicardium.rbegin()[static_cast<std::ptrdiff_t>(back)] - inner;
        return inner + depth * std::min(0.5, 3 / std::abs(depth));
    };
    const Place start = within(0);
    const Place ahead = (start - within(behind)) / std::abs(start - within(behind));
    const Place depth = wall.epicardium.back() - wall.endocardium.back();
    for (int step = 0; step < 2 * std::max(std::abs(depth), 8.0); ++step) {
        if (view.tone(start + step / 2.0 * ahead, phase) < 0.5) continue;
        // The atrium's wall lies over the tip, and is as dark.
        constexpr double atrialWallMm = 2;
        const Place run = std::max(step / 2.0 - atrialWallMm, 0.0) * ahead;
        wall.endocardium.push_back((start + wall.endocardium.back()) / 2.0 + run);
        wall.epicardium.push_back(wall.epicardium.back() + run);
        return;
    }
}

}  // namespace

int WallPath::apex() const {
    const auto farthest = std::ranges::max_element(
        endocardium, {}, [&](Place place) { return std::abs(place - base()); });
    return static_cast<int>(farthest - endocardium.begin());
}

std::optional<WallPath> findWall(const Upright& view, int phase,
                                 const std::vector<Crossing>& crossings) {
    if (crossings.size() < 2) return std::nullopt;
    const double radius = widestRadius(crossings);
    const auto onAxis = [&](double height) {
        return Place(crossingAt(crossings, height).first.middle().real(), height);
    };
    // The slices say only roughly where the ventricle ends, so the ends of each wall that is found
    // place the rays for the next.
    double apex = crossings.front().middle().imag() - 5;
    double base = crossings.back().middle().imag() + 5;
    WallPath wall;
    for (int pass = 0; pass < 3; ++pass) {
        const double wasBase = base;
        const double low = apex + 0.6 * radius;
        const double high = std::max(base - 0.9 * radius, low + rayGapMm);
        wall = bestWall(view, phase, {onAxis(low), onAxis(high)}, crossings);
        apex = wall.endocardium[wall.apex()].imag();
        base = wall.base().imag();
        if (pass > 0 && std::abs(base - wasBase) < rayGapMm) break;
    }
    wall.endocardium = smoothed(wall.endocardium, 3);
    wall.epicardium = smoothed(wall.epicardium, 3);
    for (int end = 0; end < 2; ++end) {
        reachTip(view, phase, wall);
        std::ranges::reverse(wall.endocardium);
        std::ranges::reverse(wall.epicardium);
    }
    return wall;
}

}  // namespace myofield::longaxis
