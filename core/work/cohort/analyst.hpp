#pragma once

#include <functional>
#include <string>

#include "core/work/cohort/options.hpp"
#include "core/work/cohort/results_folder.hpp"

namespace myofield::cohort {

/// The work on a study, in two steps that may overlap those of another. It writes nothing.
struct Analyst {
    /// Gives the record's cells, and the files.
    using Solve = std::function<StudyResult()>;

    std::function<Solve(const Entry&)> load;
    std::string backend;    ///< "cpu" or "gpu"
    std::string cpuReason;  ///< why it is not the GPU, if that was a fallback
    int lanes = 1;          ///< how many studies may be solved at once
};

/// Its results name no patient. `folder` has to outlive it. The threads are shared out among up
/// to that many `studies`.
Analyst makeAnalyst(const Options& options, const ResultsFolder& folder, const Backend& whole,
                    int studies);

/// The result that an analyst would give for a kept project, whose images are attached.
StudyResult measuredAsSaved(const Entry& entry, bool withStrain, const ResultsFolder& folder,
                            work::Exam exam, const Backend& backend);

/// Whether a project lies there that a batch could not make again.
bool holdsPersonsWork(const std::string& project);

/// A failure's message without the study's paths, which often name the patient.
std::string withoutInputPaths(std::string message, const Entry& entry, const ResultsFolder& folder);

}  // namespace myofield::cohort
