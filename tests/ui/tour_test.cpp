#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QMenu>
#include <QTextEdit>
#include <QTimer>

#include "core/base/masks.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/levelset/brain_volume.hpp"
#include "tests/ui/layout_faults.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/about_dialog.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;

/// Walks through every panel, menu and dialog on a small and a large screen, and checks that
/// nothing is cut off. With MYOFIELD_TEST_SCREENSHOTS it takes the manual's pictures.
class TourTest : public QObject {
    Q_OBJECT

    static constexpr QSize smallScreen{1366, 768};
    static constexpr QSize largeScreen{3840, 2160};
    /// What a title bar and a desktop's panel leave of the small screen.
    static constexpr QSize smallDesktop{1366, 690};

    std::optional<test::WindowDriver> user;
    QStringList faults_;

    void note(const QString& where, const QStringList& found) {
        for (const QString& fault : found) faults_ << where + ": " + fault;
    }

    /// With QT_SCALE_FACTOR=2, the large screen alone.
    void look(const QString& stop) {
        const double scale = user->window().devicePixelRatioF();
        const QList<QSize> screens =
            scale == 1 ? QList{largeScreen, smallDesktop, smallScreen} : QList{largeScreen};
        for (const QSize screen : screens) {
            const QString name =
                QString("%1-%2x%3").arg(stop).arg(screen.width()).arg(screen.height());
            user->window().resize(screen / scale);
            user->settle();
            if (user->window().size() != screen / scale) note(name, {"the window does not fit"});
            note(name, test::layoutFaults(user->window()));
            user->screenshot(name);
        }
    }

    /// `open` blocks until its menu or dialog closes.
    void lookAtPopup(const QString& stop, const std::function<void()>& open) {
        bool seen = false;
        QTimer timer;
        connect(&timer, &QTimer::timeout, this, [&] {
            QWidget* popup = QApplication::activePopupWidget();
            if (popup == nullptr) popup = QApplication::activeModalWidget();
            if (popup == nullptr || std::exchange(seen, true)) return;
            user->settle();
            if (popup->size().boundedTo(smallDesktop) != popup->size())
                note(stop, {"it does not fit"});
            // The inside of a file dialog is Qt's own.
            if (!popup->inherits("QFileDialog")) note(stop, test::layoutFaults(*popup));
            user->screenshot(stop, popup);
            popup->close();
        });
        timer.start(10);
        open();
        user->waitUntil([&] { return seen; }, "a menu or dialog");
        user->window().activateWindow();  // as a window manager would
        user->waitUntil([&] { return user->window().isActiveWindow(); }, "the keyboard");
        for (auto* button : user->window().findChildren<QAbstractButton*>()) {
            button->setAttribute(Qt::WA_UnderMouse, false);  // no pointer is there to leave it
        }
    }

    void lookAtMenu(const QString& stop, const QString& button) {
        lookAtPopup(stop, [&] { user->press(button); });
    }

    void run() {
        user->press("Run");
        user->waitForJobs();
    }

    /// Calls `visit` with each entry of that list chosen.
    void forEachChoice(const QString& list, const std::function<void(const QString&)>& visit) {
        const auto* box = user->find<QComboBox>(list);
        for (int index = 0; index < box->count(); ++index) {
            user->choose(list, box->itemText(index));
            visit(box->itemText(index)
                      .toLower()
                      .replace(QRegularExpression("\\W+"), " ")
                      .trimmed()
                      .replace(' ', '-'));
        }
    }

    void unfoldAll() {
        for (bool opened = true; std::exchange(opened, false);) {
            for (auto* toggle : user->session().workspace()->findChildren<QToolButton*>()) {
                if (toggle->property("role") != "fold" || !toggle->isVisible() ||
                    toggle->isChecked())
                    continue;
                toggle->click();
                opened = true;
            }
        }
    }

private Q_SLOTS:
    void initTestCase() { user.emplace(); }
    void cleanupTestCase() { user.reset(); }
    void cleanup() {
        const QStringList all = std::exchange(faults_, {}) + std::exchange(user->failures, {});
        QVERIFY2(all.isEmpty(), qPrintable(all.join('\n')));
    }

