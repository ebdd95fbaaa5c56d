#pragma once

#include "core/heart/strain/strain.hpp"

// From a labelled cine to its fields and its strain, for the report, `track` and the window alike.
namespace myofield::strain {

struct Request {
    int reference = 0;
    /// The labels to follow, of one phase, if they are not those that `labels` has for the
    /// reference phase. In slices where the two disagree, the image alone guides.
    LabelVolume wall;
    /// Laid out from the labels if absent.
    std::optional<SegmentLayout> segments;
    /// These are tracked, but count for no strain.
    std::set<int> excludedSlices;
    /// Otherwise only the labelled slices move, and only near the labels.
    bool wholeFrames = false;
};

struct TrackedStrain {
    motion::Tracking tracking;  ///< the fields that gave the strain, and the Summary
    LabelVolume labels;         ///< of the reference phase: those that were followed
    Strain strain;              ///< empty if the run was cancelled
};

/// `labels` lie on the stack's grid. With a wall in every phase they guide the registration beside
/// the image; otherwise, or with one phase, only the reference phase's are used. The published form
/// always matches the plain image. Throws an Error if there is no wall to follow.
TrackedStrain trackAndMeasure(const Stack& stack, const LabelVolume& labels, Request request,
                              motion::Options options, const Backend& backend, RunControl& control,
                              const motion::TrackPreview& preview = {});

/// The reference phase's `labels` in every phase, without what `strain` knows to have left its
/// slice.
LabelVolume trackedLabels(const motion::Tracking& tracking, const LabelVolume& labels,
                          const Strain& strain, int threads = 1);

/// Whether each of the cine's phases holds some myocardium.
bool coversEveryPhase(const Stack& stack, const LabelVolume& labels);

}  // namespace myofield::strain
