#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMimeData>
#include <QRandomGenerator>
#include <QSignalSpy>
#include <QUndoStack>

#include <latch>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/canvas/annotations.hpp"
#include "ui/widgets/canvas/canvas.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;
using ui::Layer;

/// Navigation, tools, forms, opening and refusals, each in a fresh window on a small phantom.
class ControlsTest : public QObject {
    Q_OBJECT

    const study::Phantom phantom = study::makePhantom({.size = 128, .slices = 5, .phases = 4});
    std::optional<test::WindowDriver> user;

    ui::ViewState& view() { return user->session().view; }
    const std::vector<Mark>& marks() { return user->document().marks(); }
    std::size_t maskSize() { return countInside(user->document().volume(Layer::Mask)); }
    void segment() {
        user->press("Run");
        user->waitForJobs();
    }
    QString savedPhantom() {
        QString path = user->scratchPath("cine.nii");
        io::writeNifti(path.toStdString(), phantom.stack->pixels, phantom.stack->geometry);
        return path;
    }
    bool refusedOnce(const QString& cause) {
        const QStringList said = std::exchange(user->failures, {});
        if (said.size() == 1 && said[0].contains(cause)) return user->find("Message") != nullptr;
        qWarning() << "the messages were" << said;
        return false;
    }

private Q_SLOTS:
    void init() {
        user.emplace().open(*phantom.stack);
        user->press("Segment");
    }
    void cleanup() { QCOMPARE(user->failures, QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void wheelAndKeysNavigate() {
        user->wheel(-1);
        QCOMPARE(view().slice(), 3);
        user->wheel(-5);
        user->key(Qt::Key_Up);
        QCOMPARE(view().slice(), 3);
        user->key(Qt::Key_Left);
        QCOMPARE(view().phase(), 3);
        user->key(Qt::Key_Space);
        user->waitUntil([&] { return view().phase() == 1; }, "the cine to go round");
        user->key(Qt::Key_Space);
        QVERIFY(!view().playing());
    }

    void windowZoomAndPan() {
        const ui::DisplayWindow automatic = view().window();
        const ImagePoint middle = view().centre();
        user->drag({{60, 60}, {70, 70}}, Qt::RightButton);
        QVERIFY(view().window().width > automatic.width && view().window().level > automatic.level);
        user->drag({{60, 60}, {70, 55}}, Qt::MiddleButton);
        VERIFY_NEAR(view().centre().x, middle.x - 10, 0.3);
        VERIFY_NEAR(view().centre().y, middle.y + 5, 0.3);
        user->wheel(2, Qt::ControlModifier);
        VERIFY_NEAR(view().zoom(), 1.44, 1e-9);
        user->click({50, 70});
        VERIFY_BETWEEN(distanceMm(marks().at(0).points.at(0), {50, 70}, {}), 0, 0.2);
        user->key(Qt::Key_F);
        QVERIFY(view().window() == automatic && view().centre() == middle && view().zoom() == 1);
    }

    void aPixelIsDrawnAtItsCentreAndInItsShape() {
        Stack stack{Volume<float>({9, 9}), Geometry::regular({1, 2, 1}, 1)};
        stack.pixels(6, 3, 0) = 7;
        user->open(stack);
        auto* canvas = static_cast<ui::Canvas*>(user->find("Canvas"));
        const QTransform toScreen = canvas->toScreen();
        VERIFY_NEAR(toScreen.m22() / toScreen.m11(), 2, 1e-9);
        const QImage shown = canvas->grab().toImage();
        const QPointF centre = toScreen.map(QPointF(6, 3)) * shown.devicePixelRatio();
        VERIFY_BETWEEN(qGray(shown.pixel(centre.toPoint())), 240, 255);
        QCOMPARE(ui::pixelReadout(stack, 0, 0, {5.6, 3.4}), "x 6  y 3  value 7");
        QCOMPARE(ui::pixelReadout(stack, 0, 0, {8.6, 3}), "");
        QCOMPARE(ui::orientationLetters({0, -1, 0}), "A");
        QCOMPARE(ui::orientationLetters({0.6, 0, -0.8}), "FL");
    }

    void eachToolIsOneStepOfUndo() {
        user->key(Qt::Key_C);
        user->drag({{20, 20}, {40, 20}, {40, 40}, {20, 40}});
        user->key(Qt::Key_P);
        user->click({5, 5});
        user->key(Qt::Key_Escape);
        for (const ImagePoint corner : {ImagePoint{80, 20}, {100, 20}, {90, 40}, {80, 20}})
            user->click(corner);
        user->key(Qt::Key_K);
        user->key(Qt::Key_BracketRight);
        user->drag({{20, 90}, {60, 90}});
        QCOMPARE(marks().size(), 3U);
        QCOMPARE(marks()[1].points.size(), 3U);
        QVERIFY(marks()[2].kind == Mark::Kind::KeepOut && marks()[2].radiusMm == 3.5);

        const std::vector<Mark> drawn = marks();
        user->key(Qt::Key_E);
        user->drag({{40, 70}, {40, 110}});
        QCOMPARE(marks().size(), 2U);
        user->wheel(1);
        user->key(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(marks() == drawn);
        for (int step = 0; step < 3; ++step) user->key(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(marks().empty());
        QCOMPARE(view().slice(), drawn[0].slice);
    }

    void priorsAndTheEraserChangeTheMask() {
        const ImagePoint lv = phantom.lvSeed;
        user->click(lv);
        segment();
        const std::size_t whole = maskSize();
        user->press("Keep out");
        user->drag({{lv.x - 10, lv.y - 20}, {lv.x - 10, lv.y + 20}});
        user->waitForJobs();
        const std::size_t cut = maskSize();
        VERIFY_BETWEEN(cut, 0.4 * whole, 0.92 * whole);
        user->press("Eraser");
        user->click({lv.x + 6, lv.y});
        VERIFY_BETWEEN(cut - maskSize(), 10, 20);  // 3 mm is 2.1 pixels
        user->press("Clear this phase");
        QVERIFY(maskSize() == 0 && marks().empty());
    }

    void aStrokeSolvesOnlyItsOwnSliceAgain() {
        const ImagePoint lv = phantom.lvSeed;
        const LabelVolume& mask = user->document().volume(Layer::Mask);
        user->choose("Method", "Shape prior");
        user->click(lv);
        user->wheel(1);
        user->click(lv);
        segment();
        const LabelVolume before = mask;
        user->press("Keep out");
        user->drag({{lv.x - 8, lv.y - 20}, {lv.x - 8, lv.y + 20}});
        user->waitForJobs();
        for (int slice = 0; slice < mask.slices(); ++slice) {
            QCOMPARE(std::ranges::equal(mask.frame(slice), before.frame(slice)),
                     slice != view().slice());
        }
        user->press("Undo");
        QVERIFY(mask == before);
        // A slice without a mask waits for a run.
        user->wheel(-2);
        user->press("Grow here");
        user->click(lv);
        user->waitForJobs();
        QVERIFY(mask == before);
    }

    void theFormKeepsValuesInRange() {
        QWidget* panel = user->find("Method")->parentWidget();
        const auto fields = panel->findChildren<QDoubleSpinBox*>();
        QDoubleSpinBox* field = *std::ranges::find_if(fields, &QWidget::isVisible);
        const double before = field->value();
        const auto type = [&](const QString& text) {
            field->setFocus();
            field->selectAll();
            QTest::keyClicks(field, text);
            QTest::keyClick(field, Qt::Key_Return);
            return memberOf(user->document().work().parameters, "phase-field");
        };
        type("nan");
        QCOMPARE(field->value(), before);
        const Json* kept = type(QString::number(field->maximum()));
        QCOMPARE(kept->at(field->objectName().toStdString()).get<double>(), field->maximum());
        user->press("Restore defaults");
        QCOMPARE(field->value(), before);
    }

    void aDropOpensAndIsRemembered() {
        const QString path = savedPhantom();
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&user->window(), &enter);
        QApplication::sendEvent(&user->window(), &drop);
        user->waitForJobs();
        QCOMPARE(user->document().input(), path);

        test::WindowDriver next(user->scratchPath("state"));
        next.press(path);
        next.waitForJobs();
        QVERIFY(next.document().stack()->pixels == phantom.stack->pixels);
    }

    void eachStackKeepsItsWork() {
        Stack other{
            Volume<float>({40, 30}), Geometry::regular({}, 1), "<b>bold</b>", {"<i>odd</i>"}};
        user->window().opener().show({{phantom.stack, std::make_shared<Stack>(other)}}, "two");
        user->press("Segment");
        user->click(phantom.lvSeed);
        user->press("Step");
        auto* list = user->find<QListWidget>("Stacks");
        const auto pick = [list](int row) {
            QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                              list->visualItemRect(list->item(row)).center());
        };
        pick(1);
        QVERIFY(marks().empty() && !user->session().jobs.busy());
        user->press("Warnings");
        const QLabel* message = user->find<QLabel>("Message");
        QVERIFY(message->text() == "<i>odd</i>" && message->textFormat() == Qt::PlainText);
        pick(0);
        QCOMPARE(marks().size(), 1U);
    }

    void badInputLeavesTheOpenStudy() {
        user->click(phantom.lvSeed);
        QVERIFY(QDir().mkdir(user->scratchPath("empty")));
        user->open(user->scratchPath("empty"));
        QVERIFY(refusedOnce("empty"));

        const std::string path = savedPhantom().toStdString();
        std::string bytes = io::readFile(path, 5000);
        io::writeFile(path, bytes);
        user->open(QString::fromStdString(path));
        QVERIFY(refusedOnce("truncated"));
        bytes.replace(42, 6, "\xff\x7f\xff\x7f\xff\x7f");
        io::writeFile(path, bytes);
        user->open(QString::fromStdString(path));
        QVERIFY(refusedOnce("32767"));
        QVERIFY(marks().size() == 1 && user->questions.isEmpty());
    }

    void refusalsNameTheirCause() {
        segment();
        QVERIFY(refusedOnce("give a seed"));
        user->click({-6, 60});
        QVERIFY(refusedOnce("outside the image"));
        QVERIFY(!QFile::exists(user->exportAs("Mask (NIfTI)", "mask.nii")));
        QVERIFY(refusedOnce("nothing to export"));
        user->click(phantom.lvSeed);
        segment();
        user->exportAs("Mask (NIfTI)", "absent/mask.nii");
        QVERIFY(refusedOnce("absent/mask.nii"));
        QVERIFY(!QFile::exists(user->scratchPath("absent")));
    }

    void onlyTheLatestFrameAndTheLatestJobArrive() {
        std::latch shown(1);
        std::latch replaced(1);
        QStringList heard;
        const auto hearing = [&](const QString& what) { return [&heard, what] { heard << what; }; };
        ui::JobRunner& jobs = user->session().jobs;
        jobs.start({"first",
                    [&](const ui::JobContext& context) {
                        for (const char* frame : {"frame 1", "frame 2"})
                            context.show(hearing(frame));
                        shown.count_down();
                        replaced.wait();
                        return hearing("late result");
                    },
                    hearing("ended")});
        shown.wait();
        user->waitUntil([&] { return !heard.isEmpty(); }, "a frame");
        jobs.start({"second", [&](const ui::JobContext&) { return hearing("result"); }});
        replaced.count_down();
        user->waitForJobs();
        QCOMPARE(heard, QStringList({"frame 2", "ended", "result"}));

        jobs.start(
            {"third", [](const ui::JobContext&) -> ui::Delivery { throw std::bad_alloc(); }});
        user->waitForJobs();
        QVERIFY(refusedOnce("memory"));
    }

    void theRealDialogsAnswer() {
        const ui::Prompts prompts = ui::dialogPrompts(user->window());
        const auto soon = [](const std::function<void(QWidget*)>& act) {
            QTimer::singleShot(0, [act] { act(QApplication::activeModalWidget()); });
        };
        soon([](QWidget* dialog) { QTest::keyClick(dialog, Qt::Key_Escape); });
        QCOMPARE(prompts.choose("Unsaved", {"Save", "Discard", "Cancel"}), 2);
        soon([](QWidget* dialog) { QTest::keyClick(dialog, Qt::Key_Return); });
        QCOMPARE(prompts.choose("Unsaved", {"Save", "Discard", "Cancel"}), 0);
        soon([&](QWidget* dialog) {
            auto* name = dialog->findChild<QLineEdit*>();
            name->setText(user->scratchPath("mask"));
            QTest::keyClick(name, Qt::Key_Return);
        });
        QCOMPARE(prompts.savePath("Mask", "study.nii.gz", ".nii.gz"),
                 user->scratchPath("mask.nii.gz"));
    }

    void randomUseUndoesToNothing_data() {
        QTest::addColumn<int>("seed");
        for (int seed = 0; seed < qMax(2, qEnvironmentVariableIntValue("MYOFIELD_TEST_WALKS"));
             ++seed)
            QTest::addRow("walk %d", seed) << seed;
    }

    /// Any buttons, keys and drags, with jobs under way, on stacks of awkward sizes.
    void randomUseUndoesToNothing() {
        QFETCH(int, seed);
        QRandomGenerator random(seed);
        const auto blank = [](Extent extent) {
            return std::make_shared<Stack>(
                Stack{Volume<float>(extent), Geometry::regular({}, extent.slices)});
        };
        user->window().opener().show({{phantom.stack, blank({1, 1}), blank({37, 5, 1, 3})}},
                                     "several");
        ui::Document& document = user->document();
        const auto anywhere = [&] {
            const Extent extent = document.stack()->pixels.extent();
            return ImagePoint{random.bounded(1.0 * extent.columns) - 0.5,
                              random.bounded(1.0 * extent.rows) - 0.5};
        };
        for (int step = 0; step < 150; ++step) {
            const int act = random.bounded(20);
            if (act < 10) {
                auto buttons = user->window().findChildren<QAbstractButton*>();
                buttons.removeIf([](const QAbstractButton* button) {
                    return !button->isVisible() || !button->isEnabled() ||
                           button->findChild<QMenu*>() != nullptr ||
                           button->objectName() == "Keys and version";
                });
                buttons[random.bounded(buttons.size())]->click();
            } else if (act < 16 &&
                       std::ranges::any_of(user->window().findChildren<QWidget*>("Canvas"),
                                           &QWidget::isVisible)) {
                view().resetDisplay();
                user->drag({anywhere(), anywhere(), anywhere()});
            } else if (act < 18) {
                user->key(std::array{Qt::Key_Right, Qt::Key_PageUp, Qt::Key_PageDown,
                                     Qt::Key_T}[random.bounded(4)]);
            } else if (act < 19) {
                document.showStack(std::max(0, random.bounded(-3, 3)));
            } else if (auto* methods = user->window().findChild<QComboBox*>("Method");
                       methods->isVisible()) {
                methods->setCurrentIndex(random.bounded(methods->count()));
            }
            QApplication::processEvents();
        }
        for (int stack = 0; stack < 3; ++stack) {
            document.showStack(stack);
            document.undoStack().setIndex(0);
            QVERIFY(marks().empty() && document.work().makers.empty() &&
                    document.work().strokes.empty() && !document.work().lv &&
                    document.work().settings == study::Settings());
            QCOMPARE(maskSize() + countInside(document.volume(Layer::Labels)), 0U);
        }
        user->failures.clear();  // refusals are expected
    }

    void everyWorkspaceFitsASmallScreen() {
        user->press("Timings");
        for (const ui::WorkspaceEntry& entry : Registry<ui::WorkspaceEntry>::all()) {
            user->press(entry.title);
            user->screenshot("workspace-" + entry.title);
            QVERIFY(user->session().workspace()->isVisible());
            VERIFY_BETWEEN(user->session().workspace()->minimumSizeHint().width(), 1, 292);
            VERIFY_BETWEEN(user->window().minimumSizeHint().width(), 1, 1280);
            VERIFY_BETWEEN(user->window().minimumSizeHint().height(), 1, 660);
        }
    }
};

QTEST_MAIN(ControlsTest)
#include "controls_test.moc"
