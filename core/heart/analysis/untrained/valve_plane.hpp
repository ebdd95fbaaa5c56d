#pragma once

#include "core/heart/analysis/heart.hpp"

namespace myofield::analysis {

/// A valve takes several phases to cross a slice. This keeps a dwindling part of each ventricle
/// in the phases next to those in which the slice is whole, so that volumes have no step.
void fadeAtValves(Heart& heart);

}  // namespace myofield::analysis
