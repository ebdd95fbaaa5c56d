#pragma once

#include <string>
#include <vector>

namespace myofield::cli {

/// What the last of `words` may become, one offer a line; nothing where a file's name belongs.
/// `words` follow the program's name, and the last is the one being typed.
std::string completions(std::vector<std::string> words);

}  // namespace myofield::cli
