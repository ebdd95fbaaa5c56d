#pragma once

#include <vector>

#include "core/base/points.hpp"
#include "core/methods/levelset/kernels.hpp"

namespace myofield::levelset {

struct Problem {
    VolumeView<float> image;  ///< one slice makes it 2D
    Spacing spacing;
    std::vector<Voxel> seeds;
    std::vector<VoxelRun> start;  ///< inside from the first step, besides the seeds
    std::vector<Drive> hints;     ///< empty, or one for each voxel: see DriveRule
};

/// The finest spacing over each axis's own; 0 along an axis that is one voxel long.
PerAxis inverseSpacing(const Problem& problem);

/// Adds the voxels of `mask` that are not zero; its first has the index `offset`.
void appendRuns(std::span<const std::uint8_t> mask, std::size_t offset,
                std::vector<VoxelRun>& runs);

}  // namespace myofield::levelset
