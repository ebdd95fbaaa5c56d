#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace myofield {

/// A JSON value whose objects keep their order. It exists so that a build for a compute node needs
/// no JSON library to print its results.
class Json {
public:
    enum class Kind { Null, Boolean, Number, String, Array, Object };

    Json() = default;
    Json(const char* text) : Json(std::string(text)) {}
    Json(std::string text) : kind_(Kind::String), text_(std::move(text)) {}
    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    Json(T value)
        : kind_(std::is_same_v<T, bool> ? Kind::Boolean : Kind::Number),
          number_(static_cast<double>(value)) {}
    template <class T>
    Json(const std::vector<T>& items) : kind_(Kind::Array), items_(items.begin(), items.end()) {}

    static Json array(std::initializer_list<Json> items = {});
    static Json object(std::initializer_list<std::pair<std::string, Json>> members = {});

    /// Adds to an array, or replaces or adds a member of an object. Null becomes either.
    void push(Json item);
    void set(const std::string& key, Json value);

    // Each reader throws an Error if the value is of another kind.
    Kind kind() const { return kind_; }
    bool boolean() const;
    double number() const;
    int integer() const;
    const std::string& text() const;
    /// An array's items, or an object's values in the order of keys().
    const std::vector<Json>& items() const;
    const std::vector<std::string>& keys() const;
    const Json* find(std::string_view key) const;
    const Json& at(std::string_view key) const;

    /// Indented UTF-8. Numbers that are not finite become null, and invalid bytes U+FFFD.
    std::string dump() const;

private:
    void require(Kind kind, const char* name) const;
    void write(std::string& out, int depth) const;

    Kind kind_ = Kind::Null;
    double number_ = 0;
    std::string text_;
    std::vector<std::string> keys_;
    std::vector<Json> items_;
};

}  // namespace myofield
