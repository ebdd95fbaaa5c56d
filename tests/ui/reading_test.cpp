#include <QApplication>
#include <QComboBox>
#include <QDirIterator>
#include <QDoubleSpinBox>
#include <QJsonDocument>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QSignalSpy>
#include <QToolButton>
#include <QUndoStack>

#include "core/base/masks.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/edits.hpp"
#include "core/work/project/project.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/edit.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/bullseye.hpp"
#include "ui/window/main_window.hpp"
#include "ui/workspaces/reading/contact_sheet.hpp"

using namespace myofield;
using ui::Layer;

namespace {

const study::Phantom& phantom() {
    static const study::Phantom made = study::makePhantom({.size = 128, .slices = 7, .phases = 6});
    return made;
}

/// That many pixels to the right of the LV's centre, away from the RV.
ImagePoint lateral(double pixels) {
    return {phantom().lvSeed.x + pixels, phantom().lvSeed.y};
}

void analyseFromTwoClicks(test::WindowDriver& user) {
    user.wheel(user.session().view.slice() - phantom().seedSlice);
    user.click(phantom().lvSeed);
    user.click(phantom().rvSeed);
    user.waitForJobs();
}

/// The other process of the recovery test. It works, says when its autosave holds the correction,
/// and goes on until it is killed.
int workUntilKilled(const QString& folder) {
    test::WindowDriver user(folder + "/state");
    user.document().defaultModel = "none";
    user.open(folder + "/cine.nii");
    analyseFromTwoClicks(user);
    user.press("Brush");
    user.drag({lateral(10), lateral(24)});
    QFile::copy(user.exportAs("Labels (NIfTI)", "labels.nii"), folder + "/before.nii");
    user.waitUntil(
        [&] {
            QDirIterator files(folder + "/state", {"*.myofield"}, QDir::Files,
                               QDirIterator::Subdirectories);
            return files.hasNext() &&
                   !project::readProject(files.next().toStdString()).stacks.at(0).makers.empty();
        },
        "the autosave");
    std::puts("autosaved");
    std::fflush(stdout);
    user.waitUntil([] { return false; }, "the kill");
    return 1;
}

}  // namespace

class ReadingTest : public QObject {
    Q_OBJECT

    std::optional<test::WindowDriver> user;
    LabelVolume analysed;
    const int slice = phantom().seedSlice;

