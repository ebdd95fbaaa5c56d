#pragma once

#include "app/cli/command.hpp"

namespace myofield::cli {

std::string overviewHelp();
std::string commandHelp(const Command& command);
/// Every command with its flags and parameters, in Markdown.
std::string referencePage();

}  // namespace myofield::cli
