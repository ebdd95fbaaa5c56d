#pragma once

#include "core/methods/segment/segmentation.hpp"

// Air gives no signal, so a solver that starts there outlines noise, or the whole background.
namespace myofield {

/// What a method may be asked to find.
enum class Sought {
    Blood,      ///< which is bright, so the lungs are air too
    AnyRegion,  ///< which may be dark, so only darkness that is open to the image's border is air
};

/// Calls `solve` without the seeds and outlines that lie in air, and adds a warning for each of
/// them. Throws an Error that names the cause if nothing else is left to start from.
SegmentationResult solveOutsideAir(
    const SegmentationRequest& request, Sought sought,
    const std::function<SegmentationResult(const SegmentationRequest&)>& solve);

}  // namespace myofield
