#pragma once

#include <array>
#include <future>
#include <string>
#include <vector>

#include "core/work/report/report.hpp"

// One study from its images to its files, with nobody watching: `analyze`, `import`, and each study
// of `batch`.
namespace myofield::pipeline {

enum ResultFile { Pdf, Labels, Numbers, Work };
inline constexpr std::array resultFiles{"report.pdf", "labels.nii.gz", "report.json",
                                        "study.myofield"};

/// New work on the study that was loaded from `input`, unless `folder` holds a person's: that is
/// built on, never lost. Here and below, `folder` ends in a slash.
work::Exam startingExam(const std::string& folder, const Study& study, const std::string& input);

/// The stack to label and measure if none is asked for: the default one, unless a person has
/// labelled another in its place.
int usualStack(const work::Exam& exam);

struct Labelled {
    std::optional<analysis::Click> lv;  ///< as given or found
    std::optional<analysis::Click> rv;
    double seconds = 0;
};

/// Analyses a stack that has never been, unless a person or an import has already given it an
/// ejection fraction. Otherwise its labels stay as saved; with `again`, only those that it keeps.
Labelled label(work::Work& work, bool again, const Backend& backend);
/// Roughly how long one core would take over that, and over the strain.
double coreSecondsToLabel(const work::Work& work, bool again);

struct File {
    std::string path;
    std::string bytes;
};

/// Does what the results need that does not depend on the labels, on a thread of its own: it loads
/// the fonts, and digests the pixels for the project. Call it before the analysis.
std::future<project::KnownReferences> prepareResults(const work::Work& work);

std::vector<File> encodeResults(const std::string& folder, const report::Report& report,
                                const work::Exam& exam, int threads,
                                const project::KnownReferences& known = {});
/// Those files, together or not at all.
void writeResults(const std::string& folder, const report::Report& report, const work::Exam& exam,
                  int threads, const project::KnownReferences& known = {});

}  // namespace myofield::pipeline
