#pragma once

#include "core/methods/wall/steps/closed_path.hpp"
#include "core/methods/wall/tasks.hpp"

// What the image says about each place for the right ventricle's outline.
namespace myofield::wall {

inline constexpr int crescentSamples = 80;  // 1 mm apart

// Costs are for one mm of one ray, in intensities scaled so that muscle is 0 and blood 1.
inline constexpr float poolFrom = 0.16F;
inline constexpr float darkInPool = 0.15F;
inline constexpr float dimInPool = 0.02F;
inline constexpr float brightInPool = 0.06F;
inline constexpr float gradedShare = 0.3F;
inline constexpr float poolBeliefWeight = 1.0F;

inline constexpr float valleyPrice = 1.0F;
inline constexpr float shallowestValley = 0.07F;
inline constexpr float valleyGain =
    1.5F;  // makes up for what the noise's allowances take off a true dark line
inline constexpr float valleyClosing = 0.4F;
inline constexpr float valleyRaising = 1.5F;
inline constexpr float mostRaised = 0.5F;
inline constexpr float freeWallGain = 1.0F;
inline constexpr float freeWallTop = 0.8F;

inline constexpr float widestHalfAngle = 15.0F;  // in rays of the left ventricle
inline constexpr float behindPrice = 0.1F;
inline constexpr float septumMm = 3.0F;

/// By sample, then ray. The odd length spreads the samples over the banks of a GPU's shared memory.
using CrescentTable = std::array<std::array<float, rays + 1>, crescentSamples>;

struct CrescentSamples {
    CrescentTable values;  ///< scaled
    /// The mm outside the left ventricle: 0 within it, and negative behind it.
    CrescentTable clear;
};

/// Sets `costs` to what each sample costs whatever its intensity. `expected` is about `centre`.
template <class Team>
MYOFIELD_HD void sampleCrescent(Team& team, const CrescentTask& task, ImagePoint centre,
                                const PerRay& expected, Levels levels, CrescentSamples& seen,
                                CrescentTable& costs) {
    const Waves& waves = team.waves();
    const Fan fan = fanOf(team, task.slice, centre);
    const Offset origin = offsetMm(task.left.centre(), centre, task.slice.spacing);
    const float gain = 1 / levels.contrast();
    const float side = task.guide.side;
    const float growPull = task.guide.growPull;
    const float shrinkPull = task.guide.shrinkPull;
    team.table(crescentSamples, rays, [&](int i, int ray) {
        seen.values[i][ray] = (fan.at(ray, static_cast<float>(i)) - levels.muscle) * gain;
    });
    team.table(crescentSamples, rays, [&](int i, int ray) {
        const auto mm = static_cast<float>(i);
        const Offset place{origin.x + mm * waves.cosine(ray), origin.y + mm * waves.sine(ray)};
        const float bearing = rayAlong(place);
        const float clear = greater(-depthIn(task.left.outer.radii, place, bearing), 0);
        const float turn = fabsf(bearing - side);
        const bool behind = lesser(turn, rays - turn) > widestHalfAngle;
        seen.clear[i][ray] = behind ? -clear : clear;
        costs[i][ray] = (behind ? behindPrice : 0) + (mm > expected[ray] ? growPull : -shrinkPull);
    });
    if (task.guide.belief.data == nullptr) return;
    const Fan belief(waves, task.guide.belief, task.slice.spacing, centre);
    team.table(crescentSamples, rays, [&](int i, int ray) {
        costs[i][ray] -= poolBeliefWeight * belief.at(ray, static_cast<float>(i));
    });
}

/// Turns `costs` into those of an outline through each sample. A rise of `noise` costs nothing.
template <class Team>
MYOFIELD_HD void priceCrescent(Team& team, const CrescentSamples& seen, float noise,
                               CrescentTable& costs) {
    team.template scan<4>(crescentSamples, [&](int i, int ray, std::array<float, 4>& state) {
        float& crossed = state[0];
        // Behind a dark line, only what is as bright as the pool counts for it, and for less.
        float& closed = state[1];
        float& raised = state[2];
        // Trails a rising intensity, so that ripples of noise do not add up to a dark line.
        float& trailing = state[3];

        const auto at = [&](int sample) { return lesser(seen.values[sample][ray], freeWallTop); };
        const float value = seen.values[i][ray];
        const float clear = seen.clear[i][ray];
        const float trailed = greater(trailing, i == 0 ? infinite : -infinite);
        trailing = within(trailed, at(i) - shallowestValley, at(i));

        const float open = 1 - closed;
        const float trust = within(clear * (1 / septumMm), 0, 1);
        const float darkness = within((poolFrom + raised - value) * (1 / poolFrom), -1, 1);
        const float ifDark = value < poolFrom ? darkInPool * trust : dimInPool;
        const float ifBright = brightInPool * open * mixed(1, lesser(value, 1), gradedShare);
        const float asPool = darkness * (darkness > 0 ? ifDark : ifBright);
        const float edge = freeWallGain * trust * open *
                           (greater(at(i + 1 < crescentSamples ? i + 1 : i), 0) -
                            greater(at(i > 2 ? i - 2 : 0), 0));
        // Fat is as bright as blood, but lies behind the free wall's thin dark line.
        const float climb = valleyGain * greater(trailing - trailed - noise, 0);
        const float rise = fabsf(clear) > septumMm ? climb : 0;
        closed = lesser(closed + valleyClosing * rise, 1);
        raised = lesser(raised + valleyRaising * rise, mostRaised);

        const float toll = costs[i][ray];
        crossed += (clear > 0 ? asPool : 0) + valleyPrice * rise + (clear != 0 ? toll : 0);
        costs[i][ray] = crossed + lesser(edge, 0);
    });
}

}  // namespace myofield::wall
