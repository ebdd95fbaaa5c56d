#pragma once

#include "core/methods/levelset/kernels.hpp"
#include "core/methods/levelset/slice_set.hpp"

namespace myofield::levelset {

struct StepBuffers {
    VolumeView<Phi> phi;
    const Drive* drive = nullptr;
    Phi* next = nullptr;
};

/// Writes the listed voxels of slice `z` to `buffers.next`, and leaves in `stepped` those that had
/// one of the effects in `wanted`.
StepCount stepListed(const StepBuffers& buffers, const StepRule& rule, int z,
                     std::span<const Place> list, int wanted, std::vector<SteppedVoxel>& stepped);

StepCount stepWholeSlice(const StepBuffers& buffers, const StepRule& rule, int z);

}  // namespace myofield::levelset
