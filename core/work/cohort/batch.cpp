#include "core/work/cohort/batch.hpp"

#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/files/guard.hpp"
#include "core/work/cohort/rows.hpp"
#include "core/work/cohort/supervisor.hpp"
#include "core/work/cohort/table_files.hpp"

namespace myofield::cohort {
namespace {

/// A pass can find several exams in an input, and a reader can save a project during any pass. What
/// is still out of date after this many is named as missing.
constexpr int mostPasses = 4;

std::string timeLeft(double seconds) {
    if (seconds < 90) return fixed(std::ceil(seconds), 0) + " s";
    return seconds < 5400 ? fixed(seconds / 60, 0) + " min" : fixed(seconds / 3600, 1) + " h";
}

std::string resultText(const Record& record) {
    if (record.failed()) return "failed: " + record.cell("reason");
    if (!record.exams.empty()) return concat(record.exams.size(), " exams, each to get a row");
    if (record.cell("usable") == "false") return "not usable: " + record.cell("reason");
    const std::string ef = record.cell("lv_ef_percent");
    return concat("LV EDV ", record.cell("lv_edv_ml"), " ml",
                  ef.empty() ? "" : concat(", EF ", ef, '%'));
}

std::vector<Row> rowsOfShard(const Cohort& cohort, Shard shard, const Options& options,
                             const ResultsFolder& folder, bool restamp) {
    std::vector<Row> rows;
    for (std::size_t i = 0; i < cohort.entries.size(); ++i) {
        if (!shard.holds(i)) continue;
        std::ranges::move(rowsOf(cohort.entries[i], options, folder, restamp),
                          std::back_inserter(rows));
    }
    return rows;
}

void refuseOtherOptions(const std::vector<Row>& rows) {
    const auto other = std::ranges::find(rows, Row::State::OtherOptions, &Row::state);
    if (other == rows.end()) return;
    fail("cannot add to the results of ", other->entry.id, ": ", other->why,
         ": give the same options, another folder, or --replace");
}

/// Notes what the study's files hold, just before they are read.
Analyst withChecksums(Analyst analyst) {
    analyst.load = [load = analyst.load](const Entry& entry) -> Analyst::Solve {
        const std::string contents = contentsChecksum(entry);
        return [contents, solve = load(entry)] {
            StudyResult result = solve();
            result.record.contents = contents;
            return result;
        };
    };
    return analyst;
}

/// One run over a shard.
struct BatchRun {
    const Batch& batch;
    const ResultsFolder& folder;
    Tally& tally;
    std::set<std::string> failedNow;  ///< by name

    /// Studies that were under way when a run died come last and one by one, the longest waiting
    /// first: one that takes the whole run down with it then holds up no other.
    std::deque<Task> tasksFor(const std::vector<Row>& rows) const {
        std::deque<Task> tasks;
        std::multimap<std::int64_t, const Entry*> last;
        for (const Row& row : rows) {
            if (row.state == Row::State::Analysed) continue;
            if (row.state == Row::State::Failed && failedNow.contains(row.entry.name)) continue;
            if (row.state == Row::State::Outdated) {
                batch.say(concat(row.entry.id, " will be done again: ", row.why));
            }
            if (const std::optional<std::int64_t> since = folder.unfinishedSince(row.entry)) {
                last.emplace(*since, &row.entry);
            } else if (row.state == Row::State::Failed) {
                last.emplace(INT64_MIN, &row.entry);
            } else {
                tasks.push_back({&row.entry});
            }
        }
        for (const auto& waiting : last) tasks.push_back({waiting.second, true});
        return tasks;
    }

    /// Returns what there is to say of it.
    std::string store(const Row& row, StudyResult result) {
        Record& record = result.record;
        record.id = row.entry.id;
        record.options = optionsText(batch.options);
        record.choices = choicesText(row.entry);
        record.stamp = row.stamp;
        if (record.failed()) {
            record.cells["reason"] = withoutInputPaths(record.cell("reason"), row.entry, folder);
            failedNow.insert(row.entry.name);
        }
        try {
            std::ranges::move(folder.finish(row.entry, result, row.project),
                              std::back_inserter(tally.warnings));
        } catch (const io::SavedMeanwhile&) {
            return "its project was saved meanwhile, and is kept";
        }
        return resultText(record);
    }

