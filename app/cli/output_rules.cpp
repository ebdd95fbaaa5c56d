#include "app/cli/output_rules.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/base/error.hpp"

namespace myofield::cli {
namespace {

namespace fs = std::filesystem;

/// Whatever any other flag names is an input, so a new flag is safe without a word here.
bool namesOutput(const std::string& flag) {
    static const std::set<std::string> flags{"output",   "overlay",      "contours",
                                             "warped",   "predicted",    "difference",
                                             "jacobian", "save-lattice", "csv"};
    return flags.contains(flag);
}

/// Whether it is one of the fixed words of a placeholder, as "csv" is of "nifti|csv|FILE".
bool isChoice(const std::string& word, const std::string& placeholder) {
    return word == lowerCase(word) && std::ranges::count(split(placeholder, '|'), word) > 0;
}

/// Whether the folder holds this writer's results without their marks, as after a copy. Files that
/// were edited cannot be told from the others then, so all are set aside rather than refused.
bool holdsUnmarkedResults(const std::string& writer, const fs::path& folder) {
    static const std::map<std::string, std::vector<std::string>> telltales{
        {"analyze", {"report.json", "study.myofield"}},
        {"track", {"fields.lattice"}},
        {"phantom", {"truth.json"}},
        {"brain-phantom", {"image.nii", "truth.nii.gz"}}};
    const auto found = telltales.find(writer);
    return found != telltales.end() && std::ranges::all_of(found->second, [&](const auto& name) {
               std::error_code absent;
               return fs::exists(folder / name, absent) &&
                      !io::OutputGuard::isMarked(folder / name);
           });
}

void refuseEqualNames(const std::vector<std::string>& outputs) {
    std::set<fs::path> taken;
    for (const std::string& output : outputs) {
        std::error_code problem;  // the writer names it better
        const fs::path resolved = fs::weakly_canonical(fs::absolute(output, problem), problem);
        if (!problem && !taken.insert(resolved).second) {
            fail("cannot write ", output, ": two outputs have that name");
        }
    }
}

}  // namespace

io::OutputGuard::Rules outputRules(const Command& command, const Arguments& arguments) {
    // These three take turns on one folder of results.
    const bool reports = command.name == "import" || command.name == "batch";
    io::OutputGuard::Rules rules{.writer = reports ? "analyze" : command.name};
    for (const std::string& operand : arguments.operands()) {
        if (!isChoice(operand, join(command.operands, "|"))) rules.inputs.push_back(operand);
    }
    for (const Flag& flag : command.flags) {
        const std::string path = arguments.text(flag.name).value_or("");
        if (path.empty() || isChoice(path, flag.value)) continue;
        (namesOutput(flag.name)  ? rules.named
         : flag.name == "extend" ? rules.updated
                                 : rules.inputs)
            .push_back(path);
    }
    refuseEqualNames(rules.named);
    rules.setAsideAnywhere =
        command.name == "batch" ||
        holdsUnmarkedResults(rules.writer, arguments.text("output").value_or(""));
    return rules;
}

}  // namespace myofield::cli
