#pragma once

#include "app/cli/arguments.hpp"

namespace myofield::cli {

/// Refuses an output that would replace an operand's file or another output, under any name.
/// A mask or labels given by a flag may be replaced, since that refines them in place.
void refuseOutputClashes(const Arguments& arguments);

}  // namespace myofield::cli
