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

/// `studies` has the name of each row that has a result. Returns the table's path.
std::string writeTable(const ResultsFolder& folder, Table table, std::vector<std::string> studies,
                       std::vector<std::string>& warnings);

/// Those names, of the latest table. Empty if this version has written none.
std::vector<std::string> studiesInTable(const ResultsFolder& folder);

/// Writes the table again from its studies' records. False if there is no whole table to renew.
bool refreshTable(const ResultsFolder& folder, std::vector<std::string>& warnings);

}  // namespace myofield::cohort
