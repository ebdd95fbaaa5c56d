#include "core/base/json.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"

namespace myofield {
namespace {

void writeString(std::string& out, std::string_view text) {
    out += '"';
    while (!text.empty()) {
        const auto [code, length] = firstLetter(text);
        if (length == 0) {
            out += "\\ufffd";
        } else if (isControl(code)) {
            out += "\\u";
            for (const int shift : {12, 8, 4, 0}) out += "0123456789abcdef"[code >> shift & 15];
        } else {
            if (code == '"' || code == '\\') out += '\\';
            out += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    out += '"';
}

std::string numberText(double value) {
    if (!std::isfinite(value)) return "null";
    if (value == std::floor(value) && std::abs(value) < 1e15) return fixed(value, 0);
    std::array<char, 32> buffer{};
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr};
}

}  // namespace

Json Json::array(std::initializer_list<Json> items) {
    return std::vector<Json>(items);
}

Json Json::object(std::initializer_list<std::pair<std::string, Json>> members) {
    Json json;
    json.kind_ = Kind::Object;
    for (const auto& [key, value] : members) json.set(key, value);
    return json;
}

void Json::push(Json item) {
    if (kind_ == Kind::Null) kind_ = Kind::Array;
    require(Kind::Array, "a list");
    items_.push_back(std::move(item));
}

void Json::set(const std::string& key, Json value) {
    if (kind_ == Kind::Null) kind_ = Kind::Object;
    if (const Json* existing = find(key)) {
        items_[existing - items_.data()] = std::move(value);
    } else {
        keys_.push_back(key);
        items_.push_back(std::move(value));
    }
}

void Json::require(Kind kind, const char* name) const {
    if (kind_ != kind) fail("expected ", name);
}

bool Json::boolean() const {
    require(Kind::Boolean, "true or false");
    return number_ != 0;
}

double Json::number() const {
    require(Kind::Number, "a number");
    return number_;
}

int Json::integer() const {
    if (number() != std::floor(number_) || std::abs(number_) > std::numeric_limits<int>::max()) {
        fail("expected a whole number, not ", number_);
    }
    return static_cast<int>(number_);
}

const std::string& Json::text() const {
    require(Kind::String, "text");
    return text_;
}

const std::vector<Json>& Json::items() const {
    if (kind_ != Kind::Object) require(Kind::Array, "a list");
    return items_;
}

const std::vector<std::string>& Json::keys() const {
    require(Kind::Object, "an object");
    return keys_;
}

const Json* Json::find(std::string_view key) const {
    const auto found = std::find(keys().begin(), keys().end(), key);
    return found == keys_.end() ? nullptr : &items_[found - keys_.begin()];
}

const Json& Json::at(std::string_view key) const {
    const Json* value = find(key);
    if (value == nullptr) fail("the field '", key, "' is missing");
    return *value;
}

std::string Json::dump() const {
    std::string out;
    write(out, 0);
    return out;
}

void Json::write(std::string& out, int depth) const {
    if (kind_ == Kind::Null) out += "null";
    if (kind_ == Kind::Boolean) out += boolean() ? "true" : "false";
    if (kind_ == Kind::Number) out += numberText(number_);
    if (kind_ == Kind::String) writeString(out, text_);
    if (kind_ != Kind::Array && kind_ != Kind::Object) return;

    const bool named = kind_ == Kind::Object;
    const bool oneLine = items_.empty() || (!named && items_.front().kind_ == Kind::Number);
    const auto newLine = [&](int level) { out.append("\n").append(2 * level, ' '); };
    out += named ? '{' : '[';
    for (std::size_t i = 0; i < items_.size(); ++i) {
        if (i > 0) out += oneLine ? ", " : ",";
        if (!oneLine) newLine(depth + 1);
        if (named) {
            writeString(out, keys_[i]);
            out += ": ";
        }
        items_[i].write(out, depth + 1);
    }
    if (!oneLine) newLine(depth);
    out += named ? '}' : ']';
}

}  // namespace myofield
