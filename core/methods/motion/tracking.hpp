#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/compute/crew.hpp"
#include "core/methods/motion/estimate.hpp"

namespace myofield::motion {

/// What to track. The phases are taken to cover one heartbeat, so that the first follows the last.
struct TrackRequest {
    int reference = 0;
    /// Only these pixels are matched; the fields fade out around them. Empty: the whole frame.
    Region region;
    /// The other slices do not move. Empty: all of them.
    std::vector<int> slices;
    /// The cine was composed for matching and has no outliers, so none of its range is cut off.
    bool composed = false;
    /// Other work for the host, which needs no more of the fields than their lattice. It is done
    /// while a GPU matches the frames, or else afterwards. A cancelled run may leave it out.
    std::function<void(const Lattice&, Crew&)> meanwhile;
};

struct Tracking {
    int reference = 0;
    /// By phase: fixed is the reference phase and moving is that phase.
    std::vector<Field> fields;
    /// By phase: fixed is that phase and moving is the next, each pair matched on its own.
    std::vector<Field> steps;
    std::vector<float> errorCurve;  ///< as in Estimate
    Summary summary;

    /// Where the tissue at `point` in phase `from` lies in phase `to`.
    ImagePoint carry(ImagePoint point, int slice, int from, int to) const;
    Contour carry(const Contour& contour, int slice, int from, int to) const;
};

using TrackPreview = std::function<void(const Tracking&)>;

/// Throws an Error unless the cine has several phases, and that one among them.
void checkReference(const Extent& cine, int reference);

/// Fields from the reference phase of `cine` to every other, closed over the cycle.
Tracking track(const Volume<float>& cine, Spacing spacing, const TrackRequest& request,
               const Options& options, const Backend& backend, RunControl& control,
               const TrackPreview& preview = {});

/// A request for the labelled slices and a margin around the labels: several times faster than
/// whole frames, and all that strain needs. `labels` are those of the reference phase.
TrackRequest requestAround(const LabelVolume& labels, Spacing spacing, int reference);

/// How far from their start the outlines of the labels end after one heartbeat, in pixels.
struct CycleError {
    /// By the field to the last phase and then the step into the reference phase.
    double closed = 0;
    /// By the steps alone: the drift that closing the cycle removes.
    double open = 0;
};
/// Those of some points on the outlines of one slice.
std::vector<CycleError> cycleErrors(const Tracking& tracking, MaskView labels, int slice);

/// The reference phase's labels in every phase, within their slices.
LabelVolume carryLabels(const Tracking& tracking, const LabelVolume& labels, int threads = 1);

}  // namespace myofield::motion
