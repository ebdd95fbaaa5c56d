#pragma once

#include "app/cli/arguments.hpp"
#include "core/work/report/report.hpp"

// What the commands that write a report have in common.
namespace myofield::cli {

Flag papillaryFlag();
Flag noStrainFlag();
Flag noStrainSlicesFlag();
Flag modelFlag();
/// `flags`, then the first two of those and the others that applySettingFlags() reads.
std::vector<Flag> withReportFlags(std::vector<Flag> flags);
std::vector<ParameterGroup> analysisParameterGroups();

std::optional<study::Papillary> papillaryChoice(const Arguments& arguments);
/// "auto", "none" or the path of a file that can be read; nothing without the flag.
std::optional<std::string> modelChoice(const Arguments& arguments);
/// Nothing without the flag.
std::optional<std::set<int>> noStrainSlices(const Arguments& arguments);
/// The flags that are given replace what `settings` holds.
void applySettingFlags(const Arguments& arguments, work::Work& work);

/// The work on the first operand's study: a person's, if `folder` holds any, or else new. The study
/// has the stack that --stack asks for.
work::Exam loadExam(const Arguments& arguments, const std::string& folder);

/// The main figures, and where the files are.
std::string analysisText(const report::Report& report, const std::string& folder);

}  // namespace myofield::cli
