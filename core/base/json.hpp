#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace myofield {

/// Objects keep their order, so that files read as they were written.
using Json = nlohmann::ordered_json;

/// Indented UTF-8. Numbers that are not finite become null, and invalid bytes U+FFFD.
std::string jsonText(const Json& json);
/// Throws an Error for text that is malformed, or built to exhaust the parser.
Json parseJson(std::string_view text);

/// Throws an Error for a fraction or a huge number, which get<int>() would silently cut.
int wholeNumber(const Json& json);
/// Null if `object` has no such member.
const Json* memberOf(const Json& object, const std::string& key);

template <class T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

}  // namespace myofield
