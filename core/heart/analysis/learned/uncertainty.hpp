#pragma once

#include "core/heart/analysis/learned/proposal.hpp"

namespace myofield::analysis {

/// How far each frame's cavities may be off, with reasons for those that deserve a look. What the
/// request has as corrected is not doubted.
std::vector<Doubt> doubtsAbout(const Proposal& proposal, const Request& request);

}  // namespace myofield::analysis
