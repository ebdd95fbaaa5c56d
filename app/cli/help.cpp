#include "app/cli/help.hpp"

#include "core/base/text.hpp"

namespace myofield::cli {
namespace {

using Rows = std::vector<std::pair<std::string, std::string>>;

Rows flagRows(const std::vector<Flag>& flags) {
    Rows rows;
    for (const Flag& flag : flags) {
        rows.emplace_back(concat(flag.name == "output" ? "-o" : "--" + flag.name,
                                 flag.value.empty() ? "" : " ", flag.value),
                          flag.help);
    }
    return rows;
}

Rows parameterRows(const ParameterSet& parameters) {
    Rows rows;
    for (const Parameter& parameter : parameters.all()) {
        rows.emplace_back(
            concat("--", parameter.name, " ", parameter.valueText(parameter.defaultValue)),
            concat(parameter.help, " (", parameter.rangeText(), ")"));
    }
    return rows;
}

std::string asColumns(const Rows& rows) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row.first.size());
    std::string text;
    for (const auto& [term, help] : rows) {
        text += concat("  ", term, std::string(width + 2 - term.size(), ' '), help, "\n");
    }
    return text;
}

std::string asTable(const Rows& rows) {
    if (rows.empty()) return "";
    const auto cell = [](const std::string& text) { return join(split(text, '|'), "\\|"); };
    std::string text = "\n| flag | meaning |\n|---|---|\n";
    for (const auto& [term, help] : rows)
        text += concat("| `", cell(term), "` | ", cell(help), " |\n");
    return text;
}

std::string usageLine(const Command& command) {
    std::string line = "myofield-cli " + command.name;
    for (const std::string& operand : command.operands) {
        line += operand.ends_with("...") ? concat(" [", operand, "]") : " " + operand;
    }
    return line + " [flags]";
}

std::string parameterSections(const Command& command, std::string (*layOut)(const Rows&)) {
    if (!command.parameters) return "";
    std::string text;
    for (const ParameterGroup& group : command.parameters()) {
        text += concat("\n", group.title, ", with the defaults:\n",
                       layOut(parameterRows(group.parameters)));
    }
    return text;
}

}  // namespace

std::string overviewHelp() {
    Rows rows;
    for (const Command& command : Registry<Command>::all()) {
        rows.emplace_back(command.name, command.summary);
    }
    return "Myofield analyses cardiac MRI. It is research software, not a medical device.\n\n"
           "Usage: myofield-cli COMMAND [flags]\n\n" +
           asColumns(rows) + "\n'myofield-cli COMMAND --help' describes a command.\n";
}

std::string commandHelp(const Command& command) {
    Rows rows = flagRows(command.flags);
    for (auto& row : flagRows(commonFlags())) rows.push_back(std::move(row));
    return concat(command.summary, "\n\nUsage: ", usageLine(command), "\n\n", asColumns(rows),
                  parameterSections(command, asColumns));
}

std::string referencePage() {
    std::string page =
        "# Command reference\n\n`myofield-cli --reference` writes this page. "
        "[Command line](command-line.md) has the conventions and examples.\n\n"
        "Every command takes these flags:\n" +
        asTable(flagRows(commonFlags()));
    for (const Command& command : Registry<Command>::all()) {
        page +=
            concat("\n## ", command.name, "\n\n", command.summary, ".\n\n    ", usageLine(command),
                   "\n", asTable(flagRows(command.flags)), parameterSections(command, asTable));
    }
    return page;
}

}  // namespace myofield::cli
