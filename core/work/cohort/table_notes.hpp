#pragma once

#include <string>
#include <vector>

#include "core/work/cohort/table.hpp"

namespace myofield::cohort {

/// Adds to `table` the columns that a person added to an earlier one, matching the rows by id.
/// `written` are the headings that the earlier one was given, if they are known.
void carryNotes(const std::string& earlierText, const std::vector<std::string>& written,
                Table& table);

}  // namespace myofield::cohort
