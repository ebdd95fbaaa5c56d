#include <QDir>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QTreeWidget>

#include <myofield/myofield.hpp>

#include "core/base/text.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/work.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;
using test::runCli;

namespace {

Json jsonAt(const QString& path) {
    return parseJson(io::readFile(path.toStdString()));
}

/// The cell after the first in the line that starts with `name`.
double measureIn(const std::string& csv, const std::string& name) {
    const std::size_t start = csv.find('\n' + name + ',') + name.size() + 2;
    return parseNumber(csv.substr(start, csv.find(',', start) - start)).value_or(NAN);
}

/// The commas within quotes part no cells.
std::string cellIn(std::string table, const std::string& column, int row = 0) {
    std::erase(table, '\r');
    bool quoted = false;
    for (char& letter : table) {
        quoted ^= letter == '"';
        if (quoted && letter == ',') letter = ';';
    }
    const std::vector<std::string> lines = split(table, '\n');
    const std::vector<std::string> headings = split(lines.at(0), ',');
    return split(lines.at(row + 1), ',').at(std::ranges::find(headings, column) - headings.begin());
}

void acceptEveryFlag(test::WindowDriver& user) {
    for (int i = 0; i < 100 && user.find<QLabel>("Flag count")->text() != "No flags"; ++i) {
        user.key(Qt::Key_N);
        user.key(Qt::Key_A);
    }
}

}  // namespace

class SameFiguresTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aCorrectedStudyHasOneSetOfFigures() {
        const study::Phantom phantom = study::makePhantom({.size = 96, .slices = 7, .phases = 6});
        test::WindowDriver user;
        const auto at = [&](const char* name) { return user.scratchPath(name); };
        QVERIFY(QDir().mkpath(at("cohort")));
        io::writeNifti(at("cohort/s1.nii").toStdString(), phantom.stack->pixels,
                       phantom.stack->geometry);
        const QStringList cpu{"--backend", "cpu"};
        const QStringList batch =
            QStringList{"batch", at("cohort"), "-o", at("results"), "--keep"} + cpu;
        const auto table = [&] { return io::readFile(at("results/table.csv").toStdString()); };
        QCOMPARE(runCli(batch).status, 0);
        QCOMPARE(cellIn(table(), "reviewed"), "false");
        const QString project = at("results/analyses/s1/study.myofield");
        const Json unread = jsonAt(at("results/analyses/s1/report.json"));

        // A reader corrects and carries the LV, sets the base, accepts every flag, and changes how
        // motion is tracked.
        user.open(project);
        user.session().jobs.setBackendChoice(BackendChoice::Cpu);
        user.session().view.showFrame(phantom.seedSlice, 0);
        user.press("Brush");
        const auto [x, y] = phantom.lvSeed;
        user.drag({{x + 5, y}, {x + 14, y}});
        user.key(Qt::Key_T);
        user.waitForJobs();
        user.press("Phases, slices and patient");
        user.choose("Base", "slice 5");
        acceptEveryFlag(user);
        const Json smooth = jsonAt(user.exportAs("Report (JSON)", "before.json"));
        const double shownEf = user.find<QLabel>("LV EF")->text().remove('%').toDouble();
        user.press("Motion");
        user.press("Parameters");
        user.window().findChild<QDoubleSpinBox*>("smoothness")->setValue(0.3);
        user.press("Run");
        user.waitForJobs();
        const std::string tracked =
            io::readFile(user.exportAs("Strain (CSV)", "strain.csv").toStdString());
        user.press("Analyse");
        const Json window = jsonAt(user.exportAs("Report (JSON)", "window.json"));
        user.key(Qt::Key_S, Qt::ControlModifier);
        user.waitForJobs();
        QCOMPARE(user.failures, QStringList());

        const auto ef = window["lv"]["ef_percent"].get<double>();
        const auto mass = window["lv"]["mass_g"].get<double>();
        const auto radial = window["strain"]["grs_percent"].get<double>();
        VERIFY_NEAR(shownEf, ef, 0.051);
        QVERIFY(tracked.find(concat("0,global,radial,", window["strain"]["grs_phase"].get<int>(),
                                    ",,", fixed(radial, 2))) != std::string::npos);
        QVERIFY(window["lv"] != unread["lv"] && window["strain"] != smooth["strain"]);
        QVERIFY(window["flags"].empty() && window["reviewed"] == true);
        QVERIFY(window["corrected_frames"] == 1 && window["carried_frames"] == 2);

        const auto exported = [&](const char* format, const char* name) {
            runCli(QStringList{"export", project, "--format", format, "-o", at(name)} + cpu);
            return io::readFile(at(name).toStdString());
        };
        QCOMPARE(exported("json", "export.json"), jsonText(window) + '\n');
        const std::string csv = exported("csv", "export.csv");
        VERIFY_NEAR(measureIn(csv, "lv_ef_percent"), ef, 1e-3);
        VERIFY_NEAR(measureIn(csv, "grs_percent"), radial, 1e-3);

        const api::Analysis library =
            api::measureProject(project.toStdString(), {.compute = {api::Compute::Backend::Cpu}});
        QCOMPARE(library.json, jsonText(window));