    void theCheckSeesClippingAndOverlap() {
        QWidget box;
        QLabel* cut = ui::plainLabel("A line that has too little room");
        QPushButton* moved = ui::button("Moved", {}, {});
        ui::row(&box)->addWidget(cut);
        box.layout()->addWidget(moved);
        box.setAttribute(Qt::WA_DontShowOnScreen);
        box.show();
        QCOMPARE(test::layoutFaults(box), QStringList());
        cut->resize(40, cut->height());
        moved->move(10, -5);
        const QString found = test::layoutFaults(box).join('\n');
        QVERIFY(found.contains("too small") && found.contains("sticks out") &&
                found.contains("overlaps"));
    }

    void firstScreen() {
        look("welcome");
        lookAtMenu("menu-open", "Open");
        lookAtMenu("dialog-pacs", "Search a PACS");
        const ui::Prompts real = ui::dialogPrompts(user->window());
        lookAtPopup("dialog-question", [&] {
            real.choose("The work on this study is not saved.", {"Save", "Discard", "Cancel"});
        });
        lookAtPopup("dialog-folder", [&] { real.folder("Open a DICOM folder"); });
        lookAtPopup("dialog-save", [&] { real.savePath("Report (PDF)", "report.pdf", ".pdf"); });
        user->open(user->scratchPath("a-folder-that-is-not-there"));
        QCOMPARE(std::exchange(user->failures, {}).size(), 1);
        look("welcome-error");
    }

    void analyse() {
        const QString input = qEnvironmentVariable("MYOFIELD_TEST_INPUT");
        input.isEmpty() ? user->openSample() : user->open(input);
        user->press("Analyse");
        look("analyse-start");
        run();
        look("analyse");
        lookAtMenu("menu-export", "Export");
        lookAtMenu("menu-carry", "Carry");
        lookAtMenu("dialog-help", "Keys and version");
        user->answers = QStringList{user->exportAs("Labels (NIfTI)", "labels.nii.gz")};
        lookAtPopup("dialog-import", [&] { user->key(Qt::Key_I, Qt::ControlModifier); });
        user->key(Qt::Key_N);
        user->key(Qt::Key_B);
        unfoldAll();
        look("analyse-unfolded");
    }

    void aboutStatesTheModelsTerms() {
        QString shown;
        lookAtPopup("dialog-about", [&] {
            QTimer::singleShot(0, this, [&] {
                shown = QApplication::activeModalWidget()->findChild<QTextEdit*>()->toPlainText();
            });
            ui::showAbout(user->window());
        });
        for (const char* term : {"BY-NC-SA 4.0", "non-commercial scientific research only",
                                 "10.1109/TMI.2018.2837502"}) {
            QVERIFY2(shown.contains(term), term);
        }
    }

    void theKeyboardReachesEveryControl() {
        QSet<QWidget*> reached;
        while (!reached.contains(user->window().focusWidget())) {
            reached << user->window().focusWidget();
            user->key(Qt::Key_Tab);
        }
        for (auto* button : user->window().findChildren<QAbstractButton*>()) {
            // Arrow keys move within a group of exclusive buttons.
            if (button->isVisible() && button->isEnabled() && !button->autoExclusive()) {
                QVERIFY2(reached.contains(button), qPrintable(button->objectName()));
            }
        }
        auto* fold = user->find<QToolButton>("Options");
        fold->setFocus(Qt::TabFocusReason);
        user->key(Qt::Key_Space);
        QVERIFY(!fold->isChecked() && !user->session().view.playing());
        user->find("Canvas")->setFocus();
        user->key(Qt::Key_Space);
        QVERIFY(user->session().view.playing());
        user->key(Qt::Key_Space);

        user->session().say("a warning", ui::Session::Tone::Warning);
        const auto* message = user->find<QLabel>("Message");
        QCOMPARE(message->text(), "A warning");
        user->key(Qt::Key_Escape);
        QVERIFY(!message->isVisible());
    }

