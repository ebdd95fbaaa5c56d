#include "tests/bench/bench.hpp"
#include "app/cli/arguments.hpp"
#include "core/base/error.hpp"

namespace myofield::cli {
namespace {

Reply listBenchmarks(const std::vector<const bench::Benchmark*>& benchmarks) {
    Reply reply;
    for (const bench::Benchmark* benchmark : benchmarks) {
        reply.text += concat(benchmark->name, ": ", benchmark->help, "\n");
    }
    return reply;
}

Reply runBench(const Arguments& arguments) {
    auto benchmarks = Registry<bench::Benchmark>::startingWith(arguments.operands());
    if (arguments.has("suite")) {
        std::erase_if(benchmarks, [](const bench::Benchmark* entry) { return !entry->inSuite; });
        if (benchmarks.empty()) throw UsageError("none of those benchmarks is in the suite");
    }
    if (arguments.has("list")) return listBenchmarks(benchmarks);

    bench::Settings settings{.quick = arguments.has("quick"), .size = arguments.integer("size")};
    settings.repeats = arguments.integer("repeats").value_or(settings.repeats);
    if (settings.repeats < 1) throw UsageError("--repeats must be at least 1");

    Reply reply;
    Json results = Json::array();
    const std::vector<Backend> backends = arguments.backends();
    for (const bench::Benchmark* benchmark : benchmarks) {
        for (const Backend& backend : backends) {
            benchmark->run(bench::Run(benchmark->name, backend, settings, [&](const Json& result) {
                results.push(result);
                tell(bench::resultLine(result));
            }));
        }
    }
    if (results.items().empty()) fail("no benchmark has a case of that size on this back end");
    reply.text = concat(results.items().size(), " measurements");
    reply.fields = Json::object({{"backend", backends.back().name()}, {"results", results}});
    return reply;
}

const Registry<Command>::Add benchCommand({
    .name = "bench",
    .summary = "Time every solver, or those named, beside its baseline on every back end present",
    .operands = {"NAME..."},
    .flags = {{"list", "", "Name the benchmarks without running them"},
              {"suite", "", "Only the benchmarks behind the manual's performance table"},
              {"quick", "", "Only the smallest case of each"},
              {"size", "N", "Only the cases with N pixels a side"},
              {"repeats", "N", "The most timed runs behind a median; 5 by default"}},
    .run = runBench,
});

}  // namespace
}  // namespace myofield::cli
