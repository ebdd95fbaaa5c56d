#include "core/base/error.hpp"
#include "core/project/manifest.hpp"

#ifdef MYOFIELD_WITH_JSON_PARSER

#include <nlohmann/json.hpp>

namespace myofield::project {
namespace {

constexpr int deepestNesting = 32;
/// Json finds a member by walking through them.
constexpr std::size_t mostMembers = 1000;

Json convertParsed(const nlohmann::json& value, int depth) {
    if (depth > deepestNesting) fail("its JSON is nested too deeply");
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_number()) return value.get<double>();
    if (value.is_string()) return value.get<std::string>();
    if (value.is_null()) return {};
    if (value.is_object() && value.size() > mostMembers) {
        fail("an object of its JSON has more than ", mostMembers, " members");
    }
    Json json = value.is_object() ? Json::object() : Json::array();
    for (auto item = value.begin(); item != value.end(); ++item) {
        if (value.is_object()) {
            json.set(item.key(), convertParsed(*item, depth + 1));
        } else {
            json.push(convertParsed(*item, depth + 1));
        }
    }
    return json;
}

}  // namespace

Json parseJson(std::string_view text) {
    const auto parsed = nlohmann::json::parse(text, nullptr, false);
    if (parsed.is_discarded()) fail("its JSON is malformed");
    return convertParsed(parsed, 0);
}

}  // namespace myofield::project

#else

namespace myofield::project {

Json parseJson(std::string_view) {
    fail("this build has no JSON parser");
}

}  // namespace myofield::project

#endif
