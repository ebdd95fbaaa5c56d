#include "app/cli/completion.hpp"

#include <optional>
#include <set>

#include "app/cli/command.hpp"
#include "core/base/text.hpp"

namespace myofield::cli {
namespace {

using Offers = std::set<std::string>;

struct Option {
    std::string word;
    bool takesValue = true;
    std::vector<std::string> choices;
};

/// A placeholder such as "cpu|gpu" lists its own choices.
std::vector<std::string> choicesIn(const std::string& placeholder) {
    if (placeholder.find('|') == std::string::npos) return {};
    return split(placeholder, '|');
}

std::vector<Option> optionsOf(const Command& command) {
    std::vector<Option> options;
    for (const std::vector<Flag>* flags : {&command.flags, &commonFlags()}) {
        for (const Flag& flag : *flags) {
            options.push_back({"--" + flag.name, !flag.value.empty(), choicesIn(flag.value)});
            if (flag.name == "output") options.push_back({"-o"});
        }
    }
    if (!command.parameters) return options;
    for (const ParameterGroup& group : command.parameters()) {
        for (const Parameter& parameter : group.parameters.all()) {
            const bool isSwitch = parameter.kind == Parameter::Kind::Switch;
            options.push_back(
                {"--" + parameter.name, true, isSwitch ? split("on|off", '|') : parameter.choices});
        }
    }
    return options;
}

/// Absent unless `word` is a flag that takes a value. Several methods may share its name.
std::optional<Offers> valuesFor(const std::vector<Option>& options, const std::string& word) {
    std::optional<Offers> values;
    for (const Option& option : options) {
        if (option.word != word || !option.takesValue) continue;
        if (!values) values.emplace();
        values->insert(option.choices.begin(), option.choices.end());
    }
    return values;
}

Offers offersAfter(const std::vector<std::string>& words, bool wantsFlag) {
    Offers offers;
    if (words.empty()) {
        if (wantsFlag) return {"--help", "--version"};
        for (const Command& command : Registry<Command>::all()) offers.insert(command.name);
        return offers;
    }
    const Command* command = Registry<Command>::find(words.front());
    if (command == nullptr) return {};
    const std::vector<Option> options = optionsOf(*command);
    if (auto values = valuesFor(options, words.back())) return *values;
    if (wantsFlag) {
        for (const Option& option : options) offers.insert(option.word);
        return offers;
    }
    std::size_t operand = 0;
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (!words[i].starts_with('-') && !valuesFor(options, words[i - 1])) ++operand;
    }
    if (operand >= command->operands.size()) return {};
    for (const std::string& choice : choicesIn(command->operands[operand])) offers.insert(choice);
    return offers;
}

}  // namespace

std::string completions(std::vector<std::string> words) {
    std::string typed;
    if (!words.empty()) {
        typed = words.back();
        words.pop_back();
    }
    std::erase(words, "=");  // Bash splits --flag=value into three words
    std::string lines;
    for (const std::string& offer : offersAfter(words, typed.starts_with('-'))) {
        if (offer.starts_with(typed)) lines += offer + '\n';
    }
    return lines;
}

}  // namespace myofield::cli
