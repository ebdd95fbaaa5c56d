#pragma once

#include "core/heart/analysis/stage_times.hpp"
#include "core/methods/network/model.hpp"

namespace myofield::analysis {

/// The network proposes, the phase field settles, and what is left unsure becomes doubts. The
/// result is absent if the network sees no heart, and has no labels if the run was cancelled.
std::optional<Result> analyzeLearned(const Request& request, const network::Model& model,
                                     const Run& run);

}  // namespace myofield::analysis
