#include "app/cli/arguments.hpp"
#include "checks/conformance/conformance.hpp"
#include "core/base/error.hpp"
#include "core/compute/small_card.hpp"

namespace myofield::cli {
namespace {

Reply runSelftest(const Arguments& arguments) {
    const auto checks = Registry<conformance::Check>::startingWith(arguments.operands());
    const std::vector<Backend> backends = arguments.backends();
    Json results = Json::array();
    std::vector<std::string> failed;
    const auto runChecks = [&](const Backend& backend, bool smallCard) {
        for (const conformance::Check* check : checks) {
            const std::string name = concat(check->name, " on the ", backend.name(),
                                            smallCard ? " with 64 KB of shared memory" : "");
            const std::string problem = conformance::failureOf(*check, backend);
            tell(problem.empty() ? "pass  " + name : concat("FAIL  ", name, ": ", problem));
            if (!problem.empty()) failed.push_back(name);
            results.push_back(Json::object({{"name", check->name},
                                            {"backend", backend.name()},
                                            {"small_shared_memory", smallCard},
                                            {"passed", problem.empty()},
                                            {"problem", problem}}));
        }
    };
    for (const Backend& backend : backends) {
        runChecks(backend, false);
        if (backend.gpu() == nullptr) continue;
        const auto imitation = SmallCard::imitateOn(*backend.gpu());
        runChecks(backend, true);
    }
    const std::size_t passed = results.size() - failed.size();
    return {Json::object({{"backend", backends.back().name()},
                          {"device", backends.back().description()},
                          {"passed", passed},
                          {"failed", failed.size()},
                          {"checks", results}}),
            concat(passed, " passed, ", failed.size(), " failed"),
            failed.empty() ? "" : "these checks failed: " + join(failed, ", ")};
}

const Registry<Command>::Add selftestCommand({
    .name = "selftest",
    .summary = "Check every solver, or those named, on every back end present",
    .operands = {"NAME..."},
    .run = runSelftest,
});

}  // namespace
}  // namespace myofield::cli