    void motion() {
        user->press("Motion");
        look("motion-start");
        run();
        user->session().view.showFrame(user->document().stack()->pixels.slices() / 2, 7);
        const auto* fidelity = user->window().findChild<QLabel*>("Fidelity");
        forEachChoice("Show", [&](const QString& shown) {
            user->waitUntil([&] { return !fidelity->isVisible() || !fidelity->text().isEmpty(); },
                            "the block matching");
            look("motion-" + shown);
        });
        unfoldAll();
        look("motion-unfolded");
    }

    void segment() {
        user->press("Segment");
        look("segment-start");
        const ui::ViewState& view = user->session().view;
        const MaskView labels =
            user->document().volume(ui::Layer::Labels).frame(view.slice(), view.phase());
        user->click(centroid(maskOfLabel(labels, LvCavity)).value());
        forEachChoice("Method", [&](const QString& method) {
            run();
            look("segment-" + method);
            unfoldAll();
            look("segment-" + method + "-unfolded");
            user->key(Qt::Key_Z, Qt::ControlModifier);
        });
    }

    void timings() {
        user->choose("Method", "Phase field");
        user->press("Timings");
        look("timings-start");
        user->press("Compare");
        const auto* verdict = user->find<QLabel>("Timing verdict");
        user->waitUntil([&] { return !verdict->text().isEmpty() || !user->failures.isEmpty(); },
                        "the comparison");
        look("timings");
        user->press("Benchmarks");
        const auto* choice = user->find<QComboBox>("Benchmark");
        user->waitUntil([&] { return choice->count() > 0 || !user->failures.isEmpty(); },
                        "the list");
        look("benchmarks-start");
        const QString wanted = qEnvironmentVariable("MYOFIELD_TEST_BENCHMARK");
        user->choose("Benchmark", wanted.isEmpty() ? "filters-equalise" : wanted);
        if (wanted.isEmpty()) user->press("Smallest cases only");
        user->press("Run");
        user->waitUntil([&] { return choice->isEnabled(); }, "the benchmark");
        look("benchmarks");
        user->press("Close the timings");
    }

    void filters() {
        user->press("Filters");
        const auto* outcome = user->find<QLabel>("Filter outcome");
        forEachChoice("Filter", [&](const QString& filter) {
            user->waitUntil(
                [&] { return outcome->text().contains(" on ") || !user->failures.isEmpty(); },
                "the filter");
            unfoldAll();
            look("filters-" + filter);
        });
    }

    void levelSetOnAVolume() {
        const levelset::BrainVolume brain = levelset::generateBrain({.extent = {128, 128, 96}}, 1);
        user->answers = QStringList{"Discard"};
        user->open(Stack{brain.image, Geometry::regular(brain.spacing, brain.image.slices())});
        user->choose("Method", "Level set");
        user->session().view.showFrame(brain.seed.z, 0);
        user->settle();
        user->click({1.0 * brain.seed.x, 1.0 * brain.seed.y});
        run();
        const auto hasSurface = [&] {
            const QImage surface = user->find("Surface")->grab().toImage();
            const QColor middle = surface.pixelColor(surface.rect().center());
            return middle.green() > 2 * middle.red();
        };
        user->waitUntil(hasSurface, "the surface");
        look("level-set");
    }

    void onePhaseHasNoCurve() {
        const study::Phantom phantom = study::makePhantom({.size = 128, .slices = 6, .phases = 1});
        Stack stack = *phantom.stack;
        user->answers = QStringList{"Discard"};
        user->open(std::move(stack));
        user->press("Analyse");
        run();
        QVERIFY(!user->window().findChild<QWidget*>("Volume curve")->isVisible());
        QVERIFY(!user->find<QToolButton>("ES")->isEnabled());
        look("analyse-one-phase");
    }
};

QTEST_MAIN(TourTest)
#include "tour_test.moc"
