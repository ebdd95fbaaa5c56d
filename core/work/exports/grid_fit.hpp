#pragma once

#include <optional>
#include <vector>

#include "core/base/foreign_labels.hpp"
#include "core/base/stack.hpp"

namespace myofield::exports {

struct VoxelIndex {
    int x = 0;
    int y = 0;
    int slice = 0;
};

/// Finds the voxel of a stack that each voxel of a file coincides with.
class GridFit {
public:
    /// Throws an Error that says how the grids differ, unless every label lies on a voxel.
    GridFit(const ForeignLabels& file, const Stack& stack);

    /// For that pixel of the patch's values.
    VoxelIndex voxelOf(const LabelPatch& patch, int x, int y) const {
        return nearest(patch, x, y).voxel;
    }

private:
    struct Match {
        VoxelIndex voxel;
        double misfit = 0;  ///< in voxels, along the worst axis
    };

    void setGeometry(Geometry geometry);
    Match nearest(const LabelPatch& patch, int x, int y) const;
    double worstMisfit(const ForeignLabels& file) const;
    void checkSteps(const ForeignLabels& file) const;

    Extent extent_;
    Geometry geometry_;
    Vector3 ascent_;              ///< the normal, turned so that slices ascend along it
    std::vector<double> depths_;  ///< of the slices, along that
};

}  // namespace myofield::exports
