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
/// plane by volume, so that counting voxels gives the volume. A slice that lacks them gains them,
/// and one that lies in the atrium loses its wall. A frame that is `byPerson(slice,
/// phase)` keeps its wall, may stay blank, and is not taken for a contour of part of the cavity.
BasalCut cutAtMitralPlane(const Tracks& tracks, const Geometry& geometry, const LabelVolume& labels,
                          const std::function<bool(int, int)>& byPerson, int threads);

}  // namespace myofield::longaxis
