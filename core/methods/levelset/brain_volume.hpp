#pragma once

#include "core/methods/levelset/problem.hpp"

namespace myofield::levelset {

/// Intensities are shares of the brightest tissue's.
struct BrainRecipe {
    Extent extent{256, 256, 256};  ///< the scene is stretched to fill it; one slice cuts its middle
    float object = 1;
    float cortex = 0.65F;  ///< the layer that wraps the object and fills its folds
    float background = 0.2F;
    float noise = 0.09F;         ///< Rician
    float nonUniformity = 0.4F;  ///< the gain runs from 0.8 to 1.2 across the object
    unsigned seed = 1;
};

/// A deeply folded object like the brain's white matter, and 3 voxels in 256 away from it a
/// separate one of the same brightness.
struct BrainVolume {
    Volume<float> image;
    LabelVolume truth;      ///< the folded object
    LabelVolume bystander;  ///< the separate one
    Spacing spacing;        ///< of a field of view of 256 mm
    Voxel seed;

    /// From its one seed. The volume must outlive the problem.
    Problem problem() const { return {{image.data(), image.extent()}, spacing, {seed}}; }
};

BrainVolume generateBrain(const BrainRecipe& recipe, int threads);

}  // namespace myofield::levelset
