#include "core/wall/border_costs.hpp"

#include <algorithm>

#include "core/base/statistics.hpp"

namespace myofield::wall {
namespace {

// Costs are for one mm of one ray, in intensities scaled so that muscle is 0 and blood 1.
constexpr float bloodFrom = 0.35F;
constexpr float darkInCavity = 0.1F;
constexpr float brightInCavity = 0.03F;
constexpr float crossingPrice = 0.4F;  // for climbing out of a dark line, such as the septum

constexpr float muscleSpread = 0.3F;
constexpr float airSpread = 0.6F;  // of the way to air
constexpr float muscleGain = 0.05F;
constexpr float foreignInWall = 0.15F;
constexpr float darkInWall = 0.11F;

// For each unit of intensity that an edge spans between its foot and its top.
constexpr float innerEdgeGain = 1.3F;
constexpr float innerEdgeTop = 0.25F;
constexpr float steepEdgeGain = 0.15F;
constexpr float outerEdgeGain = 1.0F;
constexpr float outerEdgeFoot = 0.2F;
constexpr float outerEdgeTop = 0.6F;
constexpr float lungEdgeGain = 0.5F;

constexpr float shadingShare = 0.8F;

}  // namespace

std::array<Levels, rays> levelsByRay(const Slice& slice, const Walls& walls) {
    const PerRay brightest = perRay([&](int ray) {
        float most = -HUGE_VALF;
        for (const float share : {0.4F, 0.55F, 0.7F, 0.85F}) {
            most = std::max(most,
                            sampleRay(slice, walls.centre(), ray, share * walls.inner.radii[ray]));
        }
        return walls.levels.scaled(most);
    });
    const PerRay tilted = lowPass(brightest, 1);
    const auto usual = static_cast<float>(mean(tilted));
    const float span = shadingShare * walls.levels.contrast();
    std::array<Levels, rays> levels;
    for (int ray = 0; ray < rays; ++ray) {
        levels[ray] = walls.levels;
        levels[ray].muscle += span * walls.shading[ray];
        levels[ray].blood += span * std::clamp(tilted[ray] - usual, -0.4F, 0.4F);
    }
    return levels;
}

PerRay measureShading(const Slice& slice, const Walls& walls) {
    const PerRay contrast = wallContrast(slice, walls);
    const auto usual = static_cast<float>(median(contrast));
    return lowPass(
        perRay([&](int ray) { return std::clamp(usual - contrast[ray], -0.25F, 0.25F); }), 2);
}

BorderCosts borderCosts(const Slice& slice, ImagePoint centre, const Levels& levels, int ray,
                        float step) {
    const float air = std::min(levels.scaled(levels.air), -0.15F);
    Profile values;
    for (int i = 0; i < samples; ++i) {
        values[i] = levels.scaled(sampleRay(slice, centre, ray, static_cast<float>(i) * step));
    }
    BorderCosts costs;
    float cavity = 0;
    float muscle = 0;
    for (int i = 0; i < samples; ++i) {
        const float value = values[i];
        const float darkness = std::clamp(1 - value / bloodFrom, -1.0F, 1.0F);
        const float asCavity =
            step * darkness * (darkness > 0 ? darkInCavity : brightInCavity) +
            crossingPrice *
                std::max(std::min(value, 0.8F) - std::min(values[std::max(i - 1, 0)], 0.8F), 0.0F);
        const float off = value > 0 ? value / muscleSpread : value / (air * airSpread);
        const float asMuscle =
            step *
            ((value > 0 ? foreignInWall : darkInWall) * std::min(off * off, 1.0F) - muscleGain);

        const auto rise = [&](float low, float high) {
            return std::clamp(values[std::min(i + 2, samples - 1)], low, high) -
                   std::clamp(values[std::max(i - 2, 0)], low, high);
        };
        costs.inner[i] = cavity + asCavity / 2 - (muscle + asMuscle / 2) +
                         innerEdgeGain * rise(0, innerEdgeTop) + steepEdgeGain * rise(0, 1);
        costs.outer[i] = muscle + asMuscle / 2 -
                         outerEdgeGain * rise(outerEdgeFoot * air, outerEdgeTop) -
                         lungEdgeGain * std::max(rise(air, 0) / air, 0.0F);
        cavity += asCavity;
        muscle += asMuscle;
    }
    return costs;
}

}  // namespace myofield::wall
