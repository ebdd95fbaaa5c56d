#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/work/cohort/cohort.hpp"
#include "core/work/cohort/record.hpp"

// The cohort's table. It holds no time, so that two runs give the same bytes.
namespace myofield::cohort {

/// The headings, then a row for each study, which starts with its id.
using Table = std::vector<std::vector<std::string>>;

/// The measures, flags and warnings of a study by column, from the contents of its report.json.
/// A study that is not usable gets no figures.
std::map<std::string, std::string> reportCells(const Json& report);

/// The columns that every table has.
const std::vector<std::string>& ownColumns();
std::vector<std::string> tableHeadings(const Cohort& cohort);
std::vector<std::string> tableRow(const Entry& entry, const Record& record);

}  // namespace myofield::cohort
