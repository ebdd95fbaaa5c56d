#pragma once

#include <memory>

#include "app/cli/arguments.hpp"
#include "core/base/stack.hpp"

namespace myofield::cli {

/// --stack, for the flags of every command that calls loadStack().
Flag stackFlag();

/// The zero-based place in the study that --stack asks for; 0 is the default stack.
int stackIndex(const Arguments& arguments);

/// The stack that --stack picks from the input named by that operand. The command passes its
/// warnings on in the reply.
std::shared_ptr<const Stack> loadStack(const Arguments& arguments, std::size_t operand = 0);

}  // namespace myofield::cli
