#pragma once

#include <string>
#include <vector>

#include "core/work/report/report.hpp"

// The report's prose. Like the window, it counts slices and phases from 1.
namespace myofield::report {

struct Note {
    std::string topic;
    std::string text;
};

/// Who and what was scanned.
std::vector<Note> subjectNotes(const Report& report);
std::vector<Note> conventionNotes(const Report& report);
/// The warnings, then the flags of each slice.
std::vector<Note> cautionNotes(const Report& report);
/// One line that sums those up; empty if there are none.
std::string cautionSummary(const Report& report);

}  // namespace myofield::report
