#include "core/base/json.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "core/base/error.hpp"

namespace myofield {
namespace {

constexpr int deepestNesting = 32;
/// An ordered object finds a member by walking through them.
constexpr int mostMembers = 1000;

}  // namespace

std::string jsonText(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Json parseJson(std::string_view text) {
    // This pass only counts. The parser's own callback would take quadratic time on long lists.
    struct Limits : nlohmann::detail::json_sax_acceptor<Json> {
        std::vector<int> members;
        bool start_object(std::size_t) {
            members.push_back(0);
            if (members.size() > deepestNesting + 1) fail("its JSON is nested too deeply");
            return true;
        }
        bool end_object() {
            members.pop_back();
            return true;
        }
        bool start_array(std::size_t size) { return start_object(size); }
        bool end_array() { return end_object(); }
        bool key(std::string&) {
            if (++members.back() > mostMembers) {
                fail("an object of its JSON has more than ", mostMembers, " members");
            }
            return true;
        }
    } limits;
    if (!Json::sax_parse(text, &limits)) fail("its JSON is malformed");
    return Json::parse(text);
}

int wholeNumber(const Json& json) {
    if (!json.is_number()) fail("expected a number");
    const double value = json.get<double>();
    if (value != std::floor(value) || std::abs(value) > std::numeric_limits<int>::max()) {
        fail("expected a whole number, not ", value);
    }
    return static_cast<int>(value);
}

const Json* memberOf(const Json& object, const std::string& key) {
    const auto found = object.find(key);
    return found == object.end() ? nullptr : &*found;
}

}  // namespace myofield