    void workOff(const std::deque<Task>& tasks, const std::vector<Row>& rows) {
        std::map<const Entry*, const Row*> rowOf;
        for (const Row& row : rows) rowOf[&row.entry] = &row;
        const Stopwatch watch;
        std::size_t left = tasks.size();
        const auto onResult = [&](const Entry& entry, StudyResult result) {
            std::string said;
            try {
                said = store(*rowOf.at(&entry), std::move(result));
            } catch (const Error& error) {
                fail(error.what(), " (", rows.size() - left, " of ", rows.size(),
                     " studies are saved, and the same command resumes)");
            }
            const double each = watch.seconds() / static_cast<double>(tasks.size() - --left);
            const std::string wait = timeLeft(each * static_cast<double>(left));
            batch.say(concat('[', rows.size() - left, '/', rows.size(), "] ", entry.id, ": ", said,
                             left > 0 ? concat(" (about ", wait, " left)") : ""));
        };
        supervise(
            tasks,
            {.hire =
                 [&] { return withChecksums(batch.hire(folder, static_cast<int>(tasks.size()))); },
             .secondsPerStudy = batch.secondsPerStudy,
             .onHired =
                 [&](const std::string& backend, const std::string& cpuReason) {
                     tally.backend = backend;
                     tally.cpuReason = cpuReason;
                 },
             .onBegin = [&](const Entry& entry) { folder.begin(entry); },
             .onResult = onResult});
    }
};

void countRows(const std::vector<Row>& rows, Tally& tally) {
    tally.studies = static_cast<int>(rows.size());
    for (const Row& row : rows) {
        const Problem problem{row.entry.id, row.hasResult() ? row.record.cell("reason") : row.why};
        if (!row.hasResult()) {
            tally.missing.push_back(problem);
        } else if (row.record.failed()) {
            tally.failed.push_back(problem);
        } else if (row.record.cell("usable") == "false") {
            tally.unusable.push_back(problem);
        }
    }
}

/// When a study's id changes, its corrections stay behind under the old one.
void warnOfUnusedWork(const std::vector<Row>& rows, const ResultsFolder& folder, Tally& tally) {
    std::set<std::string> used;
    for (const Row& row : rows) used.insert(ResultsFolder::projectName(row.entry));
    std::error_code absent;
    for (const auto& kept :
         std::filesystem::directory_iterator(folder.pathOf("analyses"), absent)) {
        const std::string name = ResultsFolder::projectName({.name = kept.path().filename()});
        if (used.contains(name) || !holdsPersonsWork(folder.pathOf(name))) continue;
        tally.warnings.push_back(concat(name, " holds someone's work, but no row has that id: ",
                                        "rename its folder if the study's id has changed"));
    }
}

void writeCohortTable(const Cohort& cohort, const std::vector<Row>& rows,
                      const ResultsFolder& folder, Tally& tally) {
    Table table{tableHeadings(cohort)};
    std::vector<std::string> studies;
    for (const Row& row : rows) {
        if (row.hasResult()) studies.push_back(row.entry.name);
        const Record missing{.cells = {{"status", "missing"}, {"reason", row.why}}};
        table.push_back(tableRow(row.entry, row.hasResult() ? row.record : missing));
    }
    tally.table = writeTable(folder, std::move(table), std::move(studies), tally.warnings);
    warnOfUnusedWork(rows, folder, tally);
}

}  // namespace

Tally runBatch(const Cohort& cohort, const Batch& batch, const std::string& output) {
    ResultsFolder folder(output);
    folder.refuseInputs(cohort);
    if (!folder.claim(batch.shard)) {
        batch.say("This file system has no locks: see to it that no other batch uses the folder");
    }
    if (batch.shard.count == 1) folder.tidy();

    std::vector<Row> rows = rowsOfShard(cohort, batch.shard, batch.options, folder, true);
    if (!batch.replace) refuseOtherOptions(rows);
    Tally tally{.resumed =
                    static_cast<int>(std::ranges::count(rows, Row::State::Analysed, &Row::state))};
    if (tally.resumed > 0) {
        batch.say(concat("Resuming: ", tally.resumed, " of ", rows.size(), " studies are done"));
    }
    BatchRun run{batch, folder, tally};
    for (int pass = 0; pass < mostPasses; ++pass) {
        const std::deque<Task> tasks = run.tasksFor(rows);
        if (tasks.empty()) break;
        if (!std::ranges::all_of(rows, &Row::hasResult)) retireTable(folder, tally.warnings);
        run.workOff(tasks, rows);
        rows = rowsOfShard(cohort, batch.shard, batch.options, folder, true);
    }
    countRows(rows, tally);
    if (batch.shard.count == 1) writeCohortTable(cohort, rows, folder, tally);
    return tally;
}

Tally mergeResults(const Cohort& cohort, const Options& options, const std::string& output) {
    if (!holdsResults(output)) fail("there is nothing to merge: no batch has run in ", output);
    ResultsFolder folder(output);
    folder.create();
    folder.tidy();
    const std::vector<Row> rows = rowsOfShard(cohort, {}, options, folder, false);
    Tally tally;
    countRows(rows, tally);
    writeCohortTable(cohort, rows, folder, tally);
    return tally;
}

void refuseMixing(const Cohort& cohort, const Options& options, const std::string& output) {
    refuseOtherOptions(rowsOfShard(cohort, {}, options, ResultsFolder(output), false));
}

}  // namespace myofield::cohort
