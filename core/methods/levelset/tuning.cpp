#include "core/methods/levelset/tuning.hpp"

#include <utility>

#include "core/base/error.hpp"
#include "core/methods/levelset/probes.hpp"

namespace myofield::levelset {
namespace {

/// The least smoothing that leaves the noise well within `margin`: more would close thin gaps.
PerAxis smoothingFor(const Problem& problem, float noise, float margin) {
    constexpr float sigmas = 2.6F;  // the curvature removes the few voxels that lie beyond
    constexpr int levels = 10;
    PerAxis weights;
    for (int level = 0; level <= levels && sigmas * noise * noiseGain(weights) > margin; ++level) {
        weights = smoothingWeights(problem, 0.3F * static_cast<float>(level) / levels);
    }
    return weights;
}

/// The surveyed tissue, with any seed that lies far outside its edges taken in: it means a tissue
/// too small or too distant for the survey to have seen.
Tissue withEverySeed(const Problem& problem, Tissue tissue, const Shading& shading) {
    const float margin = std::min(tissue.darkest - tissue.lower, tissue.upper - tissue.brightest);
    const Tissue surveyed = tissue;
    for (const Voxel seed : problem.seeds) {
        const float level = levelAround(problem, seed) / shading.gain(seed);
        if (level > surveyed.lower - margin && level < surveyed.upper + margin) continue;
        tissue.darkest = std::min(tissue.darkest, level);
        tissue.brightest = std::max(tissue.brightest, level);
        tissue.lower = std::min(tissue.lower, level - margin);
        tissue.upper = std::max(tissue.upper, level + margin);
    }
    return tissue;
}

void addBall(const Problem& problem, const DriveRule& rule, Voxel seed,
             std::vector<VoxelRun>& runs) {
    constexpr int radius = 4;  // in units of the finest spacing
    const PerAxis inverse = inverseSpacing(problem);
    const PerAxis weights = smoothingWeights(problem, probeSmoothing);
    const auto belongs = [&](Voxel v) {
        if (!problem.image.contains(v)) return false;
        const std::size_t index = problem.image.extent.index(v.x, v.y, v.z);
        if (!problem.hints.empty() && problem.hints[index] == heldOutside) return false;
        const auto part = [](int offset, float h) { return offset == 0 ? 0 : offset / h; };
        return std::hypot(part(v.x - seed.x, inverse.x), part(v.y - seed.y, inverse.y),
                          part(v.z - seed.z, inverse.z)) <= radius &&
               rule.window.holds(smoothedAt(problem.image, v, weights) / rule.shading.gain(v));
    };
    constexpr int middle = radius + 1;
    LabelVolume tried({2 * middle + 1, 2 * middle + 1, 2 * middle + 1});
    const auto isNew = [&](Voxel v) {
        return std::exchange(
                   tried(v.x - seed.x + middle, v.y - seed.y + middle, v.z - seed.z + middle), 1) ==
               0;
    };
    tried(middle, middle, middle) = 1;
    std::vector<Voxel> ball{seed};
    for (std::size_t i = 0; i < ball.size(); ++i) {
        const Voxel v = ball[i];
        runs.push_back({static_cast<std::uint32_t>(problem.image.extent.index(v.x, v.y, v.z)), 1});
        for (const Voxel direction : directions) {
            const Voxel next = along(v, direction, 1);
            if (isNew(next) && belongs(next)) ball.push_back(next);
        }
    }
}

}  // namespace

DriveRule driveRuleFor(const Problem& problem, const Tissue& surveyed, const Options& options) {
    const bool robust = options.form == Form::Robust;
    DriveRule rule;
    if (robust && options.removeShading) rule.shading = surveyed.shading;

    const Tissue tissue = withEverySeed(problem, surveyed, rule.shading);
    const auto scale = static_cast<float>(options.windowScale);
    const float below = scale * (tissue.darkest - tissue.lower);
    const float above = scale * (tissue.upper - tissue.brightest);
    const float middle = (tissue.darkest + tissue.brightest) / 2;
    const float halfSpan = (tissue.brightest - tissue.darkest) / 2;
    IntensityWindow& window = rule.window;
    window = {middle + (above - below) / 2, halfSpan + (above + below) / 2};
    if (!robust || options.windowCentre != 0 || options.halfWidth != 0) {
        window.centre =
            options.windowCentre != 0 ? static_cast<float>(options.windowCentre) : middle;
        window.halfWidth = options.halfWidth != 0 ? scale * static_cast<float>(options.halfWidth)
                                                  : halfSpan + std::min(below, above);
    }

    // The tissue itself moves at full speed, even where it lies to one side of the window.
    const float margin = std::max(window.halfWidth - halfSpan - std::abs(middle - window.centre),
                                  0.1F * window.halfWidth);
    // A steep ramp gives a voxel just inside the window the force to hold a thin fold open.
    rule.ramp = robust ? 0.25F * margin : window.halfWidth;
    if (robust && options.denoise) rule.smoothing = smoothingFor(problem, tissue.noise, margin);
    return rule;
}

StepRule stepRuleFor(const Problem& problem, const Options& options) {
    const PerAxis h = inverseSpacing(problem);
    const auto alpha = static_cast<float>(options.curvature);
    const bool published = options.form == Form::Published;
    const float squares = std::max(h.x * h.x + h.y * h.y + h.z * h.z, 1.0F);
    // The mean of the principal curvatures, of which a stack of thick slices has but one.
    const float bending = alpha / std::max(squares - 1, 1.0F);
    const float diffusion = 2.2F * std::min(squares, 2.0F) * bending;
    const float dt = published ? 1 / (diffusion + std::sqrt(squares) * (1 - alpha))
                               : 1 / std::max(diffusion, 1.7F * (1 - alpha));
    constexpr float stillSpeed =
        0.1F;  // of a free front's; without it a few voxels flicker for ever
    return {h, dt * bending, dt * (1 - alpha), published, stillSpeed * dt * (1 - alpha)};
}

std::vector<VoxelRun> startOf(const Problem& problem, const DriveRule& rule,
                              const Options& options) {
    const bool windowIsGiven = options.windowCentre != 0 || options.halfWidth != 0;
    std::vector<VoxelRun> runs = problem.start;
    for (const Voxel seed : problem.seeds) {
        const float level = levelAround(problem, seed) / rule.shading.gain(seed);
        if (windowIsGiven && !rule.window.holds(level)) {
            fail("the seed ", seed.x, ",", seed.y, ",", seed.z, " has the intensity ", level,
                 ", outside the window of ", rule.window.lower(), " to ", rule.window.upper());
        }
        addBall(problem, rule, seed, runs);
    }
    return runs;
}

}  // namespace myofield::levelset
