#include <QImage>
#include <QLabel>
#include <QSignalSpy>
#include <QUndoStack>

#include "core/base/masks.hpp"
#include "core/compute/gpu_loader.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;
using ui::Layer;

/// From opening to export, on the automatic back end; the steps share one window. It uses the
/// sample, unless MYOFIELD_TEST_INPUT names a series and MYOFIELD_TEST_SEED=x,y,slice lies in its
/// LV.
class FlowTest : public QObject {
    Q_OBJECT

    std::optional<test::WindowDriver> user;
    ImagePoint seed;
    int slice = 0;
    Mask truth;  ///< of the sample

    ui::JobRunner& jobs() { return user->session().jobs; }
    Mask mask() {
        const LabelVolume& all = user->document().volume(Layer::Mask);
        return all.empty() ? Mask() : Mask(all.frame(slice));
    }
    QImage canvas() { return user->find("Canvas")->grab().toImage(); }

private Q_SLOTS:
    void initTestCase() { user.emplace(); }
    void cleanup() { QCOMPARE(std::exchange(user->failures, {}), QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void open() {
        user->screenshot("1-welcome");
        if (const QString input = qEnvironmentVariable("MYOFIELD_TEST_INPUT"); !input.isEmpty()) {
            const QStringList given = qEnvironmentVariable("MYOFIELD_TEST_SEED").split(',');
            QVERIFY2(given.size() == 3, "set MYOFIELD_TEST_SEED=x,y,slice");
            seed = {given[0].toDouble(), given[1].toDouble()};
            slice = given[2].toInt();
            user->open(input);
        } else {
            const study::Phantom phantom = study::makePhantom();
            seed = phantom.lvSeed;
            slice = phantom.seedSlice;
            truth = maskOfLabel(phantom.labels.frame(slice), LvCavity);
            user->press("Try the sample");
            user->waitForJobs();
        }
        QVERIFY(user->document().isOpen());
        user->press("Segment");
        user->wheel(user->session().view.slice() - slice);
        QCOMPARE(user->session().view.slice(), slice);
        user->session().view.lookAt(seed, 2);
        user->screenshot("2-open");
    }

    void draw() {
        user->click(seed);
        user->press("Grow here");
        user->drag({{seed.x - 3, seed.y}, seed, {seed.x + 3, seed.y}});
        const std::vector<Mark>& marks = user->document().marks();
        QCOMPARE(marks.size(), 2U);
        VERIFY_BETWEEN(distanceMm(marks[0].points.at(0), seed, {}), 0, 0.5);
        QCOMPARE(marks[1].kind, Mark::Kind::Grow);
        QCOMPARE(marks[1].points.size(), 3U);
        user->key(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(marks.size(), 1U);
        user->press("Seed");
    }

    void stepThenCancel() {
        const QImage before = canvas();
        const QSignalSpy frames(&jobs(), &ui::JobRunner::frameShown);
        QImage previous = before;
        for (int step = 1; step <= 3; ++step) {
            user->press("Step");
            user->waitUntil([&] { return frames.size() == step || !jobs().busy(); }, "a frame");
            QVERIFY(jobs().paused());
            QVERIFY(std::exchange(previous, canvas()) != previous);
        }
        user->screenshot("3-running");
        user->press("Cancel");
        QVERIFY(!jobs().busy());
        QVERIFY(mask().empty());
        QCOMPARE(user->document().undoStack().index(), 1);
        QCOMPARE(canvas(), before);
    }

    void watchToTheEnd() {
        const QSignalSpy frames(&jobs(), &ui::JobRunner::frameShown);
        user->press("Watch");
        user->press("Run");
        user->waitUntil([&] { return frames.size() >= 3 || !jobs().busy(); }, "frames");
        user->press("Watch");
        user->waitForJobs();
        QVERIFY(frames.size() >= 3);

        const QString outcome = user->find<QLabel>("Outcome")->text();
        const Backend backend = Backend::select(BackendChoice::Auto);
        qInfo("Back end: %s. %s", backend.name().c_str(), qPrintable(outcome));
        QVERIFY(outcome.startsWith("Converged"));
        QVERIFY(outcome.endsWith(QString::fromStdString(backend.description())));
        const Spacing spacing = user->document().stack()->geometry.spacing;
        VERIFY_BETWEEN(countInside(mask()) * spacing.x * spacing.y / 100, 3, 60);  // cm^2
        if (!truth.empty()) VERIFY_BETWEEN(dice(mask(), truth), 0.9, 1);
        user->screenshot("4-result");
    }

    void undoAndRedo() {
        const Mask result = mask();
        QVERIFY(countInside(result) > 0);
        user->press("Undo");
        QCOMPARE(countInside(mask()), 0U);
        user->press("Redo");
        QVERIFY(mask() == result);
    }

    void exportAll() {
        const auto exported = [&](const char* title, const char* name) {
            return user->exportAs(title, name).toStdString();
        };
        QVERIFY(io::readNiftiLabels(exported("Mask (NIfTI)", "mask.nii.gz")) ==
                user->document().volume(Layer::Mask));
        QVERIFY(std::ranges::count(io::readFile(exported("Contours (CSV)", "c.csv")), '\n') > 20);
        QVERIFY(!QImage(user->exportAs("Overlay (PNG)", "overlay.png")).allGray());
        QCOMPARE(QImage(user->exportAs("View (PNG)", "view.png")).size(), canvas().size());
    }

    void compareBackends() {
        user->press("Timings");
        user->press("Compare");
        const QLabel* verdict = user->find<QLabel>("Timing verdict");
        user->waitUntil([&] { return !verdict->text().isEmpty() || !user->failures.isEmpty(); },
                        "timings");
        const QString details = user->find<QLabel>("Timing details")->text();
        qInfo("%s\n%s", qPrintable(verdict->text()), qPrintable(details));
        VERIFY_BETWEEN(details.section("Dice ", 1).left(6).toDouble(), 0.995, 1);
        const bool gpu = gpuStatus().device != nullptr;
        QCOMPARE(details.contains("of transfers"), gpu);
        QCOMPARE(details.contains("No GPU: "), !gpu);
        user->screenshot("5-timings");
    }

    void exhaustedGpuMemory() {
        GpuDevice* gpu = gpuStatus().device;
        if (gpu == nullptr) QSKIP("there is no GPU");
        const Mask before = mask();
        gpu->limitMemory(1);
        user->press("Run");
        user->waitForJobs();
        gpu->limitMemory(0);
        QCOMPARE(user->failures.size(), 1);
        QVERIFY(user->failures.takeFirst().contains("memory"));
        QVERIFY(mask() == before);
    }

    void closeDuringARun() {
        user->press("Step");
        QVERIFY(jobs().busy());
        user->answers = QStringList{"Discard"};
        QVERIFY(user->window().close());
        user.emplace();
    }
};

QTEST_MAIN(FlowTest)
#include "flow_test.moc"
