#pragma once

#include <string>
#include <vector>

#include "app/cli/arguments.hpp"
#include "core/base/stack.hpp"
#include "core/methods/motion/field.hpp"

// What the commands that write displacement fields share.
namespace myofield::cli {

std::vector<ParameterGroup> motionParameters();

/// The bytes of a displacement NIfTI of that name.
std::string encodeField(const std::string& path, const motion::Field& field,
                        const Geometry& geometry, int threads);

/// The phase that a flag names, or 0. Throws an Error if the stack lacks it.
int phaseFlag(const Arguments& arguments, const std::string& flag, const Stack& stack);

/// Labels on the stack's grid. A file of the whole cine, as `analyze` writes it, gives that phase.
LabelVolume readLabelsOfPhase(const std::string& path, const Stack& stack, int phase);

/// The same file whole, with its one phase or all of them.
LabelVolume readLabelsOfCine(const std::string& path, const Stack& stack);

}  // namespace myofield::cli
