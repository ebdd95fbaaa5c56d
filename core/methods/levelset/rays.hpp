#pragma once

#include "core/methods/levelset/profile.hpp"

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
    Deviations deviations;
    PerAxis inverseSpacing;
    float tolerance = 0;
    float cell = 0;  ///< a ray goes a little further than this

    /// Its length is 0 if the ray finds no tissue, or if `from` is clearly outside it.
    Stretch cast(Voxel from, Voxel direction, Profile& profile, Findings& found) const;

private:
    void measureEdge(Profile& profile, int last, Findings& found) const;
};

}  // namespace myofield::levelset
