#include "core/wall/walls.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/statistics.hpp"

namespace myofield::wall {
namespace {

constexpr float bloodRank = 0.75F;  // above the median, since papillary muscles lie in the cavity
constexpr float muscleRank = 0.7F;
constexpr float firstMuscleRank = 0.7F;
constexpr float cleanEdgeMm = 0.12F;    // half of the edge lies this near a smooth curve
constexpr float leastContrast = 0.15F;  // of blood over air

float airLevel(const Slice& slice, ImagePoint centre) {
    std::vector<float> samples;
    samples.reserve(rays * std::size_t{4});
    for (int ray = 0; ray < rays; ++ray) {
        for (const double radius : {30, 45, 60, 80}) {
            samples.push_back(sampleRay(slice, centre, ray, radius));
        }
    }
    return static_cast<float>(quantile(samples, 0.02));
}

/// Keeps the levels apart and in order, even in a blank image.
Levels ordered(Levels levels) {
    const float least = 1e-4F * std::abs(levels.blood) + 1e-12F;
    levels.air = std::min({levels.air, levels.muscle, levels.blood - least});
    levels.muscle =
        std::min(levels.muscle, levels.blood - leastContrast * (levels.blood - levels.air));
    return levels;
}

}  // namespace

PerRay Walls::thickness() const {
    return perRay([&](int ray) { return outer.radii[ray] - inner.radii[ray]; });
}

Walls Walls::about(ImagePoint point, Spacing spacing) const {
    return {inner.about(point, spacing), outer.about(point, spacing), levels, shading};
}

Walls Walls::movedTo(ImagePoint point) const {
    return {{point, inner.radii}, {point, outer.radii}, levels, shading};
}

Levels measureLevels(const Slice& slice, const Walls& walls) {
    std::vector<float> blood;
    std::vector<float> muscle;
    for (int ray = 0; ray < rays; ++ray) {
        if (slice.blind(ray)) continue;
        const float inner = walls.inner.radii[ray];
        for (const float share : {0.25F, 0.5F, 0.7F}) {
            blood.push_back(sampleRay(slice, walls.centre(), ray, share * inner));
            const float radius = std::lerp(inner, walls.outer.radii[ray], share + 0.05F);
            muscle.push_back(sampleRay(slice, walls.centre(), ray, radius));
        }
    }
    return ordered({airLevel(slice, walls.centre()),
                    static_cast<float>(quantile(muscle, muscleRank)),
                    static_cast<float>(quantile(blood, bloodRank))});
}

Levels guessLevels(const Slice& slice, ImagePoint seed, float reachMm) {
    const PerRay near =
        perRay([&](int ray) { return sampleRay(slice, seed, ray, 1 + ray % 4 * reachMm / 24); });
    // Every ray crosses muscle, and some go on into darker lung.
    const PerRay darkest = perRay([&](int ray) {
        float least = HUGE_VALF;
        for (int radius = 1; radius < static_cast<int>(reachMm); ++radius) {
            least = std::min(least, sampleRay(slice, seed, slice.seeing(ray), radius));
        }
        return least;
    });
    return ordered({airLevel(slice, seed), static_cast<float>(quantile(darkest, firstMuscleRank)),
                    static_cast<float>(quantile(near, bloodRank))});
}

PerRay wallContrast(const Slice& slice, const Walls& walls) {
    return perRay([&](int ray) {
        ray = slice.seeing(ray);
        float darkest = HUGE_VALF;
        for (const float share : {0.1F, 0.3F, 0.5F, 0.7F, 0.9F}) {
            const float radius = std::lerp(walls.inner.radii[ray], walls.outer.radii[ray], share);
            darkest = std::min(darkest, sampleRay(slice, walls.centre(), ray, radius));
        }
        return 1 - walls.levels.scaled(darkest);
    });
}

float halfwayUpEdge(const Slice& slice, const Ring& ring, int ray, float muscle) {
    constexpr float step = 0.5F;
    constexpr int steps = 10;
    const float from = ring.radii[ray] + 3 * step;
    std::array<float, steps + 4> values;
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = sampleRay(slice, ring.centre, ray, from - static_cast<float>(i) * step);
    }
    // Fat may lie just behind a thin wall, so the climb starts from the darkest place.
    const auto darkest = std::min_element(values.begin(), values.begin() + steps - 2);
    const float half = (*std::max_element(darkest, values.end()) + std::max(muscle, *darkest)) / 2;
    auto i = static_cast<int>(darkest - values.begin()) + 1;
    while (i < steps && values[i] < half) ++i;
    const float rise = values[i] - values[i - 1];
    const float back = rise > 0 ? std::clamp((values[i] - half) / rise, 0.0F, 1.0F) : 0;
    return std::max(from - (static_cast<float>(i) - back) * step, step);
}

BloodEdge bloodEdge(const Slice& slice, const Walls& walls) {
    const PerRay halfway = perRay(
        [&](int ray) { return halfwayUpEdge(slice, walls.inner, ray, walls.levels.muscle); });
    const PerRay smooth = lowPass(halfway, 3);
    const auto rough = static_cast<float>(
        median(perRay([&](int ray) { return std::abs(halfway[ray] - smooth[ray]); })));
    return {{walls.centre(), smooth}, std::clamp(2 - rough / cleanEdgeMm, 0.0F, 1.0F)};
}

Ring onCleanEdge(const Slice& slice, const Walls& walls) {
    const BloodEdge edge = bloodEdge(slice, walls);
    return between(walls.inner, edge.halfway, edge.clean);
}

PerRay muscleDepth(const Slice& slice, const Walls& walls) {
    constexpr double step = 0.5;
    const float darkest = 0.6F * walls.levels.scaled(walls.levels.air);
    return perRay([&](int ray) {
        const float inner = walls.inner.radii[ray];
        const int steps =
            static_cast<int>(std::min(walls.outer.radii[ray] + 1 - inner, 14.0F) / step);
        double depth = 0;
        for (int i = 0; i < steps; ++i) {
            const float value = walls.levels.scaled(
                sampleRay(slice, walls.centre(), ray, inner + (i + 0.5) * step));
            if (value > darkest && value < 0.3F) depth += step;
        }
        return depth;
    });
}

PerRay bloodBeyond(const Slice& slice, const Walls& walls) {
    const PerRay depths = perRay([&](int ray) {
        float depth = 0;
        float share = 1;
        for (int mm = 4; mm < 30; mm += 2) {
            const float value = sampleRay(slice, walls.centre(), ray,
                                          walls.outer.radii[ray] + static_cast<float>(mm));
            // What lies behind something dark counts for little.
            share = std::clamp(walls.levels.scaled(value), 0.0F, std::min(share + 0.1F, 1.0F));
            depth += 2 * share;
        }
        return depth;
    });
    return lowPass(depths, 2);
}

}  // namespace myofield::wall
