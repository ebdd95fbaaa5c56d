#pragma once

#include "core/heart/analysis/analysis.hpp"

namespace myofield::analysis {

struct StageTime {
    const char* stage;  ///< "slices", say
    double seconds = 0;
};

/// What an analysis is given beside its request.
struct Run {
    const Options& options;
    const Backend& backend;
    RunControl& control;
    const Preview& preview;
    std::vector<StageTime>& times;
};

/// analyze(), which also lists how long each of its stages took.
Result analyze(const Request& request, const Options& options, const Backend& backend,
               RunControl& control, const Preview& preview, std::vector<StageTime>& times);

}  // namespace myofield::analysis
