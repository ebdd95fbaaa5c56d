#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "core/formats/csv/csv_reader.hpp"
#include "core/formats/files/input.hpp"
#include "core/work/cohort/batch.hpp"
#include "core/work/cohort/table.hpp"
#include "tests/support/cohort_folder.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::cohort;

// Nothing here may start OpenMP, since a batch forks. cli/batch_test.cpp runs real studies.
class CohortTest : public QObject, test::CohortFolder {
    Q_OBJECT

    /// A batch whose `solve` is all the work on a study.
    static Batch pretending(const std::function<void(const Entry&)>& solve) {
        const auto load = [solve](const Entry& entry) -> Analyst::Solve {
            return [solve, &entry] {
                solve(entry);
                return StudyResult{{.cells = {{"status", "ok"}}}};
            };
        };
        return {.hire =
                    [load](const ResultsFolder&, int) {
                        return Analyst{load, "cpu"};
                    },
                .say = [](const std::string&) {}};
    }
    Cohort lettered(std::string_view letters) const {
        for (const char letter : letters) put(concat("letters/", letter, ".nii"));
        return readFolder(at("letters"), at("out"));
    }
    QString statuses(const std::string& table) const {
        std::string text;
        const auto rows = io::parseCsv(io::readFile(at("out/" + table)), ',').rows;
        for (std::size_t i = 1; i < rows.size(); ++i)
            text += concat(rows[i].cells[0], ':', rows[i].cells[1], ' ');
        return QString::fromStdString(text).trimmed();
    }

private Q_SLOTS:
    void init() { startAfresh(); }

    void shardsFollowAnyEvenArray() {
        const auto task = [](int id, int first, int last, int count) {
            for (const auto& [name, value] :
                 {std::pair("ID", id), {"MIN", first}, {"MAX", last}, {"COUNT", count}}) {
                qputenv(concat("SLURM_ARRAY_TASK_", name).c_str(), QByteArray::number(value));
            }
            const Shard shard = parseShard("slurm");
            return std::pair(shard.index, shard.count);
        };
        QCOMPARE(task(0, 0, 7, 8), std::pair(0, 8));
        QCOMPARE(task(13, 5, 17, 4), std::pair(2, 4));
        QCOMPARE(task(9, 9, 9, 1), std::pair(0, 1));
        VERIFY_ERROR(task(2, 1, 8, 3), "evenly spaced");
        VERIFY_ERROR(parseShard("0/4"), "I from 1 to N");
    }

    void aStudyThatCrashesOrHangsCostsOneRow() {
        Batch batch = pretending([](const Entry& entry) {
            if (entry.id == "b") std::raise(SIGKILL);
            if (entry.id == "d") fail("no heart");
        });
        Tally tally = runBatch(lettered("abcde"), batch, at("out"));
        QCOMPARE(statuses("table.csv"), "a:ok b:failed c:ok d:failed e:ok");
        QCOMPARE(tally.failed[0].reason, "its analysis was killed, perhaps for want of memory");

        batch = pretending([](const Entry& entry) {
            if (entry.id == "b") ::pause();
        });
        batch.secondsPerStudy = 1;
        tally = runBatch(readFolder(at("letters"), ""), batch, at("out"));
        QCOMPARE(tally.resumed, 3);
        QCOMPARE(statuses("table.csv"), "a:ok b:failed c:ok d:ok e:ok");
        QCOMPARE(tally.failed[0].reason, "its analysis took more than 1 s");
    }

    void theNextStudyLoadsWhileThisOneIsSolved() {
        Batch batch = pretending({});
        batch.secondsPerStudy = 60;
        batch.hire = [&](const ResultsFolder&, int) {
            return Analyst{
                [&](const Entry& entry) -> Analyst::Solve {
                    put("loaded-" + entry.id);
                    return [&] {
                        while (!has("loaded-b")) ::usleep(1000);
                        return StudyResult{
                            {.cells = {{"status",
                                        has("loaded-d") && entry.id == "a" ? "greedy" : "ok"}}}};
                    };
                },
                "cpu"};
        };
        batch.say = [order = std::string(), this](const std::string& line) mutable {
            put("order", order += line[6]);
        };
        runBatch(lettered("abcd"), batch, at("out"));
        QCOMPARE(statuses("table.csv"), "a:ok b:ok c:ok d:ok");
        QCOMPARE(io::readFile(at("order")), "abcd");
    }

