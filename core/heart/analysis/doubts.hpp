#pragma once

#include "core/heart/analysis/analysis.hpp"

namespace myofield::analysis {

/// findDoubts for labels other than the request's.
std::vector<Doubt> doubtsAbout(const LabelVolume& labels, const Request& request, int threads);

}  // namespace myofield::analysis
