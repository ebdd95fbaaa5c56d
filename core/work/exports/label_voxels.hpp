#pragma once

#include "core/work/exports/label_import.hpp"
#include "core/work/exports/label_sources.hpp"

namespace myofield::exports {

struct LabelledVoxel {
    std::uint32_t index = 0;  ///< within one phase of the stack
    std::uint16_t value = 0;  ///< the file's own
};
using PatchVoxels = std::vector<LabelledVoxel>;

/// The voxels of the stack that each of the file's patches labels. Values that `mapping` drops may
/// lie anywhere; if the others cannot be placed, an Error says why.
std::vector<PatchVoxels> voxelsOfPatches(const ForeignLabels& file, const Stack& stack,
                                         const std::vector<PatchSource>& sources,
                                         const LabelMapping& mapping, const ImportOptions& options,
                                         std::vector<std::string>& warnings);

// For labels on another grid.

/// Each voxel takes the label at its centre, from the frame whose slab holds it.
std::vector<PatchVoxels> resampledVoxels(const ForeignLabels& file, const Stack& stack,
                                         const std::vector<PatchSource>& sources);
/// The share of the labels kept by `mapping` that lies within the images.
double shareWithinImages(const ForeignLabels& file, const Stack& stack,
                         const LabelMapping& mapping);

}  // namespace myofield::exports
