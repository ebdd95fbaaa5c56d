#include <unistd.h>

#include <QDir>
#include <QRegularExpression>
#include <QStringEncoder>
#include <QTemporaryDir>
#include <csignal>
#include <filesystem>
#include <set>

#include "core/formats/csv/csv.hpp"
#include "core/formats/csv/csv_reader.hpp"
#include "core/formats/files/input.hpp"
#include "core/work/cohort/batch.hpp"
#include "core/work/cohort/names.hpp"
#include "core/work/cohort/table.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::cohort;

// Nothing here may start OpenMP, since a batch forks. cli/batch_test.cpp runs real studies.
class CohortTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;

    std::string at(const std::string& name) const {
        return folder_->path().toStdString() + '/' + name;
    }
    void put(const std::string& name, const std::string& bytes = "x") const {
        QDir().mkpath(QFileInfo(QString::fromStdString(at(name))).path());
        test::overwrite(at(name), bytes);
    }
    bool has(const std::string& name) const {
        return QFileInfo::exists(QString::fromStdString(at(name)));
    }
    Cohort manifest(const std::string& text, const ManifestOptions& options = {}) const {
        put("cohort/list.csv", text);
        return readManifest(at("cohort/list.csv"), options);
    }
    /// A line for each study.
    QString understood(const Cohort& cohort) const {
        std::string text;
        for (const Entry& entry : cohort.entries) {
            text += concat(entry.id, '|', entry.input.substr(at("cohort/").size()), '|',
                           choicesText(entry), '|', join(entry.extras, "|"), '\n');
        }
        return QString::fromStdString(text);
    }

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
    void init() {
        folder_ = std::make_unique<QTemporaryDir>();
        put("cohort/a/1.dcm");
        put("cohort/scans/b é.nii.gz");
    }

    void manifestsAsSpreadsheetsSaveThem_data() {
        QTest::addColumn<QByteArray>("text");
        const QString plain =
            "id,path,stack,lv,weight_kg,group\n007,a,1,\"10.5,20,3\",72.5,\"x, y\"\n,scans/b "
            "é.nii.gz,,,,\n";
        QTest::newRow("plain") << plain.toUtf8();
        QTest::newRow("BOM, CR LF")
            << (QChar(0xfeff) + QString(plain).replace('\n', "\r\n")).toUtf8();
        QTest::newRow("CR, no end") << QString(plain).replace('\n', '\r').chopped(1).toUtf8();
        QTest::newRow("accents apart") << plain.normalized(QString::NormalizationForm_D).toUtf8();
        QTest::newRow("UTF-16BE") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16BE).encode(QChar(0xfeff) + plain));
        const QString tabs =
            "id\tpath\tstack\tlv\tweight_kg\tgroup\r\n007\ta\t1\t10.5,20,3\t72.5\tx, "
            "y\r\n\tscans/b é.nii.gz\r\n";
        QTest::newRow("Unicode text")
            << QByteArray(QStringEncoder(QStringEncoder::Utf16LE).encode(QChar(0xfeff) + tabs));
        QTest::newRow("semicolons") << QByteArray(
            "ID;Path;Stack;LV x;LV y;LV slice;Weight (kg);group;;\n007;a;1,0;10,5;20;3;72,5;x, "
            "y;;\n;scans/b é.nii.gz;;;;;NA;;;\n;;;;;;;;;\n");
        QTest::newRow("sep=, titles") << QByteArray(
            "sep=|\nA \"big\" cohort, 2nd wave||\nFolder|/data\n\n Study ID "
            "|Folder|stack|lv|weight_kg|group\n\n=\"007\"|a/ |1|10,5 20 3|72,5|x, y\n# more to "
            "come\n|scans\\b é.nii.gz\u00a0\n");
        QTest::newRow("a drive") << QString(plain)
                                        .replace(",a,", ",\"\"\"D:\\Data\\Cohort\\a\\\"\"\",")
                                        .replace("scans/", "E:\\scans\\")
                                        .toUtf8();
    }

    void manifestsAsSpreadsheetsSaveThem() {
        QFETCH(QByteArray, text);
        const Cohort cohort = manifest(text.toStdString());
        QCOMPARE(understood(cohort),
                 "007|a|stack 1, lv 10.5,20,3, weight_kg 72.5|x, y\nb é|scans/b é.nii.gz||\n");
        QCOMPARE(cohort.extraColumns, std::vector<std::string>{"group"});
    }

    void manifestsMayBeBare() {
        QCOMPARE(understood(manifest("a\nx,y/c.zip\nz/c.zip\n")),
                 "a|a||\nx,y/c.zip|x,y/c.zip||\nz/c.zip|z/c.zip||\n");
        QCOMPARE(manifest("path,stack\na,0\na,1\n").entries[1].id, "a stack 1");
        QCOMPARE(
            manifest("path\nb \xe9.nii.gz\n", {at("cohort/scans"), "windows-1252"}).entries[0].id,
            "b é");
    }

    void ambiguityNamesLineValueAndFix() {
        VERIFY_ERROR(manifest("path;lv_x;lv_y;lv_slice\n\na;1,234;5;6"),
                     "line 3: lv_x '1,234' could have a decimal comma or a thousands separator: "
                     "write 1.234 or 1234");
        VERIFY_ERROR(manifest("path;lv\na;10,5,20,3"), "line 2: lv '10,5,20,3' is not X,Y,SLICE");
        VERIFY_ERROR(manifest("path,lv\na,10,20,3"), "line 2: '3' lies beyond the last heading");
        VERIFY_ERROR(manifest("path,lv_x,lv_y\na,1,2"), "line 2: lv_slice '' is missing");
        VERIFY_ERROR(manifest("path,stack\na,1.5"), "line 2: stack '1.5' needs a whole number");
        VERIFY_ERROR(manifest("path,note,id\na,\"two\nlines\",p\nb,,p"),
                     "line 4: id 'p' is also on line 2");
        VERIFY_ERROR(manifest("path,note\na,\"open\nb,\"x\"\n"), "line 2: a quote opens");
        VERIFY_ERROR(manifest("id,path\np,a\nTotal: 1,"),
                     "line 3: the row with 'Total: 1' has no path");
        VERIFY_ERROR(manifest("folder,file\na,b"), "line 1: both 'folder' and 'file'");
        VERIFY_ERROR(manifest("name,age\na,3"), "the heading 'path'");
        VERIFY_ERROR(manifest("path\nC:\\other site\\a"),
                     "line 2: path 'C:\\other site\\a' is a Windows path");
        VERIFY_ERROR(manifest("path\na\nM\xfcller"), "line 3: what follows 'M' is not UTF-8");
        VERIFY_ERROR(manifest("path\nnowhere"),
                     "line 2: path 'nowhere' is not there, nor is any other");
        VERIFY_ERROR(manifest("PK\3\4"), "it is not text");
    }

    void ordinaryHeadingsWork() {
        for (const char* text :
             {"subject_id,path,Height,Weight,HR,ed,es\ns1,a,175,70,60,1,9",
              "Participant ID;Folder;Height [m];Body weight, kg;HR (/min);ED frame;ES\n"
              "s1;a;1,75;70;60;1;9",
              "PatientID,PATH,HEIGHT,weight in g,Heart rate,End-diastole,ES (phase)\n"
              "s1,a,１．７５,70000,60 bpm,1,9",
              "ｉｄ,path,Height （cm）,Weight（kg）,HR,ed,es\ns1,a,175,70,60,1,9",
              "subject,path,height_cm,wt_kg,heart_rate,ed_index,es_phase\ns1,a,1.75 "
              "m,70kg,60,1,9"}) {
            QCOMPARE(
                understood(manifest(text)),
                "s1|a|ed_phase 1, es_phase 9, height_cm 175, weight_kg 70, heart_rate_bpm 60|\n");
        }
        QCOMPARE(understood(manifest("path,Height (in),Weight (lbs)\na,70,100")),
                 "a|a|height_cm 177.8, weight_kg 45.3592|\n");
        QCOMPARE(understood(manifest("patient_id,study_id,path,LV EF\np,s,a,50")), "s|a||p|50\n");
    }

    void unclearHeadingsAreNamed() {
        VERIFY_ERROR(manifest("path,Height (ft)\na,6"), "the heading 'Height (ft)' is unclear");
        VERIFY_ERROR(manifest("path,ED (ms)\na,6"), "'ED (ms)' is unclear: make it 'ed_phase'");
        VERIFY_ERROR(manifest("path,hieght\na,170"), "'hieght' is unclear: make it 'height_cm'");
        VERIFY_ERROR(manifest("path,Height\na,70"), "'70' could be centimetres or inches");
        VERIFY_ERROR(manifest("TrialID,path\nt1,a\nt2,b"), "'TrialID' is unclear: make it 'id'");
        QCOMPARE(understood(manifest("TrialID,path,id\nt1,a")), "a|a||t1\n");
        QVERIFY(manifest("site id,path,patient age\nx,a,1\nx,b,2").warnings.empty());
        QVERIFY(manifest("path,weight at scan\na,70")
                    .warnings.at(0)
                    .starts_with("the column 'weight at scan' is only copied"));
    }

    void damagedManifestsAreReadOrRefused() {
        const std::string text =
            "Title\r\nid;path;stack;lv;rv_x;rv_y;rv_slice;note\r\np1;a;0;1,5 2 "
            "3;4;5;6;\"two\r\nlines\"\r\n"
            "../p2;C:\\cohort\\a;1;;;;;=1+1\r\n;scans/b é.nii.gz;;\"7,8,9\";;;;\r\n";
        const QByteArray wide = QStringEncoder(QStringEncoder::Utf16LE)
                                    .encode(QChar(0xfeff) + QString::fromStdString(text));
        for (const std::string& good : {text, wide.toStdString()}) {
            bool sound = true;
            const int refused = test::refusals(good, 1000, [&](const std::string& bytes) {
                const Cohort cohort = manifest(bytes);
                std::set<std::string> names;
                for (const Entry& entry : cohort.entries) {
                    sound = sound && names.insert(entry.name).second && !entry.id.empty() &&
                            entry.stack.value_or(0) >= 0 &&
                            entry.name.find('/') == std::string::npos &&
                            !entry.name.starts_with('.') &&
                            entry.extras.size() == cohort.extraColumns.size();
                }
            });
            QVERIFY(sound);
            VERIFY_BETWEEN(refused, 100, 900);
        }
    }

    void aFolderGivesItsStudiesInOrder() {
        for (const char* name : {"a.zip", "case10.nii", "case2.NII.GZ", "notes.txt", ".DS_Store",
                                 "__MACOSX/a", "a/labels.nii", "odd\xff.zip",
                                 "old/run/records/myofield.lock", "old/run/labels.nii"}) {
            QDir().mkpath(QFileInfo(QString::fromLatin1(at(concat("cohort/", name)))).path());
            std::fclose(std::fopen(at(concat("cohort/", name)).c_str(), "w"));
        }
        QDir(folder_->path()).mkpath("cohort/empty");
        QDir(folder_->path()).mkpath("cohort/new/results");
        const Cohort cohort = readFolder(at("cohort"), at("cohort/new/results"));
        std::vector<std::string> ids;
        for (const Entry& entry : cohort.entries) ids.push_back(entry.id);
        std::remove(at("cohort/odd\xff.zip").c_str());
        QCOMPARE(join(ids, ","), "a,a.zip,case2,case10,empty,odd%FF,b é");
        QCOMPARE(cohort.skipped.size(), 1U);
        VERIFY_ERROR(readFolder(at("scans"), ""), "cannot read");
        put("one/1.dcm");
        VERIFY_ERROR(readFolder(at("one"), ""), "it is one study's folder");
    }

    void textStaysText() {
        std::vector<Entry> entries;
        for (const char* id :
             {"p-1.b", "../x", "..", "/etc/x", "a b", "a_b", "Case", "case", "-rf", "é"})
            entries.push_back({id});
        entries.push_back({std::string(500, 'n')});
        entries.push_back({std::string(501, 'n')});
        nameFiles(entries);
        QCOMPARE(entries[0].name, "p-1.b");
        std::set<std::string> names;
        for (const Entry& entry : entries) {
            QVERIFY(QRegularExpression("^\\w[\\w.~-]{0,99}$").match(entry.name.c_str()).hasMatch());
            QVERIFY(names.insert(lowerCase(entry.name)).second);
        }
        QCOMPARE(io::csvLine({"a;=b", "c\n@d", "\t+e", "＝f", "g-h; i"}),
                 "\"a;'=b\",\"c\n'@d\",\"\t'+e\",'＝f,\"g-h; i\"\r\n");
    }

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
            if (entry.id == "b") std::abort();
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
