#pragma once

#include "core/work/cohort/cohort.hpp"
#include "core/work/cohort/record.hpp"

namespace myofield::cohort {

/// The visits and patients of an input that are to get a row each; nothing if it has one exam, or
/// the entry names a stack. `project` is where the entry's own would be kept. Throws if the entry
/// has choices that can be meant for only one of them.
std::vector<Exam> examsToSplit(const Entry& entry, const Study& study, const std::string& project);

}  // namespace myofield::cohort
