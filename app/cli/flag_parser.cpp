// CLI11 is slow to compile, so no other file includes it.
#include "app/cli/flag_parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "core/base/error.hpp"

namespace myofield::cli {
namespace {

void declare(CLI::App& parser, const KnownFlag& flag) {
    std::string names = "--" + flag.name;
    // Several methods may have a parameter of the same name.
    if (parser.get_option_no_throw(names) != nullptr) return;
    if (flag.name == "output") names += ",-o";
    if (flag.name == "help") names += ",-h";
    (flag.takesValue ? parser.add_option(names) : parser.add_flag(names))->take_all();
}

/// CLI11 takes its words last first. It would also give `--flag=` the next word as its value.
std::vector<std::string> wordsForParser(const std::vector<std::string>& words) {
    std::vector<std::string> reversed;
    for (auto word = words.rbegin(); word != words.rend(); ++word) {
        const bool emptyValue = word->starts_with("--") && word->find('=') == word->size() - 1;
        if (emptyValue) reversed.emplace_back();
        reversed.push_back(word->substr(0, word->size() - (emptyValue ? 1 : 0)));
    }
    return reversed;
}

}  // namespace

ParsedWords parseFlags(const std::string& command, const std::vector<KnownFlag>& known,
                       const std::vector<std::string>& words) {
    CLI::App parser;
    parser.set_help_flag();  // help.cpp writes the help
    // Operands are taken from the extras, since CLI11 would read a file named [a,b] as a list.
    parser.allow_extras();
    for (const KnownFlag& flag : known) declare(parser, flag);
    try {
        parser.parse(wordsForParser(words));
    } catch (const CLI::ArgumentMismatch&) {
        throw UsageError(words.back() + " needs a value");
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }

    ParsedWords parsed;
    bool flagsEnded = false;
    for (const std::string& word : parser.remaining()) {
        if (flagsEnded || word.size() < 2 || word[0] != '-') {
            parsed.operands.push_back(word);
        } else if (word == "--") {
            flagsEnded = true;
        } else {
            throw UsageError(concat(command, " has no option ", word));
        }
    }
    for (const CLI::Option* option : parser.get_options()) {
        const std::string& name = option->get_lnames().front();
        const bool isSwitch = option->get_expected_max() == 0;
        for (const std::string& value : option->results()) {
            // Otherwise --replace=no would count as --replace.
            if (isSwitch && value != "true")
                throw UsageError(concat("--", name, " takes no value"));
            parsed.flags.emplace_back(name, isSwitch ? "" : value);
        }
    }
    return parsed;
}

}  // namespace myofield::cli
