#pragma once

#include "app/cli/arguments.hpp"
#include "core/work/report/report.hpp"

// What the commands that write a report have in common.
namespace myofield::cli {

Flag papillaryFlag();
Flag noStrainFlag();
/// `flags`, then those two and the others that applySettingFlags() reads.
std::vector<Flag> withReportFlags(std::vector<Flag> flags);
std::vector<ParameterGroup> analysisParameterGroups();

std::optional<study::Papillary> papillaryChoice(const Arguments& arguments);
/// The flags that are given replace what `settings` holds.
void applySettingFlags(const Arguments& arguments, study::Settings& settings);

/// The main figures, and where the files are.
std::string analysisText(const report::Report& report, const std::string& folder);

}  // namespace myofield::cli
