#pragma once

#include <string>
#include <vector>

#include "core/work/cohort/results_folder.hpp"
#include "core/work/cohort/table.hpp"

// The table on disk. People type into it, so one that was edited is kept under another name, and
// the columns that they added follow their studies into the next.
namespace myofield::cohort {

inline constexpr const char* wholeTableName = "table.csv";
inline constexpr const char* partialTableName = "table.partial.csv";
inline constexpr const char* previousTableName = "table.previous.csv";

/// Renames a table that no longer tells the truth.
void retireTable(const ResultsFolder& folder, std::vector<std::string>& warnings);

/// Returns its path.
std::string writeTable(const ResultsFolder& folder, Table table, bool whole,
                       std::vector<std::string>& warnings);

}  // namespace myofield::cohort
