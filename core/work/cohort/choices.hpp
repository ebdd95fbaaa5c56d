#pragma once

#include "core/work/cohort/cohort.hpp"
#include "core/work/cohort/options.hpp"
#include "core/work/work.hpp"

// How a manifest's row meets the work that a person has saved. The work remembers what the row gave
// it last time, which tells the manifest's values from the person's.
namespace myofield::cohort {

/// A cell that is new or has changed takes effect, and one that was cleared takes its value away.
/// Otherwise the saved value stands. Returns whether the clicks have changed, so that the labels
/// which no person made are to be found again.
bool applyChoices(const Entry& entry, const Options& options, work::Work& work);

/// A sentence for each value of the work that differs from what the batch gave it.
std::vector<std::string> choiceWarnings(const work::Work& work);

/// Imports the row's label file, unless the work has it already. Throws if that would replace a
/// person's work.
void importLabels(const Entry& entry, work::Work& work, int threads);

/// Whether it holds more than a batch can make again from the manifest.
bool holdsMoreThanManifest(const work::Exam& exam);

}  // namespace myofield::cohort
