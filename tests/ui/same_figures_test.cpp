#include <QDir>
#include <QDoubleSpinBox>
#include <QLabel>

#include <myofield/myofield.hpp>

#include "core/base/text.hpp"
#include "core/formats/files/input.hpp"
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

/// Of the table's only row. The commas within quotes part no cells.
std::string cellIn(std::string table, const std::string& column) {
    bool quoted = false;
    for (char& letter : table) {
        quoted ^= letter == '"';
        if (quoted && letter == ',') letter = ';';
    }
    const std::vector<std::string> lines = split(table, '\n');
    const std::vector<std::string> headings = split(lines.at(0), ',');
    return split(lines.at(1), ',').at(std::ranges::find(headings, column) - headings.begin());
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
        for (int i = 0; i < 100 && user.find<QLabel>("Flag count")->text() != "No flags"; ++i) {
            user.key(Qt::Key_N);
            user.key(Qt::Key_A);
        }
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

        QCOMPARE(runCli(batch).status, 0);
        QCOMPARE(jsonText(jsonAt(at("results/analyses/s1/report.json"))), jsonText(window));
        QCOMPARE(cellIn(table(), "lv_mass_g"), fixed(mass, 2));
        QCOMPARE(cellIn(table(), "grs_percent"), fixed(radial, 2));
        QCOMPARE(cellIn(table(), "reviewed"), "true");
    }
};

QTEST_MAIN(SameFiguresTest)
#include "same_figures_test.moc"
