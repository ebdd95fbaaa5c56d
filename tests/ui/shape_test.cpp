#include <QAbstractButton>
#include <QListWidget>
#include <QUndoStack>

#include "core/base/masks.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/shape/library.hpp"
#include "tests/ui/window_driver.hpp"

using namespace myofield;

/// The steps share one window.
class ShapeWindowTest : public QObject {
    Q_OBJECT

    QTemporaryDir state_;
    std::optional<test::WindowDriver> user;
    study::Phantom phantom_ = study::makePhantom({.size = 128, .slices = 6, .phases = 2});
    QString saved_ = state_.filePath("saved.myoshapes");

    void openWindow() {
        user.emplace(state_.path());
        user->open(*phantom_.stack);
        user->press("Segment");
        user->session().view.showFrame(phantom_.seedSlice, 0);
        user->choose("Method", "Shape prior");
    }
    QListWidget* gallery() { return user->find<QListWidget>("Gallery"); }
    Mask mask() { return Mask(user->document().volume(ui::Layer::Mask).frame(phantom_.seedSlice)); }
    double cavityDice() {
        return dice(mask(), maskOfLabel(phantom_.labels.frame(phantom_.seedSlice), LvCavity));
    }
    void run(const QString& button = "Run") {
        user->press(button);
        user->waitForJobs();
    }
    bool failedWith(const QString& cause) {
        return std::exchange(user->failures, {}).join('\n').contains(cause);
    }

private Q_SLOTS:
    void initTestCase() { openWindow(); }
    void cleanup() { QCOMPARE(std::exchange(user->failures, {}), QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void galleryFollowsTheChosenSet() {
        QCOMPARE(gallery()->count(), 12);
        user->choose("models", "RV cavity");
        QVERIFY(gallery()->item(0)->toolTip().contains("Crescent"));
        user->screenshot("shape-crescents");
        user->choose("models", "LV cavity");
        QVERIFY(!user->find("Refine with the phase field")->isEnabled());
    }

    void fitsAndShowsTheWeights() {
        user->click(phantom_.lvSeed);
        run();
        VERIFY_BETWEEN(cavityDice(), 0.93, 1);
        QVERIFY(gallery()->item(0)->toolTip().contains("of the fit"));
        user->screenshot("shape-fitted");
    }

    void handsOverToThePhaseField() {
        const Mask fitted = mask();
        run("Refine with the phase field");
        QVERIFY(mask() != fitted);
        VERIFY_BETWEEN(cavityDice(), 0.93, 1);
        user->document().undoStack().undo();
        QVERIFY(mask() == fitted);
        user->choose("Method", "Shape prior");
    }

    void emptyLibrarySaysWhatToDo() {
        user->press("Use my library");
        run();
        QVERIFY(failedWith("library is empty"));
        user->press("Add contour");
        QVERIFY(failedWith("draw a contour"));
        user->screenshot("shape-empty");
    }

    void addsAMaskAndAContourAndFitsThem() {
        user->press("Add mask");
        user->press("Freehand contour");
        const auto [x, y] = phantom_.lvSeed;
        user->drag({{x - 9, y - 5},
                    {x, y - 9},
                    {x + 9, y - 5},
                    {x + 9, y + 5},
                    {x, y + 9},
                    {x - 9, y + 5}});
        user->press("Add contour");
        QCOMPARE(gallery()->count(), 2);
        run();
        VERIFY_BETWEEN(cavityDice(), 0.93, 1);
        user->screenshot("shape-library");
    }

    void savesRemovesAndOpens() {
        user->answers = {saved_};
        run("Save the library");
        QCOMPARE(shape::readLibrary(saved_.toStdString()).size(), 2);
        QTest::mouseClick(gallery()->viewport(), Qt::LeftButton, {},
                          gallery()->visualItemRect(gallery()->item(0)).center());
        user->press("Remove the chosen shapes");
        QCOMPARE(gallery()->count(), 1);
        QVERIFY(gallery()->item(0)->toolTip().contains("Contour"));
        user->document().undoStack().undo();
        QCOMPARE(gallery()->count(), 2);
        user->answers = {saved_, "Add to them"};
        user->press("Open a library");
        QCOMPARE(gallery()->count(), 4);
        user->answers = {state_.filePath("missing.myoshapes")};
        user->press("Open a library");
        QVERIFY(failedWith("cannot read"));
    }

    void libraryOutlastsTheWindow() {
        openWindow();
        user->press("Use my library");
        QCOMPARE(gallery()->count(), 4);
    }
};

QTEST_MAIN(ShapeWindowTest)
#include "shape_test.moc"
