#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/stack.hpp"
#include "core/compute/backend.hpp"
#include "core/work/cohort/record.hpp"

// A batch's results as a reader goes through them, without the manifest or the batch's options.
namespace myofield::cohort {

struct WorklistItem {
    Record record;
    std::string project;  ///< its path; empty if the study failed, or the batch kept none

    bool reviewed() const { return record.cell("reviewed") == "true"; }
};

/// The folder of results that `path` is, or whose table it is.
std::optional<std::string> resultsAt(const std::string& path);
/// The folder of results that keeps that project.
std::optional<std::string> resultsKeeping(const std::string& project);

/// The studies of the table: the most doubtful first, then the reviewed ones, then the failed.
std::vector<WorklistItem> readWorklist(const std::string& results);

/// Measures a kept project that has just been saved, and renews its study's row, sheet and files as
/// the next batch would. `study` holds its images. Returns the warnings.
std::vector<std::string> updateResults(const std::string& project, const Study& study,
                                       const Backend& backend);

}  // namespace myofield::cohort
