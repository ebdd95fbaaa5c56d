#pragma once

#include <array>

#include "ui/model/jobs/job.hpp"

namespace myofield::ui {

struct Comparison {
    /// The CPU, then the GPU; or one thread, then all of them.
    std::array<Summary, 2> sides;
    QString agreement;
    std::string noGpu;  ///< why there is none
};

/// Each side's time is the median of up to five runs, as many as fit in a second.
Comparison compareBackends(const TimedJob& job, RunControl& control);

}  // namespace myofield::ui
