#pragma once

#include <string>
#include <utility>
#include <vector>

namespace myofield::cli {

struct KnownFlag {
    std::string name;  ///< without its dashes; "output" is also -o, and "help" -h
    bool takesValue = false;
};

struct ParsedWords {
    std::vector<std::string> operands;
    /// Names and values. The values of one flag keep their order.
    std::vector<std::pair<std::string, std::string>> flags;
};

/// Sorts the words that follow a command's name. Throws a UsageError for a flag that is unknown or
/// lacks its value.
ParsedWords parseFlags(const std::string& command, const std::vector<KnownFlag>& known,
                       const std::vector<std::string>& words);

}  // namespace myofield::cli
