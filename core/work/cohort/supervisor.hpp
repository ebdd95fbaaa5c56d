#pragma once

#include <deque>
#include <functional>

#include "core/work/cohort/analyst.hpp"

// Studies are loaded and solved in a child process, so that a crash, a hang or a lack of memory
// costs one row of the table, not the run.
namespace myofield::cohort {

struct Task {
    const Entry* entry = nullptr;
    bool alone = false;  ///< no other study is loaded meanwhile, so a crash is this one's doing
};

struct Supervision {
    /// Called in each child. An Error from it ends the run.
    std::function<Analyst()> hire;
    double secondsPerStudy = 0;

    // These are called in this process, and may throw to end the run.
    std::function<void(const std::string& backend, const std::string& cpuReason)> onHired;
    std::function<void(const Entry&)> onBegin;
    /// Once for each task. A failure has the cells "status" and "reason", and no files.
    std::function<void(const Entry&, StudyResult)> onResult;
};

/// Works on several tasks at once, loading some while it solves others. Results come in order.
void supervise(std::deque<Task> tasks, const Supervision& supervision);

}  // namespace myofield::cohort