    const LabelVolume& labels() { return user->document().volume(Layer::Labels); }
    const work::Work& reading() { return user->document().work(); }
    bool corrected(Structure structure, int phase = 0) {
        return reading().makerOf({structure, {slice, phase}}) == work::Maker::Person;
    }
    QString text(const char* name) { return user->find<QLabel>(name)->text(); }
    int labelAt(ImagePoint point, int phase = 0) {
        return labels()(nearestPixel(point).x, nearestPixel(point).y, slice, phase);
    }
    /// Where the label ends, on the way outwards from the LV's centre.
    double edgeOf(Label label) {
        double pixels = 0;
        while (labelAt(lateral(pixels)) >= label) ++pixels;
        return pixels - 0.5;
    }
    double shown(const char* name) {
        return user->find<QLabel>(name)->text().section(' ', 0, 0).remove('%').toDouble();
    }
    double diceOfMiddleSlice() {
        return dice(labels().frame(slice).values(), phantom().labels.frame(slice).values(),
                    LvCavity);
    }
    bool wallEnclosesCavity() {
        const MaskView frame = labels().frame(slice);
        const Image<float> toCavity = distanceTo(maskOfLabel(frame, LvCavity));
        for (std::size_t i = 0; i < frame.size(); ++i) {
            if (toCavity[i] <= 1 && frame.data[i] < LvMyocardium) return false;
        }
        return true;
    }
    /// These tests count pixels, so they use the solvers, whose contours no new model changes.
    test::WindowDriver& newWindow() {
        user.emplace().document().defaultModel = "none";
        return *user;
    }
    void run() {
        user->press("Run");
        user->waitForJobs();
    }
    static QString writeCine(const QString& path) {
        io::writeNifti(path.toStdString(), phantom().stack->pixels, phantom().stack->geometry);
        return path;
    }
    /// A new window, with a finished analysis in it.
    void openAnalysed() {
        newWindow().open(writeCine(user->scratchPath("cine.nii")));
        ui::Edit(user->document(), "analysis")
            .apply([&](work::Work& work) {
                takeAnalysis(work, {analysed, {}, "a model"});
            })
            .commit();
        user->session().view.showFrame(slice, 0);
    }
    QString saveAs(const QString& path) {
        user->answers = QStringList{path};
        user->key(Qt::Key_S, Qt::ControlModifier);
        user->waitForJobs();
        return path;
    }

private Q_SLOTS:
    void initTestCase() {
        RunControl control;
        analysed = analysis::analyze({.stack = phantom().stack, .model = "none"}, {},
                                     Backend::cpu(), control)
                       .labels;
    }
    void cleanup() { QCOMPARE(user->failures, QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void twoClicksGiveTheEjectionFraction() {
        newWindow().open(*phantom().stack);
        QCOMPARE(user->session().workspaceName(), "analyse");
        analyseFromTwoClicks(*user);
        VERIFY_BETWEEN(diceOfMiddleSlice(), 0.9, 1);
        VERIFY_NEAR(shown("LV EF"), *study::measure(*phantom().stack, labels()).lv.efPercent,
                    0.051);
        const auto* bullseye = static_cast<ui::Bullseye*>(user->find("Bullseye"));
        VERIFY_BETWEEN(bullseye->values().at(8), 5, 14);
        user->press("Undo");
        QCOMPARE(countInside(labels()), 0U);
    }

    void resultsStreamIntoTheSheetWithoutClicks() {
        newWindow().open(*phantom().stack);
        auto* sheet = static_cast<ui::ContactSheet*>(user->find("Contact sheet"));
        const auto tinted = [&] {
            return !sheet->grab(sheet->cellOf({slice, 1}).adjusted(4, 14, -4, -4))
                        .toImage()
                        .allGray();
        };
        QVERIFY(!tinted());
        bool streamed = false;
        const QObject listener;
        connect(&user->session().jobs, &ui::JobRunner::frameShown, &listener,
                [&] { streamed |= tinted() && labels().empty(); });
        user->press("Watch");
        run();
        QVERIFY(streamed);
        VERIFY_BETWEEN(diceOfMiddleSlice(), 0.9, 1);
        const study::Measures measures = measure(reading()).measures;
        const QRect tile = sheet->cellOf({2, measures.edPhase});
        QCOMPARE(sheet->cellOf({2, measures.esPhase}), tile.translated(0, tile.height() + 1));
        user->key(Qt::Key_End);
        QCOMPARE(user->session().view.phase(), measures.esPhase);
        user->key(Qt::Key_Home);
        QCOMPARE(user->session().view.phase(), measures.edPhase);
        user->press("All phases");
        QVERIFY(sheet->cellOf({2, 0}).width() < tile.width());
        QTest::mouseClick(sheet->viewport(), Qt::LeftButton, {}, sheet->cellOf({5, 4}).center());
        QVERIFY(user->session().view.slice() == 5 && user->session().view.phase() == 4);
    }

    void correctionsChangeTheLabelsAndUndo_data() {
        QTest::addColumn<QString>("tool");
        QTest::addColumn<int>("label");
        QTest::addColumn<double>("from");  // pixels beyond that label's edge
        QTest::addColumn<double>("to");
        QTest::addColumn<double>("moved");
        QTest::newRow("brush") << "Brush" << int{LvCavity} << 0.0 << 8.0 << 10.0;
        QTest::newRow("eraser") << "Eraser" << int{LvCavity} << 0.0 << -2.0 << -4.0;
        QTest::newRow("wall eraser") << "Eraser" << int{LvMyocardium} << 1.0 << -1.0 << -3.0;
        QTest::newRow("inner drag") << "Drag a contour" << int{LvCavity} << 0.0 << -5.0 << -5.0;
        QTest::newRow("outer drag") << "Drag a contour" << int{LvMyocardium} << 0.0 << 4.0 << 4.0;
        QTest::newRow("grow") << "Grow here" << int{LvCavity} << 0.0 << 2.0 << 4.0;
        QTest::newRow("keep out") << "Keep out" << int{LvCavity} << 0.0 << -3.0 << -5.0;
    }

    void correctionsChangeTheLabelsAndUndo() {
        QFETCH(QString, tool);
        QFETCH(int, label);
        QFETCH(double, from);
        QFETCH(double, to);
        QFETCH(double, moved);
        openAnalysed();
        const work::Work before = reading();
        const double edge = edgeOf(static_cast<Label>(label));
        user->press(tool);
        user->key(label == LvCavity ? Qt::Key_1 : Qt::Key_2);
        user->drag({lateral(edge + from), lateral(edge + to)});
        VERIFY_NEAR(edgeOf(static_cast<Label>(label)), edge + moved, 2);
        QVERIFY(wallEnclosesCavity());
        QVERIFY(corrected(Structure::Lv) && !corrected(Structure::Rv));
        user->press("Undo");
        QVERIFY(reading() == before);
    }

    void aCorrectionIsCarriedAndOutlivesRuns() {
        openAnalysed();
        const double volume = shown("LV EDV");
        const auto area = [&](int phase) {
            return std::ranges::count(labels().frame(slice, phase), LvCavity);
        };
        const auto neighbour = area(1);
        user->press("Redraw");
        const auto [x, y] = phantom().lvSeed;
        user->drag({{x - 8, y - 8}, {x + 8, y - 8}, {x + 8, y + 8}, {x - 8, y + 8}});
        VERIFY_BETWEEN(area(0), 15 * 15, 17 * 17);
        QVERIFY(text("Source").contains("ED is pinned to phase 1"));
        QVERIFY(shown("LV EDV") < volume - 5);

        user->key(Qt::Key_T);
        user->waitForJobs();
        QVERIFY(area(1) < neighbour / 2);
        const LabelVolume carried = labels();
        run();
        for (const int phase : {5, 0, 1}) {
            QVERIFY(maskOfLabel(labels().frame(slice, phase), LvCavity) ==
                    maskOfLabel(carried.frame(slice, phase), LvCavity));
        }
        user->press("Release");
        run();
        QVERIFY(area(0) > 20 * 20);
    }

    void aStrokeBeforeTheRunIsOnlyAPrior() {
        newWindow().open(*phantom().stack);
        user->press("Keep out");
        user->click({5, 5});
        run();
        QVERIFY(reading().strokes.size() == 1 && reading().makers.empty());
        QCOMPARE(labelAt(phantom().lvSeed), LvCavity);
    }

    void aCorrectionMadeDuringARunIsKept() {
        openAnalysed();
        user->press("Step");
        user->key(Qt::Key_Delete);
        run();
        QCOMPARE(labelAt(phantom().lvSeed), Background);
        QCOMPARE(labelAt(phantom().lvSeed, 1), LvCavity);
    }

    void flagsLeadTheWay() {
        openAnalysed();
        const int es = measure(reading()).measures.esPhase;
        ui::Edit(user->document(), "flags")
            .apply([&](work::Work& work) {
                work.doubts = {{Structure::Lv, {2, 5}, 9, {"a leak"}},
                               {Structure::Lv, {4, es}, 2, {"a jump"}},
                               {Structure::Rv, {4, es}, 8, {"the atrium"}}};
            })
            .commit();
        QCOMPARE(text("Flag count"), "2 slices to check");
        user->session().view.showFrame(4, 0);
        QVERIFY2(!user->find("Accept")->isEnabled(), "a flag at ES is not accepted from ED");
        for (const char* remark :
             {"RV: the atrium", "LV: a jump", "LV: a leak", "RV: the atrium"}) {
            user->key(Qt::Key_N);
            QCOMPARE(text("Frame remark"), QString("Check the ") + remark);
        }
        user->press("Remove");
        QCOMPARE(text("Frame remark"), "Check the LV: a jump");
        user->key(Qt::Key_A);
        user->key(Qt::Key_N);
        QVERIFY(user->session().view.slice() == 2 && user->session().view.phase() == 5);
        user->press("Remove");
        QCOMPARE(text("Flag count"), "No flags");
    }

    void theChosenVentricleStaysChosen() {
        openAnalysed();
        // The septum's right side, where the wall's contour and the RV's coincide.
        ImagePoint septum = phantom().lvSeed;
        while (labelAt(septum) >= LvMyocardium) --septum.x;
        const double mass = shown("LV Mass");
        user->press("Drag a contour");
        user->key(Qt::Key_3);
        user->drag({{septum.x + 1, septum.y}, {septum.x - 4, septum.y}});
        QVERIFY(corrected(Structure::Rv) && !corrected(Structure::Lv));
        QVERIFY(user->find<QToolButton>("RV")->isChecked());
        QCOMPARE(shown("LV Mass"), mass);
    }

    void eachStackKeepsItsViewAndStrainInOneProject() {
        const QTemporaryDir folder;
        Stack other = *phantom().stack;
        other.pixels[0] += 1;
        user.emplace().window().opener().show({{phantom().stack, std::make_shared<Stack>(other)}},
                                              "x");
        ui::Document& document = user->document();
        ui::ViewState& view = user->session().view;
        ui::Edit(document, "labels")
            .apply([&](work::Work& work) { work.labels = analysed; })
            .commit();
        user->press("Motion");
        run();
        const auto hasStrain = [&] {
            return user->session().workspace()->companionView() != nullptr;
        };
        view.setWindow({300, 200});
        view.lookAt({50, 60}, 3);
        const Json left = view.toJson();
        document.showStack(1);
        QVERIFY(!hasStrain() && view.zoom() == 1);
        ui::Edit(document, "seed").addMark({Mark::Kind::Seed, 1, 0, {{9, 9}}}).commit();
        document.showStack(0);
        QVERIFY(hasStrain() && view.toJson() == left);
        user->press("Undo");
        QVERIFY(!hasStrain());
        document.undoStack().redo();

        const work::Exam saved =
            project::readProject(saveAs(folder.filePath("both.myofield")).toStdString());
        QVERIFY(saved.stacks.at(0).labels == analysed && saved.stacks.at(1).marks.size() == 1);
        QVERIFY(!user->window().isWindowModified());
    }

    void aLongAxisViewGivesNoFigures() {
        Stack stack = *phantom().stack;
        stack.view = CardiacView::LongAxis;
        newWindow().open(stack);
        user->press("Analyse");
        ui::Edit(user->document(), "labels")
            .apply([&](work::Work& work) { work.labels = analysed; })
            .commit();
        user->settle();
        QVERIFY(text("LV EF") == "–" && text("LV EDV") == "–");
        QVERIFY(text("Measure warnings").startsWith("Not usable: this is a long-axis view"));
    }

    void settingsChangeTheMeasures() {
        openAnalysed();
        user->press("Phases, slices and patient");
        const auto lowers = [&](const char* measure, const char* field, const char* choice) {
            const double before = shown(measure);
            user->choose(field, choice);
            return shown(measure) < before;
        };
        QVERIFY(lowers("LV EF", "ES", "phase 2"));
        QVERIFY(lowers("LV EDV", "Papillary", "wall"));
        QVERIFY(lowers("LV Mass", "Base", "slice 5"));
        QVERIFY(lowers("LV Mass", "Apex", "slice 3"));
        user->find<QDoubleSpinBox>("Height")->setValue(180);
        user->find<QDoubleSpinBox>("Weight")->setValue(80);
        user->find<QDoubleSpinBox>("Rate")->setValue(100);
        VERIFY_NEAR(shown("LV EDV indexed"), shown("LV EDV") / 2, 1);
        VERIFY_NEAR(shown("LV Output"), shown("LV SV") / 10, 0.11);
        user->choose("Sex", "female");
        QCOMPARE(user->find("LV EF")->toolTip(), "Outside the reference range: 54–79");
        user->find<QDoubleSpinBox>("Age")->setValue(12);
        QCOMPARE(user->find("LV EF")->toolTip(), "");
        user->find<QDoubleSpinBox>("Height")->setValue(1.8);
        QVERIFY(user->failures.size() == 1 && user->failures.takeFirst().contains("height"));
        QCOMPARE(user->find<QDoubleSpinBox>("Height")->value(), 180.0);
    }

    void theModelIsChosenAndNamed() {
        newWindow().open(*phantom().stack);
        user->press("Options");
        QCOMPARE(user->find<QComboBox>("Model")->currentText(), "none");
        run();
        QVERIFY2(text("Source").contains("untrained"), qPrintable(text("Source")));
        user->answers = QStringList{writeCine(user->scratchPath("no-model.nii"))};
        user->choose("Model", "a file…");
        QVERIFY(user->failures.size() == 1 && user->failures.takeFirst().contains("no-model.nii"));
        QCOMPARE(user->find<QComboBox>("Model")->currentText(), "none");
        user->choose("Model", "auto");
        QCOMPARE(reading().model, "auto");
    }

    void thePreviewIsOfTheLatestWork() {
        openAnalysed();
        user->press("Preview");
        ui::Edit(user->document(), "signing")
            .apply([](work::Work& work) { work.reader = "A. Reader"; })
            .commit();
        user->waitForJobs();
        QVERIFY(user->find("Report preview")->findChildren<QLabel*>("Report page").size() > 1);
        user->screenshot("report-preview", user->find("Report preview"));
        const QString pdf = user->scratchPath("report.pdf");
        user->answers = QStringList{pdf};
        user->press("Write this report");
        user->waitForJobs();
        QProcess reader;
        reader.start("pdftotext", {pdf, "-"});
        QVERIFY(reader.waitForFinished(-1));
        QVERIFY(reader.readAllStandardOutput().contains("A. Reader"));
    }

    void unsavedWorkIsNotDroppedUnasked() {
        openAnalysed();
        user->answers = QStringList{"Cancel"};
        user->open(user->scratchPath("cine.nii"));
        QVERIFY(labels() == analysed);
        user->answers = QStringList{"Save", user->scratchPath("absent/work.myofield")};
        QVERIFY(!user->window().close());
        QVERIFY(user->failures.size() == 1 && user->failures.takeFirst().contains("absent"));
        const QString path = user->scratchPath("work.myofield");
        user->answers = QStringList{"Save", path};
        QVERIFY(user->window().close());
        QVERIFY(project::readProject(path.toStdString()).stacks.at(0).labels == analysed);
    }

    void aProjectKeepsTheWorkAndFindsMovedImages() {
        openAnalysed();
        user->press("Grow here");
        user->click(lateral(edgeOf(LvCavity)));
        user->key(Qt::Key_T);
        user->waitForJobs();
        user->press("Segment");
        user->key(Qt::Key_Right);
        user->wheel(3, Qt::ControlModifier);
        user->click(phantom().lvSeed);
        run();
        const QString path = saveAs(user->scratchPath("work.myofield"));
        QVERIFY(!user->window().isWindowModified());
        QVERIFY(QDir().mkdir(user->scratchPath("moved")));
        QVERIFY(QFile::rename(user->scratchPath("cine.nii"), user->scratchPath("moved/other.nii")));

        test::WindowDriver later;
        later.open(path);
        QVERIFY(later.failures.isEmpty() && later.questions.isEmpty());
        work::Work reopened = later.document().work();
        reopened.stack = reading().stack;
        reopened.images = {};
        QVERIFY(std::exchange(reopened.savedByPerson, false) && reopened == reading());
        QCOMPARE(later.session().workspaceName(), "segment");
        QCOMPARE(later.session().view.phase(), 1);
        VERIFY_NEAR(later.session().view.zoom(), user->session().view.zoom(), 1e-4);

        // A hidden folder is not searched, so the window has to ask.
        QVERIFY(QFile::rename(user->scratchPath("moved"), user->scratchPath(".far")));
        later.answers = QStringList{"In a file…", user->scratchPath(".far/other.nii")};
        later.open(path);
        QCOMPARE(later.document().input(), user->scratchPath(".far/other.nii"));
    }

    void aDamagedProjectIsLeftAlone() {
        openAnalysed();
        const QString path = saveAs(user->scratchPath("work.myofield"));
        const std::string damaged = io::readFile(path.toStdString(), 300);
        io::writeFile(path.toStdString(), damaged);
        user->open(path);
        QVERIFY(user->failures.size() == 1 && user->failures.takeFirst().contains("damaged"));
        QVERIFY(io::readFile(path.toStdString()) == damaged && labels() == analysed);
    }

    void fromACorrectionThroughAKillToTheReport() {
        const QTemporaryDir folder;
        writeCine(folder.filePath("cine.nii"));
        QProcess other;
        other.setProcessChannelMode(QProcess::ForwardedErrorChannel);
        other.start(QCoreApplication::applicationFilePath(),
                    {"--work-until-killed", folder.path()});
        QVERIFY(other.waitForReadyRead(600'000));
        QCOMPARE(other.readLine(), "autosaved\n");

        user.emplace(folder.filePath("state"));
        QVERIFY(!user->window().opener().offerRecovery());
        QVERIFY2(user->questions.isEmpty(), "the work of a living window is not offered");
        other.kill();
        QVERIFY(other.waitForFinished() && other.exitStatus() == QProcess::CrashExit);
        user->answers = QStringList{"Later", "Recover"};
        QVERIFY(!user->window().opener().offerRecovery());
        QVERIFY(user->window().opener().offerRecovery());
        user->waitForJobs();
        QVERIFY(labels() == io::readNiftiLabels(folder.filePath("before.nii").toStdString()));
        QCOMPARE(labelAt(lateral(24)), LvCavity);
        QVERIFY(corrected(Structure::Lv) && user->window().isWindowModified());

        user->press("Reader and comments");
        QTest::keyClicks(user->find<QLineEdit>("Reader's name"), "A. Reader");
        QCOMPARE(reading().reader, "A. Reader");
        const QString pdf = user->scratchPath("report.pdf");
        user->answers = QStringList{pdf};
        user->press("Report");
        user->waitForJobs();
        QCOMPARE(user->failures, QStringList());
        QCOMPARE(io::readFile(pdf.toStdString(), 5), "%PDF-");
        const std::string json =
            io::readFile(user->exportAs("Report (JSON)", "report.json").toStdString());
        VERIFY_NEAR(QJsonDocument::fromJson(json.c_str())["lv"]["ef_percent"].toDouble(),
                    shown("LV EF"), 0.051);

        user->answers = QStringList{"Discard"};
        QVERIFY(user->window().close());
        user.emplace();
        QVERIFY(QDir(folder.filePath("state/autosave")).isEmpty());
    }
};

int main(int count, char** words) {
    const QApplication application(count, words);
    if (count == 3 && words[1] == std::string("--work-until-killed"))
        return workUntilKilled(words[2]);
    ReadingTest test;
    return QTest::qExec(&test, count, words);
}

#include "reading_test.moc"
