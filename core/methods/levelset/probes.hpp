#pragma once

#include "core/methods/levelset/problem.hpp"

// Small measurements of the image, taken on the host.
namespace myofield::levelset {

inline constexpr float probeSmoothing = 0.25F;
/// Takes off a third of the noise, and leaves a layer two voxels thick its own intensity.
inline constexpr float lightSmoothing = 0.08F;
inline constexpr std::array<Voxel, 6> directions{
    {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};

inline Voxel along(Voxel from, Voxel direction, int steps) {
    return {from.x + steps * direction.x, from.y + steps * direction.y,
            from.z + steps * direction.z};
}

inline float component(PerAxis values, Voxel direction) {
    return direction.x != 0 ? values.x : (direction.y != 0 ? values.y : values.z);
}

/// Whether neighbours in that direction are close enough to show an edge's profile.
inline bool isFine(PerAxis inverse, Voxel direction) {
    return component(inverse, direction) > 0.45F;
}

/// The weights for smoothedAt: `strength` along the finest axes, and less along coarser ones.
PerAxis smoothingWeights(const Problem& problem, float strength);
/// What remains of white noise after smoothing.
float noiseGain(PerAxis weights);

/// The median of the smoothed image at a seed and its nearest neighbours.
float levelAround(const Problem& problem, Voxel seed);
/// One voxel's standard deviation, from the median difference of neighbours near `origin`, which
/// edges hardly disturb.
float noiseAround(const Problem& problem, Voxel origin);
/// The range of the intensities, from a sample.
float spanOf(const VolumeView<float>& image, Crew& crew);

}  // namespace myofield::levelset
