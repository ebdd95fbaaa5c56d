#include "core/base/printable.hpp"

#include <utf8.h>

#include <iterator>

#include "core/base/text.hpp"

namespace myofield {
namespace {

/// Whether a terminal would obey it rather than show it, or it reorders the text around it.
bool isControl(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
    std::string valid;
    utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid), '?');
    std::string shown;
    for (auto next = valid.begin(); next != valid.end();) {
        const char32_t code = utf8::next(next, valid.end());
        utf8::append(isControl(code) ? U'?' : code, shown);
    }
    return shown;
}

std::string printableLines(std::string_view text) {
    std::vector<std::string> lines = split(text, '\n');
    for (std::string& line : lines) line = printable(line);
    return join(lines, "\n");
}

}  // namespace myofield
