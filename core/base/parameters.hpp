#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/base/json.hpp"

namespace myofield {

/// One setting of a method, as the form, the command line, the help and the project file see it.
struct Parameter {
    enum class Kind { Real, Integer, Switch, Choice };

    std::string name;   ///< the flag, without its dashes
    std::string label;  ///< in the form
    std::string unit;
    std::string help;
    double minimum = 0;
    double maximum = 1;
    std::vector<std::string> choices;  ///< in the order of the enum's values
    bool advanced = false;             ///< folded away in the form

    // A ParameterTable fills these in from the options struct.
    Kind kind = Kind::Real;
    double defaultValue = 0;
    double value = 0;  ///< a choice's index; 0 or 1 for a switch

    std::string valueText(double of) const;
    /// "0 to 10 mm", or the choices.
    std::string rangeText() const;
};

/// A method's parameters with their values, which are always within range: each setter throws a
/// UsageError that names the parameter otherwise.
class ParameterSet {
public:
    void add(Parameter parameter) { parameters_.push_back(std::move(parameter)); }
    const std::vector<Parameter>& all() const { return parameters_; }
    const Parameter* find(std::string_view name) const;

    double get(std::string_view name) const { return parameters_[indexOf(name)].value; }
    void set(std::string_view name, double value);
    /// Takes a number, a choice's name, or on/off.
    void setFromText(std::string_view name, std::string_view text);

    Json toJson() const;
    /// Names that this set does not have are passed over.
    void setFromJson(const Json& values);

private:
    std::size_t indexOf(std::string_view name) const;

    std::vector<Parameter> parameters_;
};

/// Ties parameters to the members of a plain options struct, whose initialisers are the defaults.
template <class Options>
class ParameterTable {
public:
    template <class T, class Owner>
    ParameterTable& add(T Owner::*member, Parameter parameter) {
        using Kind = Parameter::Kind;
        using Stored = std::conditional_t<std::is_enum_v<T>, int, T>;
        if constexpr (std::is_enum_v<T>) {
            parameter.kind = Kind::Choice;
            parameter.maximum = static_cast<double>(parameter.choices.size()) - 1;
        } else if constexpr (std::is_integral_v<T>) {
            parameter.kind = std::is_same_v<T, bool> ? Kind::Switch : Kind::Integer;
        }
        const auto read = [member](const Options& options) {
            return static_cast<double>(static_cast<Stored>(options.*member));
        };
        const auto write = [member](Options& options, double value) {
            options.*member = static_cast<T>(static_cast<Stored>(value));
        };
        parameter.value = parameter.defaultValue = read(Options());
        bindings_.push_back({parameter.name, read, write});
        defaults_.add(std::move(parameter));
        return *this;
    }

    const ParameterSet& defaults() const { return defaults_; }

    ParameterSet toSet(const Options& options) const {
        ParameterSet set = defaults_;
        for (const Binding& binding : bindings_) set.set(binding.name, binding.read(options));
        return set;
    }

    Options toOptions(const ParameterSet& set) const {
        Options options;
        for (const Binding& binding : bindings_) binding.write(options, set.get(binding.name));
        return options;
    }

    /// Throws a UsageError for a value that is NaN or out of range.
    void validate(const Options& options) const { toSet(options); }

private:
    struct Binding {
        std::string name;
        std::function<double(const Options&)> read;
        std::function<void(Options&, double)> write;
    };

    ParameterSet defaults_;
    std::vector<Binding> bindings_;
};

}  // namespace myofield
