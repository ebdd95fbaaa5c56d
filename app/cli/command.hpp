#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/parameters.hpp"
#include "core/base/registry.hpp"

namespace myofield::cli {

class Arguments;

struct Flag {
    std::string name;   ///< without its dashes; "output" is also -o
    std::string value;  ///< its placeholder in the help; empty if it takes none
    std::string help;
};

/// A method's parameters, each of which is a flag.
struct ParameterGroup {
    std::string title;
    ParameterSet parameters;
};

/// What a command has to say when it ends.
struct Reply {
    /// Printed with --json. `backend`, `seconds` and `warnings` are added where missing.
    Json fields = Json::object();
    /// Printed otherwise.
    std::string text;
    /// If set, the command fails with this line after the reply is printed.
    std::string failure;
};

/// One declaration gives a command its parsing, its help and its reference page. Each file in
/// commands/ adds one to Registry<Command>.
struct Command {
    std::string name;
    std::string summary;
    /// Their placeholders. The last may end in "..." to take any number, none included.
    std::vector<std::string> operands;
    /// Beyond --json, --backend, --threads and --help, which every command takes.
    std::vector<Flag> flags;
    /// Optional. A function, since other registries fill in no fixed order.
    std::function<std::vector<ParameterGroup>()> parameters;
    std::function<Reply(const Arguments&)> run;
};

const std::vector<Flag>& commonFlags();

}  // namespace myofield::cli
