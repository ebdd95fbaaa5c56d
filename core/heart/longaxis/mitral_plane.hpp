#pragma once

#include <functional>

#include "core/heart/longaxis/tracks.hpp"

namespace myofield::longaxis {

struct BasalCut {
    LabelVolume labels;   ///< empty if the plane cannot be used
    Image<float> shares;  ///< as Function::basalShares
    std::string cause;    ///< why it cannot
};

/// `labels`, with the LV's cavity ending at the tracked mitral plane in every phase. A slice whose
/// slab the plane passes through keeps as many of its cavity's innermost pixels as lie below the
/// plane by volume, so that counting voxels gives the volume. A slice with no cavity gains them,
/// unless `staysBlank(slice, phase)`.
BasalCut cutAtMitralPlane(const Tracks& tracks, const Geometry& geometry, const LabelVolume& labels,
                          const std::function<bool(int, int)>& staysBlank = {});

}  // namespace myofield::longaxis
