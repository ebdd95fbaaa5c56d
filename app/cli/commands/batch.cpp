#include "core/work/cohort/batch.hpp"

#include <filesystem>

#include "app/cli/report_flags.hpp"
#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/compute/host_memory.hpp"
#include "core/compute/installation.hpp"
#include "core/formats/files/output.hpp"
#include "core/methods/network/model.hpp"
#include "core/work/cohort/slurm_script.hpp"
#include "core/work/cohort/table_files.hpp"

namespace myofield::cli {
namespace {

namespace fs = std::filesystem;

/// Those that the jobs of --slurm are given too.
std::vector<Flag> batchJobFlags() {
    return {{"output", "DIR", "The folder for table.csv and sheets/; a run resumes what it holds"},
            {"keep", "", "Also keep what analyze writes of each study, in analyses/"},
            papillaryFlag(),
            noStrainFlag(),
            modelFlag(),
            {"root", "DIR", "Where a manifest's paths start; by default its own folder"},
            {"encoding", "NAME", "A manifest's, if not UTF-8 or UTF-16: windows-1252, say"},
            {"replace", "", "Analyse again the studies that were analysed with other options"},
            {"time-limit", "SECONDS", "A study that takes longer fails; 3600 by default"},
            {"strict", "", "Exit with status 1 if any study failed"}};
}

std::vector<Flag> batchFlags() {
    std::vector<Flag> flags = batchJobFlags();
    flags.insert(
        flags.end(),
        {{"list", "", "Only print the studies, as they were understood"},
         {"slurm", "TASKS", "Only write submit.sh, which runs the batch as a Slurm job array"},
         {"shard", "I/N|slurm", "Analyse part I of N, or this array task's part"},
         {"merge", "", "Only write the table, from the studies that are done"}});
    return flags;
}

cohort::Batch batchFrom(const Arguments& arguments) {
    std::vector<std::string> modes;
    for (const char* mode : {"list", "slurm", "shard", "merge"}) {
        if (arguments.has(mode)) modes.push_back(concat("--", mode));
    }
    if (modes.size() > 1) throw UsageError(join(modes, " and ") + " do not go together");

    cohort::Batch batch{
        .options = {.analysis = arguments.parameters(analysis::parameters().defaults()),
                    .papillary = papillaryChoice(arguments).value_or(study::Papillary::Cavity),
                    .model = modelChoice(arguments).value_or("auto"),
                    .withStrain = !arguments.has("no-strain"),
                    .keep = arguments.has("keep")},
        .shard = cohort::parseShard(arguments.text("shard").value_or("1/1")),
        .replace = arguments.has("replace"),
        .say = [](const std::string& line) { tell(printable(line)); }};
    if (const auto model = network::chooseModel(batch.options.model)) {
        batch.options.modelDigest = model->digest();
    }
    batch.hire = [&arguments, options = batch.options](const cohort::ResultsFolder& folder,
                                                       int studies) {
        const Backend backend = arguments.backend();
        // On the CPU, each of many threads would keep the network's large buffers.
        if (backend.gpu() != nullptr) keepFreedMemory();
        return cohort::makeAnalyst(options, folder, backend, studies);
    };
    if (const std::optional<std::string> limit = arguments.text("time-limit")) {
        batch.secondsPerStudy = parseNumber(*limit).value_or(0);
        if (!(batch.secondsPerStudy > 0)) {
            throw UsageError(concat("--time-limit needs a number above 0, not '", *limit, "'"));
        }
    }
    return batch;
}

cohort::Cohort cohortFrom(const Arguments& arguments, const std::string& output) {
    const std::string& input = arguments.operands().at(0);
    std::error_code ignored;
    if (fs::equivalent(input, output, ignored)) {
        fail("cannot write ", output,
             ": results need a folder of their own, which may lie within it");
    }
    for (const char* table :
         {cohort::wholeTableName, cohort::partialTableName, cohort::previousTableName}) {
        if (!output.empty() && fs::equivalent(input, fs::path(output) / table, ignored)) {
            fail("cannot write ", input, ": it is the input, which is never changed");
        }
    }
    if (fs::is_directory(input, ignored)) return cohort::readFolder(input, output);
    return cohort::readManifest(
        input, {arguments.text("root").value_or(""), arguments.text("encoding").value_or("UTF-8")});
}

Reply listStudies(const cohort::Cohort& studies) {
    Reply reply;
    Json list = Json::array();
    for (const cohort::Entry& entry : studies.entries) {
        std::error_code ignored;
        const bool found = fs::exists(entry.input, ignored);
        const std::string choices = cohort::choicesText(entry);
        std::string line = concat(entry.id, ": ", entry.input, found ? "" : " (not there)",
                                  choices.empty() ? "" : ", ", choices);
        if (!entry.labels.empty()) line += ", labels " + entry.labels;
        for (std::size_t i = 0; i < entry.extras.size(); ++i) {
            line += concat(" | ", studies.extraColumns[i], ": ", entry.extras[i]);
        }
        reply.text += printable(line) + '\n';
        list.push_back(Json::object({{"id", entry.id},
                                     {"path", entry.input},
                                     {"found", found},
                                     {"labels", entry.labels},
                                     {"choices", choices},
                                     {"extra_cells", entry.extras}}));
    }
    reply.fields = Json::object({{"list", list}, {"extra_columns", studies.extraColumns}});
    return reply;
}

Reply writeSubmitScript(const Arguments& arguments, const cohort::Cohort& studies,
                        const cohort::Batch& batch, const std::string& output,
                        std::vector<std::string>& warnings) {
    const int tasks = arguments.integer("slurm").value_or(0);
    if (tasks < 1) throw UsageError(concat("--slurm must be 1 or more, not ", tasks));
    if (!batch.replace) cohort::refuseMixing(studies, batch.options, output);

    const int wanted = std::min(tasks, static_cast<int>(studies.entries.size()));
    cohort::SlurmJob job{.folder = fs::current_path(),
                         .command = {installFolder() / "bin/myofield-cli", "batch",
                                     fs::absolute(arguments.operands().at(0))},
                         .logs = fs::absolute(output) / "logs",
                         .tasks = std::min(wanted, cohort::SlurmJob::mostTasks),
                         .cores = arguments.threads()};
    std::vector<Flag> flags = batchJobFlags();
    flags.insert(flags.end(), commonFlags().begin(), commonFlags().end());
    for (const Flag& flag : flags) {
        if (const auto value = arguments.text(flag.name); value && flag.name != "json") {
            job.command.push_back(concat("--", flag.name, flag.value.empty() ? "" : "=", *value));
        }
    }
    for (const Parameter& parameter : batch.options.analysis.all()) {
        if (parameter.value == parameter.defaultValue) continue;
        job.command.push_back(
            concat("--", parameter.name, '=', parameter.valueText(parameter.value)));
    }

    if (job.tasks < wanted) {
        warnings.push_back(concat("Slurm takes at most ", job.tasks,
                                  " tasks in an array by default, ",
                                  "so the studies are shared among that many"));
    }

    cohort::ResultsFolder folder(output);
    folder.refuseInputs(studies);
    folder.create();
    const std::string script = folder.pathOf("submit.sh");
    io::OutputSet files;
    files.addFolder(job.logs);
    files.add(script, cohort::slurmScript(job));
    files.commit();
    return {
        Json::object({{"script", script}, {"tasks", job.tasks}}),
        concat("Wrote a job array of ", job.tasks, " tasks for ", studies.entries.size(),
               " studies. Submit it with: sh ", cohort::shellWord(script), " [sbatch options]")};
}

Json problemList(const std::vector<cohort::Problem>& problems) {
    Json list = Json::array();
    for (const auto& problem : problems) {
        list.push_back(Json::object({{"id", problem.id}, {"reason", problem.reason}}));
    }
    return list;
}

Reply tallyReply(const cohort::Tally& tally, bool strict) {
    const std::size_t analysed = tally.studies - tally.failed.size() - tally.missing.size();
    Reply reply{Json::object({{"studies", tally.studies},
                              {"analysed", analysed},
                              {"resumed", tally.resumed},
                              {"failed", problemList(tally.failed)},
                              {"unusable", problemList(tally.unusable)},
                              {"missing", problemList(tally.missing)},
                              {"table", tally.table.empty() ? Json() : Json(tally.table)}})};
    if (!tally.backend.empty()) reply.fields["backend"] = tally.backend;
    if (!tally.cpuReason.empty()) {
        tell("Ran on the CPU: " + tally.cpuReason);
        reply.fields["cpu_reason"] = tally.cpuReason;
    }
    for (const auto& study : tally.missing) {
        reply.text += concat("Missing: ", study.id, ": ", study.reason, '\n');
    }
    reply.text += concat(
        "Analysed ", analysed, " of ", tally.studies, " studies; ", tally.failed.size(), " failed",
        tally.unusable.empty() ? "" : concat("; ", tally.unusable.size(), " not usable"), '\n',
        tally.table.empty() ? "Once every shard is done, --merge writes the table"
                            : "Wrote " + tally.table);
    if (!tally.missing.empty()) {
        reply.failure = concat("the table is not whole: ", tally.missing.size(), " of ",
                               tally.studies, " studies are missing, the first being ",
                               tally.missing[0].id, " (", tally.missing[0].reason, ")");
    } else if (!tally.failed.empty() && (strict || (analysed == 0 && !tally.table.empty()))) {
        reply.failure =
            concat(tally.failed.size(), " of ", tally.studies, " studies failed, the first being ",
                   tally.failed[0].id, " (", tally.failed[0].reason, ")");
    }
    return reply;
}

void addFirstFew(const std::vector<std::string>& lines, const char* kind,
                 std::vector<std::string>& warnings) {
    constexpr std::size_t mostNamed = 10;
    std::copy_n(lines.begin(), std::min(lines.size(), mostNamed), std::back_inserter(warnings));
    if (lines.size() <= mostNamed) return;
    warnings.push_back(concat("and ", lines.size() - mostNamed, " more ", kind));
}

Reply runBatchCommand(const Arguments& arguments) {
    const cohort::Batch batch = batchFrom(arguments);
    const std::string output = arguments.has("list") ? arguments.text("output").value_or("")
                                                     : arguments.required("output");
    const cohort::Cohort studies = cohortFrom(arguments, output);

    std::vector<std::string> skipped;
    skipped.reserve(studies.skipped.size());
    for (const auto& [file, why] : studies.skipped)
        skipped.push_back(concat("skipped ", file, ": ", why));
    std::vector<std::string> warnings = studies.warnings;
    addFirstFew(skipped, "skipped files", warnings);

    Reply reply;
    if (arguments.has("list")) {
        reply = listStudies(studies);
    } else if (arguments.has("slurm")) {
        reply = writeSubmitScript(arguments, studies, batch, output, warnings);
    } else {
        const cohort::Tally tally = arguments.has("merge")
                                        ? cohort::mergeResults(studies, batch.options, output)
                                        : cohort::runBatch(studies, batch, output);
        for (const auto& study : tally.failed)
            warnings.push_back(concat(study.id, " failed: ", study.reason));
        for (const auto& study : tally.unusable)
            warnings.push_back(concat(study.id, " is not usable: ", study.reason));
        addFirstFew(tally.warnings, "files that are kept like these", warnings);
        reply = tallyReply(tally, arguments.has("strict"));
    }
    reply.fields["warnings"] = warnings;
    return reply;
}

const Registry<Command>::Add batchCommand({
    .name = "batch",
    .summary = "Analyse a folder of studies or a CSV manifest into one table and a sheet per study",
    .operands = {"COHORT"},
    .flags = batchFlags(),
    .parameters = analysisParameterGroups,
    .run = runBatchCommand,
});

}  // namespace
}  // namespace myofield::cli
