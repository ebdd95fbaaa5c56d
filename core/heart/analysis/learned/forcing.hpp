#pragma once

#include "core/heart/analysis/learned/proposal.hpp"
#include "core/heart/analysis/settling.hpp"

namespace myofield::analysis {

/// A frame's borders, with the network's probabilities as the phase field's forcing.
Layers layersOf(const Proposal& proposal, FrameIndex at, const Extent& stack);

}  // namespace myofield::analysis
