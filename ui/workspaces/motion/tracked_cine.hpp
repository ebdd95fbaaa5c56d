#pragma once

#include "core/heart/strain/wall_tracking.hpp"
#include "ui/model/document.hpp"

namespace myofield::ui {

/// What the motion workspace tracks, copied from the document.
struct TrackingInput {
    std::shared_ptr<const Stack> stack;
    /// Its wall is empty if nothing is outlined. For the whole heart's labels it is the report's.
    strain::Request request;
    LabelVolume guide;  ///< the whole heart's labels of every phase, if there are any
    motion::Options options;
    std::string unusable;  ///< why the labels' figures cannot be trusted; empty if they can
};

/// The reference is end-diastole if it is labelled, else the first phase with a contour or a mask.
/// Without whole-heart labels, a lone contour or a mask is a cavity, and two nested ones a wall.
TrackingInput trackingInput(const Document& document, const motion::Options& options,
                            bool wholeFrames);

struct TrackedCine {
    std::shared_ptr<const Stack> stack;
    motion::Tracking tracking;
    // Empty in a preview, and without labels.
    LabelVolume labels;  ///< of the reference phase
    strain::Strain strain;
    TrackingInput input;  ///< what that strain holds for
};

TrackedCine trackCine(const TrackingInput& input, const Backend& backend, RunControl& control,
                      const motion::TrackPreview& preview = {});

/// The mean distance between two trackings' displacements, in pixels.
double meanDisagreement(const motion::Tracking& first, const motion::Tracking& second);

}  // namespace myofield::ui
