#pragma once

#include "app/cli/arguments.hpp"
#include "core/formats/files/guard.hpp"

namespace myofield::cli {

/// The inputs and outputs that a command line names, for the guard of all that the command writes.
/// Throws if two outputs have one name.
io::OutputGuard::Rules outputRules(const Command& command, const Arguments& arguments);

}  // namespace myofield::cli