    void lanesSolveAtOnceAndOnlyTheCulpritFails() {
        Batch batch = pretending([&](const Entry& entry) {
            put("solving-" + entry.id);
            while (!has("solving-c")) ::usleep(1000);
            if (entry.id == "b") std::raise(SIGKILL);
        });
        batch.secondsPerStudy = 60;
        batch.hire = [hire = batch.hire](const ResultsFolder& folder, int studies) {
            Analyst analyst = hire(folder, studies);
            analyst.lanes = 3;
            return analyst;
        };
        runBatch(lettered("abcdefghi"), batch, at("out"));
        QCOMPARE(statuses("table.csv"), "a:ok b:failed c:ok d:ok e:ok f:ok g:ok h:ok i:ok");
    }

    void aStudyThatLoadsSlowlyKeepsItsTurn() {
        Batch batch = pretending({});
        batch.hire = [&](const ResultsFolder&, int) {
            const auto load = [&](const Entry& entry) -> Analyst::Solve {
                put("loaded-" + entry.id);
                if (entry.id == "a") {
                    while (!has("loaded-b")) ::usleep(1000);
                    ::usleep(50'000);  // time for b to overtake, if it can
                }
                return [&] {
                    const bool overtaken = entry.id == "a" && has("solving-b");
                    put("solving-" + entry.id);
                    return StudyResult{{.cells = {{"status", overtaken ? "overtaken" : "ok"}}}};
                };
            };
            return Analyst{load, "cpu"};
        };
        runBatch(lettered("abc"), batch, at("out"));
        QCOMPARE(statuses("table.csv"), "a:ok b:ok c:ok");
    }

    void aStudyThatFailsBesideOthersOnTheGpuIsTriedAlone() {
        Batch batch = pretending([&](const Entry& entry) {
            if (entry.id != "a" || has("tried-a")) return;
            put("tried-a");
            fail("the GPU failed");
        });
        batch.hire = [hire = batch.hire](const ResultsFolder& folder, int studies) {
            Analyst analyst = hire(folder, studies);
            analyst.backend = "gpu";
            return analyst;
        };
        runBatch(lettered("ab"), batch, at("out"));
        QCOMPARE(statuses("table.csv"), "a:ok b:ok");
    }

    void studiesUnderWayWhenARunDiedComeLast() {
        const Cohort cohort = lettered("abcde");
        Batch batch = pretending([](const Entry&) {});
        ResultsFolder dead(at("out"));
        dead.create();
        dead.begin(cohort.entries[0]);
        put("out/records/.myofield-1-0.tmp");
        std::string order;
        batch.say = [&](const std::string& line) { order += line[6]; };
        runBatch(cohort, batch, at("out"));
        QCOMPARE(order, "bcdea");
        QVERIFY(!has("out/records/.myofield-1-0.tmp"));
    }

    void nothingStaleReachesTheTable() {
        const Cohort cohort = lettered("abcd");
        Batch batch = pretending([](const Entry&) {});
        runBatch(cohort, batch, at("out"));
        put("letters/b.nii", "longer");
        put("out/records/c.record", io::readFile(at("out/records/c.record"), 60));
        QCOMPARE(mergeResults(cohort, batch.options, at("out")).missing.size(), 2U);
        QCOMPARE(statuses("table.partial.csv"), "a:ok b:missing c:missing d:ok");
        QVERIFY(!has("out/table.csv") && has("out/table.previous.csv"));
        QCOMPARE(runBatch(cohort, batch, at("out")).resumed, 2);
        QVERIFY(has("out/table.csv") && !has("out/table.partial.csv"));

        batch.options.modelDigest = "0badf00d";
        VERIFY_ERROR(runBatch(cohort, batch, at("out")), "with model none, not model 0badf00d");
        batch.options = {.withStrain = false};
        VERIFY_ERROR(runBatch(cohort, batch, at("out")), "analysed with strain on, not strain off");
        QVERIFY(has("out/table.csv"));
        batch.replace = true;
        batch.shard = {0, 2};
        runBatch(cohort, batch, at("out"));
        mergeResults(cohort, batch.options, at("out"));
        QCOMPARE(statuses("table.partial.csv"), "a:ok b:missing c:ok d:missing");

        put("out/records/a.record", "myofield-record 3\n");
        VERIFY_ERROR(runBatch(cohort, batch, at("out")), "a newer Myofield");
    }

    void rowsFollowTheirImagesNotTheirNames() {
        namespace fs = std::filesystem;
        const auto time = fs::last_write_time(at("cohort/a/1.dcm"));
        for (const char* name : {"one/a", "one/b", "two/a", "two/b", "copy/a", "copy/b"}) {
            put(name, name[0] == 'c' ? concat("one/", name[5]) : name);
            fs::last_write_time(at(name), time);
        }
        const auto resumed = [&](const char* root, const char* height = "170") {
            const Cohort cohort = manifest(concat("path,height\na,", height, "\nb"), {at(root)});
            return runBatch(cohort, pretending([](const Entry&) {}), at("out")).resumed;
        };
        QCOMPARE(resumed("one"), 0);
        QCOMPARE(resumed("copy"), 2);
        QCOMPARE(resumed("two"), 0);
        fs::rename(at("two/a"), at("two/c"));
        fs::rename(at("two/b"), at("two/a"));
        fs::rename(at("two/c"), at("two/b"));
        QCOMPARE(resumed("two"), 0);
        QCOMPARE(resumed("two", ""), 1);
    }

    void notesInTheTableFollowTheirStudies() {
        const Batch batch = pretending([](const Entry&) {});
        const auto run = [&](const char* text) {
            return runBatch(manifest(text), batch, at("out"));
        };
        QVERIFY(run("id,path,name\n007,a,Doe\n8,a,Roe").warnings.empty());
        // As a spreadsheet saves it: sorted, with semicolons, and without the id's zeros.
        const std::string edited =
            "\ufeffid;status;name;Seen by;\r\n8;ok;Roe;;\r\n7;good;Doe;\"A; B\";again\r\n";
        put("out/table.csv", edited);
        for (const std::size_t warnings : {1, 0}) {
            QCOMPARE(run("id,path\n6,a\n007,a\n8,a").warnings.size(), warnings);
            const auto rows = io::parseCsv(io::readFile(at("out/table.csv")), ',').rows;
            const auto added = [&](int row) {
                const std::vector<std::string>& cells = rows.at(row).cells;
                return join({cells.begin() + std::ssize(ownColumns()), cells.end()}, "|");
            };
            QCOMPARE(added(0), "Seen by|notes");
            QCOMPARE(added(1), "|");
            QCOMPARE(added(2), "A; B|again");
        }
        QCOMPARE(io::readFile(at("out/table.earlier-1.csv")), edited);
    }

    void aProjectSavedDuringItsAnalysisIsKeptAndMeasured() {
        const std::string project = "out/analyses/a/study.myofield";
        Batch batch = pretending({});
        batch.hire = [&](const ResultsFolder&, int) {
            return Analyst{[&](const Entry&) -> Analyst::Solve {
                               const std::string read =
                                   has(project) ? io::readFile(at(project)) : "";
                               return [&, read] {
                                   if (read.empty()) put(project, "the reader's");
                                   return StudyResult{{.cells = {{"status", "ok"}}},
                                                      {{at(project), read + ", measured"}}};
                               };
                           },
                           "cpu"};
        };
        runBatch(lettered("a"), batch, at("out"));
        QCOMPARE(io::readFile(at(project)), "the reader's, measured");
        QCOMPARE(statuses("table.csv"), "a:ok");
    }

    void noInputLiesAmongTheResults() {
        put("out/analyses/a/labels.nii.gz");
        VERIFY_ERROR(runBatch(manifest("path,labels\na,../out/analyses/a/labels.nii.gz"),
                              pretending({}), at("out")),
                     "is an input, which is never changed");
    }

    void anUnusableStudyHasNoFigures() {
        Json report = Json::parse(R"({"usable": true, "model": "m", "warnings": [], "flags": [],
            "ed_phase": 2, "lv": {"ef_percent": 50, "ef_interval": [45, 56]},
            "wall_thickness_mm": {"ed": [7, 8]},
            "strain": {"segments": [{"segment": 3, "radial_percent": 40}]}})");
        std::map<std::string, std::string> cells = reportCells(report);
        const auto row = [&] {
            return concat(cells["usable"], '|', cells["model"], '|', cells["ed_phase"], '|',
                          cells["lv_ef_percent"], '|', cells["lv_ef_high_percent"], '|',
                          cells["aha2_ed_thickness_mm"], '|', cells["aha3_radial_percent"], '|',
                          cells["doubt"]);
        };
        QCOMPARE(row(), "true|m|2|50.00|56.00|8.00|40.00|11.00");
        report["usable"] = false;
        cells = reportCells(report);
        QCOMPARE(row(), "false|m|2|||||100.00");
    }

    void onlyShardsOfOneCountShareAFolder() {
        ResultsFolder first(at("out"));
        QVERIFY(first.claim({0, 2}));
        // Locks belong to processes, so a study makes the second claim.
        const std::map<std::string, Shard> claims{
            {"a", {1, 2}}, {"b", {0, 2}}, {"c", {0, 1}}, {"d", {2, 3}}};
        const Batch batch = pretending(
            [&](const Entry& entry) { ResultsFolder(at("out")).claim(claims.at(entry.id)); });
        const Tally tally = runBatch(lettered("abcd"), batch, at("elsewhere"));
        QCOMPARE(tally.failed.size(), 3U);
        QCOMPARE(tally.failed[0].id, "b");
        QVERIFY(tally.failed[2].reason.starts_with("another batch is at work"));
    }
};

QTEST_GUILESS_MAIN(CohortTest)
#include "cohort_test.moc"
