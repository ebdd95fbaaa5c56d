#include <QAbstractButton>
#include <QLabel>
#include <QListWidget>
#include <QUndoStack>

#include "core/heart/phantom/exam_phantom.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/edit.hpp"
#include "ui/workspaces/views/view_pane.hpp"

using namespace myofield;
using longaxis::Chambers;

class ViewsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::WindowDriver> user;

    ui::ViewPane* pane(int number) {
        return static_cast<ui::ViewPane*>(user->find(QString("View %1").arg(number)));
    }
    QPoint onScreen(int number, ImagePoint at) {
        return pane(number)->toScreen().map(QPointF(at.x, at.y)).toPoint();
    }
    void dragOn(int number, QPoint from, QPoint to) {
        QTest::mousePress(pane(number), Qt::LeftButton, {}, from);
        QTest::mouseMove(pane(number), to);
        QTest::mouseRelease(pane(number), Qt::LeftButton, {}, to);
    }
    const longaxis::View& fourChamber() {
        return *user->document().work().longAxis->find(Chambers::Four);
    }
    QString figure(const QString& name) { return user->find<QLabel>(name)->text(); }

private Q_SLOTS:
    void initTestCase() {
        const study::ExamPhantom phantom =
            study::makeExamPhantom({.size = 128, .phases = 12}, {.sliceStepMm = 14, .pose = 3});
        user = std::make_unique<test::WindowDriver>();
        user->document().open(phantom.study, "phantom");
        user->settle();
        user->press("Views");
        user->settle();
        QVERIFY(pane(4)->isVisible());
        user->press("Run");
        QVERIFY(user->failures.takeLast().contains("short axis first", Qt::CaseInsensitive));
        ui::Edit(user->document(), "labels")
            .apply([&](work::Work& work) { work.labels = phantom.labels; })
            .commit();
        user->press("Run");
        user->waitForJobs();
        user->settle();
        user->screenshot("views-phantom");
    }

    void cleanup() { QCOMPARE(user->failures, QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void theViewsAreNamedAndUpright() {
        QCOMPARE(user->find<QListWidget>("Stacks")->item(2)->text(), "3-chamber");
        const longaxis::Outline& outline = fourChamber().phases[0];
        const QPoint septal = onScreen(4, outline.mitral()[0]);
        const QPoint lateral = onScreen(4, outline.mitral()[1]);
        QVERIFY(onScreen(4, outline.tricuspid[1]).x() < septal.x() && septal.x() < lateral.x());
        QVERIFY(onScreen(4, outline.apex()).y() > septal.y());
        VERIFY_NEAR(onScreen(4, outline.apex()).x(), (septal + lateral).x() / 2.0, 12);
    }

    void aClickOnALineGoesToItsSlice() {
        const Geometry& geometry = user->document().stack()->geometry;
        const longaxis::View& view = fourChamber();
        const PatientPoint apex = view.grid.toPatient(view.phases[0].apex());
        for (const int slice : {3, 5}) {
            const double rise = dot(geometry.origins[slice] - apex, geometry.normal());
            QTest::mouseClick(pane(4), Qt::LeftButton, {},
                              onScreen(4, view.grid.toImage(apex + rise * geometry.normal())));
            QCOMPARE(user->session().view.slice(), slice);
        }
    }

    void aDraggedHingeChangesTheFiguresAndCanBeUndone() {
        user->session().view.showFrame(3, 4);
        const QString before = figure("TAPSE");
        const QPoint hinge = onScreen(4, fourChamber().phases[4].tricuspid[1]);
        dragOn(4, hinge, hinge + QPoint(0, 12));
        QCOMPARE(onScreen(4, fourChamber().phases[4].tricuspid[1]), hinge + QPoint(0, 12));
        QVERIFY(figure("TAPSE").section(' ', 0, 0).toDouble() >
                before.section(' ', 0, 0).toDouble() + 3);
        user->press("Undo");
        QCOMPARE(figure("TAPSE"), before);
        QVERIFY(!fourChamber().touchedByPerson());
    }

    void aViewCanBeLeftOut() {
        user->find<QAbstractButton>("Use the 4-chamber view")->click();
        QCOMPARE(figure("TAPSE"), "–");
        QVERIFY(figure("Long-axis causes").contains("left out the 4-chamber view"));
        user->press("Undo");
    }

    void theRulerChangesNothing() {
        const int steps = user->document().undoStack().index();
        const QImage before = pane(4)->grab().toImage();
        user->press("Ruler");
        dragOn(4, onScreen(4, fourChamber().phases[4].apex()), QPoint(100, 100));
        QVERIFY(pane(4)->grab().toImage() != before);
        QCOMPARE(user->document().undoStack().index(), steps);
        QTest::keyClick(pane(4), Qt::Key_Escape);
        QCOMPARE(pane(4)->grab().toImage(), before);
        user->press("Point");
    }

    void bothVentriclesBeatIn3d() {
        user->press("Both ventricles in 3D");
        user->settle();
        const auto redPixels = [&](int phase) {
            user->session().view.showFrame(3, phase);
            const QImage picture = user->find("Beating heart")->grab().toImage();
            int count = 0;
            for (int y = 0; y < picture.height(); ++y) {
                for (int x = 0; x < picture.width(); ++x)
                    count += qRed(picture.pixel(x, y)) > 2 * qGreen(picture.pixel(x, y)) ? 1 : 0;
            }
            return count;
        };
        user->waitUntil([&] { return redPixels(0) > 1000; }, "the surfaces");
        VERIFY_BETWEEN(1.0 * redPixels(4) / redPixels(0), 0.4, 0.9);
    }

    void anotherStackHasNoViews() {
        user->document().showStack(1);
        user->settle();
        QVERIFY(!test::errorOf([&] { pane(2); }).isEmpty());
        user->document().showStack(0);
        user->settle();
        QVERIFY(pane(4)->isVisible());
    }
};

QTEST_MAIN(ViewsTest)
#include "views_test.moc"
