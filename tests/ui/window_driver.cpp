#include "tests/ui/window_driver.hpp"

#include <QApplication>
#include <QComboBox>
#include <QDeadlineTimer>
#include <QDir>
#include <QMenu>
#include <QToolButton>
#include <QWheelEvent>

#include "core/base/error.hpp"
#include "ui/widgets/canvas/canvas.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/window/main_window.hpp"

namespace myofield::test {
namespace {

QPoint onCanvas(const ui::Canvas& canvas, ImagePoint point) {
    return canvas.toScreen().map(QPointF(point.x, point.y)).toPoint();
}

}  // namespace

WindowDriver::WindowDriver(const QString& stateFolder) {
    if (qApp->styleSheet().isEmpty()) {
        ui::applyTheme();
        // The offscreen platform says this at each change of layout, and for each menu.
        static const QtMessageHandler usual = qInstallMessageHandler(
            [](QtMsgType type, const QMessageLogContext& context, const QString& text) {
                if (!text.contains("This plugin does not support")) usual(type, context, text);
            });
    }
    window_ = std::make_unique<ui::MainWindow>(stateFolder.isEmpty() ? scratchPath("state")
                                                                     : stateFolder);
    QObject::connect(&session(), &ui::Session::said, window_.get(),
                     [this](const QString& message, ui::Session::Tone tone) {
                         if (tone == ui::Session::Tone::Failure) failures << message;
                         if (tone == ui::Session::Tone::Warning) warnings << message;
                     });
    const auto answer = [this](const QString& question, auto&&...) {
        questions << question;
        return answers.isEmpty() ? QString() : answers.takeFirst();
    };
    session().prompts = {answer, answer, answer,
                         [answer](const QString& question, const QStringList& offered) {
                             const auto chosen = offered.indexOf(answer(question));
                             return static_cast<int>(chosen < 0 ? offered.size() - 1 : chosen);
                         }};
    window_->show();
    window_->activateWindow();
    if (!QTest::qWaitForWindowActive(window_.get())) fail("the window did not become active");
    QTest::mouseMove(window_->windowHandle(), {300, 20});  // off the buttons
}

WindowDriver::~WindowDriver() {
    window_.reset();
}

// One level down, so that the search for a project's images stays within this test's files.
QString WindowDriver::scratchPath(const QString& fileName) const {
    QDir(scratch_.path()).mkdir("files");
    return scratch_.filePath("files/" + fileName);
}

ui::Session& WindowDriver::session() {
    return window_->session();
}

void WindowDriver::open(const QString& input) {
    window_->opener().open(input);
    waitForJobs();
}

void WindowDriver::openSample() {
    window_->opener().openSample();
    waitForJobs();
}

void WindowDriver::open(Stack stack) {
    window_->opener().show({{std::make_shared<const Stack>(std::move(stack))}}, "generated");
    waitForJobs();
}

QWidget* WindowDriver::findWidget(const QString& name, const QMetaObject& type) {
    QApplication::processEvents();
    for (QWidget* widget : window_->findChildren<QWidget*>(name)) {
        if (widget->isVisible() && type.cast(widget) != nullptr) return widget;
    }
    fail("no visible ", type.className(), " is named '", name.toStdString(), "'");
}

void WindowDriver::press(const QString& name) {
    auto* button = find<QAbstractButton>(name);
    if (!button->isEnabled()) fail("the button '", name.toStdString(), "' is disabled");
    // Near the left, where a check box has its box.
    QTest::mouseClick(button, Qt::LeftButton, {}, {7, button->height() / 2});
}

void WindowDriver::choose(const QString& name, const QString& text) {
    auto* box = find<QComboBox>(name);
    const int index = box->findText(text, Qt::MatchFixedString);
    if (index < 0) fail("'", name.toStdString(), "' does not offer '", text.toStdString(), "'");
    box->setCurrentIndex(index);
    Q_EMIT box->activated(index);
}

void WindowDriver::key(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QApplication::processEvents();
    QTest::keyClick(window_->windowHandle(), key, modifiers);
}

void WindowDriver::click(ImagePoint point) {
    drag({point});
}

void WindowDriver::drag(const std::vector<ImagePoint>& path, Qt::MouseButton button,
                        const std::function<void()>& beforeRelease) {
    auto* canvas = static_cast<ui::Canvas*>(find("Canvas"));
    // The places are fixed first, since the drag may move the image.
    QList<QPoint> places;
    for (const ImagePoint point : path)
        places << canvas->mapTo(window_.get(), onCanvas(*canvas, point));
    QWindow* screen = window_->windowHandle();
    QTest::mouseMove(screen, places.front());
    QTest::mousePress(screen, button, {}, places.front());
    for (const QPoint place : places.mid(1)) QTest::mouseMove(screen, place);
    if (beforeRelease) beforeRelease();
    QTest::mouseRelease(screen, button, {}, places.back());
}

void WindowDriver::wheel(int notches, Qt::KeyboardModifiers modifiers) {
    QWidget* canvas = find("Canvas");
    const QPointF middle = canvas->rect().center();
    QWheelEvent event(middle, canvas->mapToGlobal(middle), {}, {0, 120 * notches}, Qt::NoButton,
                      modifiers, Qt::NoScrollPhase, false);
    QApplication::sendEvent(canvas, &event);
}

void WindowDriver::waitUntil(const std::function<bool()>& done, const char* what) {
    const QDeadlineTimer deadline(std::chrono::minutes(10));
    QTimer pulse;
    pulse.start(50);
    while (!done()) {
        if (deadline.hasExpired()) fail("gave up waiting for ", what);
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

void WindowDriver::waitForJobs() {
    QApplication::processEvents();
    waitUntil(
        [this] {
            return !session().jobs.busy() && !session().files.busy() &&
                   !window_->opener().loader().busy() &&
                   !window_->opener().worklist().updater().busy();
        },
        "the jobs to end");
    QApplication::processEvents();
}

QString WindowDriver::exportAs(const QString& title, const QString& fileName,
                               const QStringList& choices) {
    QMenu* menu = find<QToolButton>("Export")->menu();
    Q_EMIT menu->aboutToShow();
    for (QAction* action : menu->actions()) {
        if (action->text() != title + "…") continue;
        answers = choices + QStringList{scratchPath(fileName)};
        action->trigger();
        answers.clear();
        waitUntil([this] { return !session().files.busy(); }, "the export");
        return scratchPath(fileName);
    }
    fail("the Export menu has no '", title.toStdString(), "'");
}

void WindowDriver::settle() {
    for (int pass = 0; pass < 4; ++pass) QApplication::processEvents();
    // A job's result may have come in the last pass. These let in no more, and each carries the
    // changes of size up to the next parent.
    constexpr int deepestNesting = 16;
    for (int pass = 0; pass < deepestNesting; ++pass)
        QApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
}

void WindowDriver::screenshot(const QString& name, QWidget* widget) {
    const QString folder = qEnvironmentVariable("MYOFIELD_TEST_SCREENSHOTS");
    if (folder.isEmpty()) return;
    settle();
    QDir().mkpath(folder);
    const QPixmap picture = (widget != nullptr ? widget : window_.get())->grab();
    if (!picture.save(folder + '/' + name + ".png", nullptr, 80)) fail("cannot write a screenshot");
}

}  // namespace myofield::test
