#include <QDoubleSpinBox>
#include <QImage>
#include <QLabel>
#include <QUndoStack>

#include "core/base/masks.hpp"
#include "core/methods/levelset/brain_volume.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/workspace.hpp"

using namespace myofield;

/// The level set in the window; the steps share one.
class LevelSetWindowTest : public QObject {
    Q_OBJECT

    std::optional<test::WindowDriver> user;
    levelset::BrainVolume brain = levelset::generateBrain({.extent = {128, 128, 96}}, 1);
    const QStringList planes{"Canvas", "Row section", "Column section"};

    QImage picture(const QString& name) { return user->find(name)->grab().toImage(); }

    /// The pixels of that view in which one channel outshines the others.
    int count(const QString& name, int (*channel)(QRgb), int (*other)(QRgb)) {
        const QImage image = picture(name);
        int found = 0;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                const QRgb pixel = image.pixel(x, y);
                found += channel(pixel) > std::max(other(pixel), qBlue(pixel)) + 30;
            }
        }
        return found;
    }
    int green(const QString& name) { return count(name, qGreen, qRed); }
    int red(const QString& name) { return count(name, qRed, qGreen); }
    LabelVolume mask() { return user->document().volume(ui::Layer::Mask); }

    void stepTo(int steps) {
        for (int taken = 2; taken <= steps; taken += 2) {
            user->press("Step");
            const auto shown = [&] {
                const auto* outcome = user->session().workspace()->findChild<QLabel*>("Outcome");
                return outcome->text() == QString("Step %1").arg(taken);
            };
            user->waitUntil(shown, "the step");
        }
    }

private Q_SLOTS:
    void initTestCase() {
        user.emplace();
        user->open(Stack{brain.image, Geometry::regular(brain.spacing, brain.image.slices())});
        user->press("Segment");
        user->choose("Method", "Level set");
        user->session().view.showFrame(brain.seed.z, 0);
        QCoreApplication::processEvents();
        user->click({1.0 * brain.seed.x, 1.0 * brain.seed.y});
    }
    void cleanup() { QCOMPARE(std::exchange(user->failures, {}), QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void aRunShowsSegmentedAndActiveVoxels() {
        stepTo(56);
        user->waitUntil([&] { return green("Surface") > 5000; }, "the live surface");
        user->screenshot("level-set-running");
        for (const QString& plane : planes) {
            VERIFY_BETWEEN(green(plane), 2000, 1e6);
            VERIFY_BETWEEN(red(plane), 200, green(plane));
        }
        VERIFY_BETWEEN(red("Active share"), 30, 1e4);
        user->press("Cancel");
        QVERIFY(mask().empty());
        QCOMPARE(red("Row section"), 0);
    }

    void theWindowChangesWhileItRuns() {
        stepTo(4);
        auto* scale = user->find<QDoubleSpinBox>("window-scale");
        scale->setValue(3);
        user->press("Run");
        user->waitForJobs();
        VERIFY_BETWEEN(countInside(mask()), 1.5 * countInside(brain.truth), 1e9);
        scale->setValue(1);
        user->document().undoStack().undo();
    }

    void theResultHasASurfaceThatTurns() {
        user->waitUntil([&] { return green("Surface") == 0; }, "the surface to go");
        user->press("Run");
        user->waitForJobs();
        VERIFY_BETWEEN(dice(mask(), brain.truth), 0.97, 1);
        QCOMPARE(red("Row section"), 0);
        user->waitUntil([&] { return green("Surface") > 5000; }, "the surface");
        const QImage before = picture("Surface");
        QWidget* surface = user->find("Surface");
        QTest::mousePress(surface, Qt::LeftButton, {}, {50, 50});
        QTest::mouseMove(surface, {120, 70});
        QTest::mouseRelease(surface, Qt::LeftButton, {}, {120, 70});
        QVERIFY(picture("Surface") != before);
        user->screenshot("level-set-done");
    }

    void theViewsAreLinked() {
        const QImage before = picture("Column section");
        QWidget* section = user->find("Row section");
        QTest::mouseClick(section, Qt::LeftButton, {}, section->rect().center() + QPoint(40, -60));
        VERIFY_BETWEEN(user->session().view.slice(), brain.seed.z + 5, 95);
        QVERIFY(picture("Column section") != before);
    }

    void aSmallerStackReplacesItAll() {
        user->answers = QStringList{"Discard"};
        user->open(Stack{Volume<float>({9, 7, 2}, 1), Geometry::regular({}, 2)});
        user->press("Segment");
        QCOMPARE(green("Column section"), 0);
        user->waitUntil([&] { return green("Surface") == 0; }, "the surface to go");
    }
};

QTEST_MAIN(LevelSetWindowTest)
#include "levelset_test.moc"
