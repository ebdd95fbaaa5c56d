#pragma once

#include "core/methods/motion/tracking.hpp"

namespace myofield::strain {

/// Tracks a cine with its labels painted in: blood is one flat value, so that its flow and the
/// papillary muscles drag nothing, and the wall keeps its texture between sharp borders. Only the
/// `guided` slices are painted. `labels` has every phase, and the request's region is not empty.
motion::Tracking trackWithLabels(const Volume<float>& cine, const LabelVolume& labels,
                                 const std::vector<bool>& guided, Spacing spacing,
                                 motion::TrackRequest request, const motion::Options& options,
                                 const Backend& backend, RunControl& control,
                                 const motion::TrackPreview& preview);

}  // namespace myofield::strain
