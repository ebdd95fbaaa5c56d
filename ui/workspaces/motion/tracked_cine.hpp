#pragma once

#include "core/heart/strain/strain.hpp"
#include "ui/model/document.hpp"

namespace myofield::ui {

/// What the motion workspace tracks, copied from the document.
struct TrackingInput {
    std::shared_ptr<const Stack> stack;
    int reference = 0;
    LabelVolume labels;  ///< of the reference phase; empty if nothing is outlined
    motion::Options options;
    bool wholeFrames = false;
    /// Set where the labels are the whole heart's, whose strain is then the report's.
    std::shared_ptr<const work::Work> work;
    study::Measures measures;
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
};

TrackedCine trackCine(const TrackingInput& input, const Backend& backend, RunControl& control,
                      const motion::TrackPreview& preview = {});

/// The mean distance between two trackings' displacements, in pixels.
double meanDisagreement(const motion::Tracking& first, const motion::Tracking& second);

}  // namespace myofield::ui
