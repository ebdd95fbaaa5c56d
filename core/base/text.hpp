#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Numbers are read and written with a decimal point, whatever the locale.
namespace myofield {

/// Six significant digits.
std::string toText(double value);
std::string fixed(double value, int decimals);
/// The number that fills the whole of `text`; "nan" and "inf" count as numbers.
std::optional<double> parseNumber(std::string_view text);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string lowerCase(std::string_view text);

template <class Part>
void appendText(std::string& text, const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
        text += toText(part);
    } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
        text += std::to_string(part);
    } else {
        text += part;
    }
}

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    (appendText(text, parts), ...);
    return text;
}

}  // namespace myofield
