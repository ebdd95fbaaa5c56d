#include <csignal>
#include <cstdio>

#include "app/cli/arguments.hpp"
#include "app/cli/completion.hpp"
#include "app/cli/help.hpp"
#include "app/cli/output_rules.hpp"
#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/base/stopwatch.hpp"
#include "core/compute/host_memory.hpp"
#include "core/formats/files/interruption.hpp"

namespace myofield::cli {
namespace {

void print(const std::string& text) {
    if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
        fail("cannot write to standard output");
    }
}

void runCommand(const Command& command, const Arguments& arguments) {
    const Stopwatch watch;
    if (command.name != "batch") keepFreedMemory();  // which decides by its back end
    static io::OutputGuard guard(outputRules(command, arguments));
    io::programGuard() = &guard;
    Reply reply = command.run(arguments);
    const Json fallbacks = Json::object(
        {{"backend", "cpu"}, {"seconds", watch.seconds()}, {"warnings", Json::array()}});
    for (const auto& [key, value] : fallbacks.items()) {
        if (!reply.fields.contains(key)) reply.fields[key] = value;
    }
    for (const std::string& warning : guard.warnings) reply.fields["warnings"].push_back(warning);
    // Said only now, so that a failure stays one line.
    if (!arguments.fallbackReason().empty()) {
        tell("Ran on the CPU: " + arguments.fallbackReason());
        reply.fields["cpu_reason"] = arguments.fallbackReason();
    }
    for (const Json& warning : reply.fields.at("warnings")) {
        tell("Warning: " + printable(warning.get<std::string>()));
    }
    if (!reply.text.empty() && !reply.text.ends_with('\n')) reply.text += '\n';
    print(arguments.has("json") ? jsonText(reply.fields) + '\n' : printableLines(reply.text));
    if (!reply.failure.empty()) fail(reply.failure);
}

void dispatch(int count, char** words) {
    if (count < 2) throw UsageError("no command given");
    const std::string first = words[1];
    if (first == "--help" || first == "-h" || first == "help") return print(overviewHelp());
    if (first == "--version") return print("Myofield " MYOFIELD_VERSION "\n");
    if (first == "--reference") return print(referencePage());
    if (first == "--complete") return print(completions({words + 2, words + count}));

    const Command* command = Registry<Command>::find(first);
    if (command == nullptr) throw UsageError(concat("there is no command '", first, "'"));
    const Arguments arguments(*command, count - 1, words + 1);
    if (arguments.has("help")) return print(commandHelp(*command));
    runCommand(*command, arguments);
}

}  // namespace
}  // namespace myofield::cli

int main(int count, char** words) {
    using namespace myofield;
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which is cleaned up
    io::deferInterruptsWhileWriting();
    try {
        cli::dispatch(count, words);
        return 0;
    } catch (const UsageError& error) {
        cli::tell(concat("myofield-cli: ", describe(error), " (see --help)"));
        return 2;
    } catch (const std::exception& error) {
        cli::tell("myofield-cli: " + describe(error));
        return 1;
    }
}
