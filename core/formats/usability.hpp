#pragma once

#include "core/base/stack.hpp"

namespace myofield {

/// Adds to `stack.unusable` what its spacing and its timing show: lost spacing, time stored as
/// slices, part of a heartbeat, or several. `declaredPhases` is the count that its headers
/// announce.
void judgeUsability(Stack& stack, int declaredPhases = 0);

}  // namespace myofield
