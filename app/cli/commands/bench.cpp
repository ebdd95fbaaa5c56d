#include <cstdio>

#include "app/cli/arguments.hpp"
#include "checks/bench/bench.hpp"
#include "checks/timings/measurements.hpp"
#include "core/base/error.hpp"
#include "core/formats/files/output.hpp"

namespace myofield::cli {
namespace {

std::vector<const bench::Benchmark*> chosenBenchmarks(const Arguments& arguments) {
    const std::vector<std::string>& names = arguments.operands();
    auto benchmarks = Registry<bench::Benchmark>::startingWith(names);
    if (arguments.has("exact") && !names.empty()) {
        for (const std::string& name : names) {
            if (Registry<bench::Benchmark>::find(name) == nullptr) {
                throw UsageError(concat("no benchmark is named '", name, "'"));
            }
        }
        std::erase_if(benchmarks, [&](const bench::Benchmark* entry) {
            return std::ranges::count(names, entry->name) == 0;
        });
    }
    if (arguments.has("suite")) {
        std::erase_if(benchmarks, [](const bench::Benchmark* entry) { return !entry->inSuite; });
        if (benchmarks.empty()) throw UsageError("none of those benchmarks is in the suite");
    }
    return benchmarks;
}

Reply listBenchmarks(const std::vector<const bench::Benchmark*>& benchmarks) {
    Reply reply;
    Json listed = Json::array();
    for (const bench::Benchmark* benchmark : benchmarks) {
        reply.text += concat(benchmark->name, ": ", benchmark->help, "\n");
        listed.push_back(Json::object({{"name", benchmark->name},
                                       {"help", benchmark->help},
                                       {"in_suite", benchmark->inSuite}}));
    }
    reply.fields["benchmarks"] = listed;
    return reply;
}

void streamEvent(const char* kind, const Json& content) {
    const std::string line = Json::object({{kind, content}}).dump();
    if (std::puts(line.c_str()) < 0 || std::fflush(stdout) != 0) {
        fail("cannot write to standard output");
    }
}

Reply runBench(const Arguments& arguments) {
    const auto benchmarks = chosenBenchmarks(arguments);
    if (arguments.has("list")) return listBenchmarks(benchmarks);

    bench::Settings settings{.quick = arguments.has("quick"), .size = arguments.integer("size")};
    settings.repeats = arguments.integer("repeats").value_or(settings.repeats);
    if (settings.repeats < 1) throw UsageError("--repeats must be at least 1");
    const bool streaming = arguments.has("stream");
    if (streaming && arguments.has("json")) throw UsageError("give --stream or --json, not both");
    const std::optional<std::string> csv = arguments.text("csv");
    if (csv) io::checkWritable(*csv);

    std::vector<Json> results;
    const auto take = [&](const Json& result) {
        results.push_back(result);
        streaming ? streamEvent("result", result) : tell(bench::resultLine(result));
    };
    const std::vector<Backend> backends = arguments.backends();
    int turn = 0;
    for (const bench::Benchmark* benchmark : benchmarks) {
        for (const Backend& backend : backends) {
            if (streaming) {
                streamEvent("start",
                            Json::object({{"name", benchmark->name},
                                          {"backend", backend.name()},
                                          {"turn", turn++},
                                          {"turns", benchmarks.size() * backends.size()}}));
            }
            benchmark->run(bench::Run(benchmark->name, backend, settings, take));
        }
    }
    if (results.empty()) fail("no benchmark has a case of that size on this back end");
    if (csv) io::writeFile(*csv, timings::measurementsCsv(results));
    Reply reply;
    if (!streaming) reply.text = concat(results.size(), " measurements");
    reply.fields = Json::object({{"backend", backends.back().name()}, {"results", results}});
    return reply;
}

const Registry<Command>::Add benchCommand({
    .name = "bench",
    .summary = "Time every solver, or those named, beside its baseline on every back end present",
    .operands = {"NAME..."},
    .flags = {{"list", "", "Name the benchmarks without running them"},
              {"suite", "", "Only the benchmarks behind the manual's performance table"},
              {"exact", "", "Take each NAME as a whole name, not as the start of several"},
              {"quick", "", "Only the smallest case of each"},
              {"size", "N", "Only the cases with N pixels a side"},
              {"repeats", "N", "The most timed runs behind a median; 5 by default"},
              {"csv", "FILE", "Also write the measurements as CSV, with the GPU's speed-up"},
              {"stream", "", "Print each start and each result as it comes, as a line of JSON"}},
    .run = runBench,
});

}  // namespace
}  // namespace myofield::cli
