#pragma once

#include "core/heart/analysis/learned/proposal.hpp"

namespace myofield::analysis {

/// Decides which end of the stack is the base, and how much of each frame's cavities lies below the
/// valves. It may be called again once more phases have been seen.
void decideEnds(Proposal& proposal);

/// A view that the heart's own shape decides, so that it is the same however the file is stored.
network::View standardView(const Proposal& proposal);

/// ED and ES among the phases that have been seen.
Extremes extremesOf(const Proposal& proposal);

/// How many slices lie between the stack's basal end and the first that holds the cavity.
int baseDepth(const Proposal& proposal, Structure structure, int phase);

}  // namespace myofield::analysis
