#pragma once

#include <string>
#include <vector>

#include "core/work/cohort/cohort.hpp"

namespace myofield::cohort {

/// Gives each entry that has no id the last part of its path, without an extension. Where ids
/// would then be equal, they are whole paths, and next get the stack's number too.
void deriveIds(std::vector<Entry>& entries);

/// Gives each entry a name for its files: its id if that is plain, or else one with a checksum.
void nameFiles(std::vector<Entry>& entries);

}  // namespace myofield::cohort
