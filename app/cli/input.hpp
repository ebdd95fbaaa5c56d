#pragma once

#include <memory>

#include "app/cli/arguments.hpp"
#include "core/base/json.hpp"
#include "core/base/stack.hpp"

namespace myofield::cli {

/// --stack, for the flags of every command that calls loadStack().
Flag stackFlag();

/// The zero-based place in the study that --stack asks for; 0 is the default stack.
int stackIndex(const Arguments& arguments);

/// The stack that --stack picks from the input named by that operand. The command passes its
/// warnings on in the reply. Without --stack, an input of several exams is refused.
std::shared_ptr<const Stack> loadStack(const Arguments& arguments, std::size_t operand = 0);

/// The points of that flag. For a NIfTI input they are indices in the file's own order of axes.
std::vector<SlicePoint> pointsOn(const Stack& stack, const Arguments& arguments,
                                 std::string_view flag);
/// A point as such a flag would give it.
Json pointNumbers(const Stack& stack, ImagePoint point, int slice);

}  // namespace myofield::cli
