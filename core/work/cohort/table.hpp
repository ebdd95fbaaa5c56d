#pragma once

#include <map>
#include <string>

#include "core/work/cohort/cohort.hpp"
#include "core/work/cohort/record.hpp"
#include "core/work/report/report.hpp"

// The cohort's table. It holds no time, so that two runs give the same bytes.
namespace myofield::cohort {

/// The measures, flags and warnings of a study, by column.
std::map<std::string, std::string> reportCells(const report::Report& report);

std::string tableHeader(const Cohort& cohort);
std::string tableRow(const Entry& entry, const Record& record);

}  // namespace myofield::cohort
