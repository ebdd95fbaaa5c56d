#include "core/base/parameters.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"

namespace myofield {
namespace {

[[noreturn]] void refuse(const Parameter& parameter, std::string_view given) {
    const char* what = "";
    if (parameter.kind == Parameter::Kind::Real) what = "a number from ";
    if (parameter.kind == Parameter::Kind::Integer) what = "a whole number from ";
    throw UsageError(
        concat(parameter.name, " must be ", what, parameter.rangeText(), ", not '", given, "'"));
}

std::vector<std::string> namedValues(const Parameter& parameter) {
    if (parameter.kind == Parameter::Kind::Switch) return {"off", "on"};
    return parameter.choices;
}

}  // namespace

std::string Parameter::valueText(double of) const {
    const std::vector<std::string> names = namedValues(*this);
    if (!names.empty()) return names.at(static_cast<std::size_t>(of));
    return kind == Kind::Integer ? fixed(of, 0) : toText(of);
}

std::string Parameter::rangeText() const {
    const std::vector<std::string> names = namedValues(*this);
    if (!names.empty()) return join(names, " or ");
    return concat(valueText(minimum), " to ", valueText(maximum), unit.empty() ? "" : " ", unit);
}

const Parameter* ParameterSet::find(std::string_view name) const {
    for (const Parameter& parameter : parameters_) {
        if (parameter.name == name) return &parameter;
    }
    return nullptr;
}

std::size_t ParameterSet::indexOf(std::string_view name) const {
    const Parameter* parameter = find(name);
    if (parameter == nullptr) throw UsageError(concat("there is no parameter '", name, "'"));
    return parameter - parameters_.data();
}

void ParameterSet::set(std::string_view name, double value) {
    Parameter& parameter = parameters_[indexOf(name)];
    const bool inRange = value >= parameter.minimum && value <= parameter.maximum;
    if (!inRange || (parameter.kind != Parameter::Kind::Real && value != std::floor(value))) {
        refuse(parameter, toText(value));
    }
    parameter.value = value;
}

void ParameterSet::setFromText(std::string_view name, std::string_view text) {
    const Parameter& parameter = parameters_[indexOf(name)];
    const std::vector<std::string> names = namedValues(parameter);
    std::optional<double> value;
    if (names.empty()) {
        value = parseNumber(text);
    } else if (const auto found = std::find(names.begin(), names.end(), text);
               found != names.end()) {
        value = static_cast<double>(found - names.begin());
    }
    if (!value) refuse(parameter, text);
    set(name, *value);
}

Json ParameterSet::toJson() const {
    Json values = Json::object();
    for (const Parameter& parameter : parameters_) {
        const bool named = !namedValues(parameter).empty();
        values[parameter.name] = named ? Json(parameter.valueText(parameter.value))
                                 : parameter.kind == Parameter::Kind::Integer
                                     ? Json(std::llround(parameter.value))
                                     : Json(parameter.value);
    }
    return values;
}

void ParameterSet::setFromJson(const Json& values) {
    if (!values.is_object()) fail("expected an object of parameters");
    for (const auto& [name, value] : values.items()) {
        if (find(name) == nullptr) continue;
        if (value.is_string()) {
            setFromText(name, value.get<std::string>());
        } else if (value.is_number()) {
            set(name, value.get<double>());
        } else {
            fail(name, " must be a number or a name");
        }
    }
}

}  // namespace myofield
