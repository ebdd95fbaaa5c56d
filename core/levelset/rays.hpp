#pragma once

#include "core/levelset/problem.hpp"

namespace myofield::levelset {

/// Distances from the tissue's level.
struct Findings {
    std::vector<float> residuals;  ///< of the tissue itself
    std::vector<float> darker;     ///< of what lies beyond each edge
    std::vector<float> brighter;

    void clear();
};

/// The stretch of a ray that lies in the tissue.
struct Stretch {
    Voxel middle;
    Voxel end;
    int length = 0;
    float deviationSum = 0;
};

/// Follows rays while they stay within `tolerance` of the tissue's level.
struct Rays {
    VolumeView<float> image;
    PerAxis inverseSpacing;
    PerAxis smoothing;
    Shading shading;
    float level = 0;
    float tolerance = 0;

    /// Casts six rays, a little longer than `cell`, unless `from` is clearly outside the tissue.
    void castFrom(Voxel from, float cell, Findings& found, std::vector<Stretch>& stretches) const;

private:
    /// The smoothed image without its shading, less the tissue's level.
    float deviationAt(Voxel v) const;
    void prefetch(Voxel from, Voxel direction, int length) const;
    Stretch cast(Voxel from, Voxel direction, int length, Findings& found) const;
    void measureEdge(Voxel last, Voxel direction, Findings& found) const;
};

}  // namespace myofield::levelset
