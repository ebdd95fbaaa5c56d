#pragma once

#include <string>
#include <string_view>

namespace myofield {

/// Text from a file as one line of valid UTF-8. Each control code or malformed letter becomes '?'.
std::string printable(std::string_view text);
/// The same for each of its lines.
std::string printableLines(std::string_view text);

}  // namespace myofield
