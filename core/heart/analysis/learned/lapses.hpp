#pragma once

#include "core/heart/analysis/learned/proposal.hpp"

namespace myofield::analysis {

/// Inflow can mottle the RV's blood, so that the network loses part of it for a few phases. But
/// from one ES to the next the RV only fills and then empties, so this gives back to it whatever
/// belongs to it both earlier and later. The proposal's ends must have been decided.
void mendRvLapses(Proposal& proposal, int threads);

}  // namespace myofield::analysis
