#pragma once

#include <string>
#include <string_view>

namespace myofield {

struct Utf8Letter {
    char32_t code = 0;
    std::size_t length = 0;  ///< in bytes; 0 if they are malformed
};

/// The one that starts `text`, which must not be empty.
Utf8Letter firstLetter(std::string_view text);

/// Whether a terminal would obey it rather than show it, or it reorders the text around it.
bool isControl(char32_t code);

/// Text from a file as one line of valid UTF-8, with '?' for each control and malformed byte.
std::string printable(std::string_view text);
/// The same for each of its lines.
std::string printableLines(std::string_view text);

}  // namespace myofield
