#include "core/work/cohort/batch.hpp"

#include <cmath>
#include <map>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/work/cohort/standing.hpp"
#include "core/work/cohort/supervisor.hpp"
#include "core/work/cohort/table.hpp"

namespace myofield::cohort {
namespace {

using StandingKind = Standing::Kind;

[[noreturn]] void refuseOtherOptions(const Entry& entry, const Standing& standing) {
    fail("cannot add to the results of ", entry.id, ": ", standing.why,
         ": give the same options, another folder, or --replace");
}

std::string timeLeft(double seconds) {
    if (seconds < 90) return fixed(std::ceil(seconds), 0) + " s";
    return seconds < 5400 ? fixed(seconds / 60, 0) + " min" : fixed(seconds / 3600, 1) + " h";
}

std::string resultText(const Record& record) {
    if (record.failed()) return "failed: " + record.cell("reason");
    const std::string ef = record.cell("lv_ef_percent");
    return concat("LV EDV ", record.cell("lv_edv_ml"), " ml",
                  ef.empty() ? "" : concat(", EF ", ef, '%'));
}

/// What a run has to do.
struct Agenda {
    std::deque<Task> tasks;
    std::map<const Entry*, std::string> inputs;  ///< fingerprints from before the files are read
    bool outdatesTable = false;
};

/// Studies that were under way when a run died come last and one by one, the longest waiting first:
/// one that takes the whole run down with it then holds up no other.
Agenda planRun(const Cohort& cohort, const Batch& batch, const ResultsFolder& folder,
               Tally& tally) {
    Agenda agenda;
    std::multimap<std::int64_t, const Entry*> last;
    for (std::size_t i = 0; i < cohort.entries.size(); ++i) {
        if (!batch.shard.holds(i)) continue;
        ++tally.studies;
        const Entry& entry = cohort.entries[i];
        const Standing standing = standingOf(entry, batch.options, folder);
        if (standing.kind == StandingKind::Analysed) {
            ++tally.resumed;
            continue;
        }
        if (standing.kind == StandingKind::OtherOptions && !batch.replace)
            refuseOtherOptions(entry, standing);
        if (standing.kind == StandingKind::Outdated) {
            batch.say(concat(entry.id, " will be analysed again: ", standing.why));
        }
        agenda.inputs[&entry] = standing.inputs;
        agenda.outdatesTable = agenda.outdatesTable || !standing.hasRow();
        if (const std::optional<std::int64_t> since = folder.unfinishedSince(entry)) {
            last.emplace(*since, &entry);
        } else if (standing.kind == StandingKind::Failed) {
            last.emplace(INT64_MIN, &entry);
        } else {
            agenda.tasks.push_back({&entry});
        }
    }
    for (const auto& waiting : last) agenda.tasks.push_back({waiting.second, true});
    return agenda;
}

void workOff(const Agenda& agenda, const Batch& batch, const ResultsFolder& folder, Tally& tally) {
    const Stopwatch watch;
    const auto count = static_cast<int>(agenda.tasks.size());
    int done = 0;
    const auto onResult = [&](const Entry& entry, StudyResult result) {
        Record& record = result.record;
        const std::string said = resultText(record);
        record.id = entry.id;
        record.options = optionsText(batch.options);
        record.inputs = agenda.inputs.at(&entry);
        if (record.failed()) {
            record.cells["reason"] = withoutFileNames(record.cell("reason"), entry);
            tally.failed.push_back({entry.id, record.cell("reason")});
        }
        try {
            folder.finish(entry, result);
        } catch (const Error& error) {
            fail(error.what(), " (", tally.resumed + done, " of ", tally.studies,
                 " studies are saved, and the same command resumes)");
        }
        ++done;
        const double left = watch.seconds() / done * (count - done);
        batch.say(concat('[', tally.resumed + done, '/', tally.studies, "] ", entry.id, ": ", said,
                         done < count ? concat(" (about ", timeLeft(left), " left)") : ""));
    };
    supervise(agenda.tasks, {.hire = [&] { return batch.hire(folder); },
                             .secondsPerStudy = batch.secondsPerStudy,
                             .onHired =
                                 [&](const std::string& backend, const std::string& cpuReason) {
                                     tally.backend = backend;
                                     tally.cpuReason = cpuReason;
                                 },
                             .onBegin = [&](const Entry& entry) { folder.begin(entry); },
                             .onResult = onResult});
}

void writeCohortTable(const Cohort& cohort, const Options& options, const ResultsFolder& folder,
                      Tally& tally) {
    tally.failed.clear();
    std::string text = tableHeader(cohort);
    for (const Entry& entry : cohort.entries) {
        Standing standing = standingOf(entry, options, folder);
        if (!standing.hasRow()) {
            tally.missing.push_back({entry.id, standing.why});
            standing.record = {.cells = {{"status", "missing"}, {"reason", standing.why}}};
        } else if (standing.record.failed()) {
            tally.failed.push_back({entry.id, standing.record.cell("reason")});
        }
        text += tableRow(entry, standing.record);
    }
    tally.table = folder.writeTable(text, tally.missing.empty());
}

}  // namespace

Tally runBatch(const Cohort& cohort, const Batch& batch, const std::string& output) {
    ResultsFolder folder(output);
    if (!folder.claim(batch.shard)) {
        batch.say("This file system has no locks: see to it that no other batch uses the folder");
    }
    if (batch.shard.count == 1) folder.tidy();

    Tally tally;
    const Agenda agenda = planRun(cohort, batch, folder, tally);
    if (tally.resumed > 0) {
        batch.say(concat("Resuming: ", tally.resumed, " of ", tally.studies, " studies are done"));
    }
    if (agenda.outdatesTable) folder.retireTable();
    workOff(agenda, batch, folder, tally);
    if (batch.shard.count == 1) writeCohortTable(cohort, batch.options, folder, tally);
    return tally;
}

Tally mergeResults(const Cohort& cohort, const Options& options, const std::string& output) {
    if (!holdsResults(output)) fail("there is nothing to merge: no batch has run in ", output);
    ResultsFolder folder(output);
    folder.create();
    folder.tidy();
    Tally tally{.studies = static_cast<int>(cohort.entries.size())};
    writeCohortTable(cohort, options, folder, tally);
    return tally;
}

void refuseMixing(const Cohort& cohort, const Options& options, const std::string& output) {
    const ResultsFolder folder(output);
    for (const Entry& entry : cohort.entries) {
        const Standing standing = standingOf(entry, options, folder);
        if (standing.kind == StandingKind::OtherOptions) refuseOtherOptions(entry, standing);
    }
}

}  // namespace myofield::cohort
