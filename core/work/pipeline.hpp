#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/work/project/project.hpp"
#include "core/work/report/report.hpp"

// One study from its stack to its files, with nobody watching: `analyze`, and each study of
// `batch`.
namespace myofield::pipeline {

enum ResultFile { Pdf, Labels, Numbers, Work };
inline constexpr std::array resultFiles{"report.pdf", "labels.nii.gz", "report.json",
                                        "study.myofield"};

/// A new project for the stack that was loaded from `input`, unless `folder` holds a reader's work:
/// that is built on, never lost. Here and below, `folder` ends in a slash.
project::Project startingProject(const std::string& folder, const Stack& stack,
                                 const std::string& input);

/// Those that the project holds, or the defaults.
ParameterSet analysisParameters(const project::Project& project);

struct Analysed {
    report::Report report;
    double labelSeconds = 0;
};

/// Labels the stack under the project's clicks, corrections and settings, and reports on it. The
/// project receives the labels, the doubts and the clicks that were found.
Analysed analyse(const std::shared_ptr<const Stack>& stack, project::Project& project,
                 bool withStrain, const Backend& backend);

struct File {
    std::string path;
    std::string bytes;
};

std::vector<File> encodeResults(const std::string& folder, const report::Report& report,
                                const project::Project& project, int threads);
/// Those files, together or not at all.
void writeResults(const std::string& folder, const report::Report& report,
                  const project::Project& project, int threads);

}  // namespace myofield::pipeline