        QVERIFY(QDir().mkpath(at("alone")) && QFile::copy(project, at("alone/study.myofield")));
        QCOMPARE(
            runCli(QStringList{"analyze", at("cohort/s1.nii"), "-o", at("alone")} + cpu).status, 0);
        QCOMPARE(jsonText(jsonAt(at("alone/report.json"))), jsonText(window));
        QVERIFY(std::ranges::equal(io::readNiftiLabels(at("alone/labels.nii.gz").toStdString()),
                                   library.labels));

        // Saving has updated the table already. Without its record, the study is measured again.
        const std::string onSaving = table();
        QCOMPARE(runCli(batch + QStringList{"--json"}).json()["resumed"].toInt(), 1);
        QVERIFY(QFile::remove(at("results/records/s1.record")));
        QCOMPARE(runCli(batch).status, 0);
        QCOMPARE(table(), onSaving);
        QCOMPARE(jsonText(jsonAt(at("results/analyses/s1/report.json"))), jsonText(window));
        QCOMPARE(cellIn(table(), "lv_mass_g"), fixed(mass, 2));
        QCOMPARE(cellIn(table(), "grs_percent"), fixed(radial, 2));
        QCOMPARE(cellIn(table(), "reviewed"), "true");
    }

    void aCohortIsReviewedFromItsWorklist() {
        test::WindowDriver user;
        const auto at = [&](const std::string& name) { return user.scratchPath(name.c_str()); };
        const auto put = [&](const std::string& name, const std::string& bytes) {
            io::writeFile(at(name).toStdString(), bytes);
        };
        for (const int slices : {7, 8}) {
            const auto stack =
                study::makePhantom({.size = 96, .slices = slices, .phases = 4}).stack;
            io::writeNifti(at(concat(slices, ".nii")).toStdString(), stack->pixels,
                           stack->geometry);
        }
        put("list.csv", "id,path,group,RV base\ngone,absent.nii,x,\na,7.nii,y,\nb,8.nii,z,6\n");
        const QStringList batch{"batch",  at("list.csv"), "-o",        at("results"),
                                "--keep", "--no-strain",  "--backend", "cpu"};
        QCOMPARE(runCli(batch).status, 0);
        const auto table = [&] { return io::readFile(at("results/table.csv").toStdString()); };
        const auto doubtOf = [&](int row) {
            return std::pair(parseNumber(cellIn(table(), "doubt", row)).value_or(0),
                             parseNumber(cellIn(table(), "flagged_frames", row)).value_or(0));
        };
        const int first = doubtOf(2) > doubtOf(1) ? 2 : 1;
        const QString firstId = first == 1 ? "a" : "b";
        const QString secondId = first == 1 ? "b" : "a";
        QCOMPARE(cellIn(table(), "rv_base_slice", 2), "6");

        user.session().jobs.setBackendChoice(BackendChoice::Cpu);
        user.open(at("results"));
        const auto* list = user.find<QTreeWidget>("Worklist studies");
        const auto rows = [&] {
            QStringList all;
            for (int i = 0; i < list->topLevelItemCount(); ++i)
                all << list->topLevelItem(i)->text(0) + ": " + list->topLevelItem(i)->text(1);
            return all;
        };
        QCOMPARE(rows(),
                 QStringList({firstId + ": To review", secondId + ": To review", "gone: Failed"}));
        user.screenshot("worklist");

        // Notes that are typed into the table outlive the update.
        std::vector<std::string> lines = split(table(), '\n');
        lines[0].insert(lines[0].find('\r'), ",seen");
        lines[1].insert(lines[1].find('\r'), ",lost");
        put("results/table.csv", join(lines, "\n"));
        user.press("Next study");
        user.waitForJobs();
        QCOMPARE(user.find<QLabel>("Worklist progress")->text(), firstId + "  ·  0 of 3 reviewed");
        user.screenshot("worklist-study");
        user.press("Phases, slices and patient");
        user.find<QDoubleSpinBox>("Weight")->setValue(81);
        acceptEveryFlag(user);
        user.answers = QStringList{"Save"};
        user.key(Qt::Key_N, Qt::ControlModifier);
        user.waitForJobs();
        QCOMPARE(user.find<QLabel>("Worklist progress")->text(), secondId + "  ·  1 of 3 reviewed");
        QVERIFY(!user.find("Next study")->isEnabled());
        QCOMPARE(rows().front(), firstId + ": Reviewed");
        QCOMPARE(cellIn(table(), "weight_kg", first), "81.0");
        QCOMPARE(cellIn(table(), "group", 2) + cellIn(table(), "seen", 0), "zlost");
        const std::string onSaving = table();
        QCOMPARE(runCli(batch).status, 0);
        QCOMPARE(table(), onSaving);

        // One study's project, saved over another's, must not give that row its figures.
        user.warnings.clear();
        user.answers = QStringList{at("results/analyses/") + firstId + "/study.myofield"};
        user.key(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
        user.waitForJobs();
        QVERIFY(user.warnings.join("").contains("other images"));
        QCOMPARE(table(), onSaving);
        QCOMPARE(user.failures, QStringList());
    }
};

QTEST_MAIN(SameFiguresTest)
#include "same_figures_test.moc"
