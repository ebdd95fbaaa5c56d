// Times what a reader waits for in the window. Usage: bench_window [STUDY]

#include <QApplication>
#include <QUndoStack>

#include <cstdio>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/text.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;

namespace {

constexpr int analyses = 5;
constexpr int strokes = 15;

void say(const std::string& what, const std::string& figure) {
    std::printf("%-52s %s\n", what.c_str(), figure.c_str());
}

std::string medianMs(const std::vector<double>& seconds) {
    return fixed(1000 * median(seconds), 1) + " ms";
}

void openStudy(std::optional<test::WindowDriver>& user, const QString& input) {
    user.emplace();
    input.isEmpty() ? user->openSample() : user->open(input);
    user->settle();
}

/// Each run has a window of its own, so that none starts from the labels of another.
void timeAnalysis(std::optional<test::WindowDriver>& user, const QString& input) {
    std::vector<double> first;
    std::vector<double> whole;
    for (int run = 0; run < analyses; ++run) {
        openStudy(user, input);
        bool contoured = false;
        const QObject listener;
        QObject::connect(&user->session().jobs, &ui::JobRunner::frameShown, &listener,
                         [&] { contoured = user->session().jobs.progress() > 0; });
        const Stopwatch watch;
        user->press("Run");
        user->waitUntil([&] { return contoured || !user->session().jobs.busy(); }, "contours");
        QApplication::processEvents();
        first.push_back(watch.seconds());
        user->waitForJobs();
        whole.push_back(watch.seconds());
    }
    say("From Analyse to the contours of ED and ES", medianMs(first));
    say("From Analyse to every phase and the figures", medianMs(whole));
}

/// Calls `painted` after each time that the widget which it filters has been painted.
struct PaintWatcher : QObject {
    std::function<void()> painted;

    bool eventFilter(QObject* widget, QEvent* event) override {
        if (event->type() != QEvent::Paint) return false;
        widget->event(event);
        painted();
        return true;
    }
};

/// From the release of the button until the new contour is painted, and until all else is too.
void timeStrokes(test::WindowDriver& user, const QString& tool, ImagePoint middle) {
    std::vector<double> seconds;
    std::vector<double> toContour;
    user.press(tool);
    for (int stroke = 0; stroke < strokes; ++stroke) {
        const int steps = user.document().undoStack().index();
        const double x = middle.x + 3 + 0.5 * stroke;
        Stopwatch watch;
        PaintWatcher watcher;
        watcher.painted = [&] {
            if (std::ssize(toContour) == stroke && !user.session().jobs.busy() &&
                user.document().undoStack().index() != steps)
                toContour.push_back(watch.seconds());
        };
        user.find("Canvas")->installEventFilter(&watcher);
        user.drag({{x, middle.y}, {x, middle.y + 25}}, Qt::LeftButton, [&] {
            user.settle();
            watch = {};
        });
        user.waitForJobs();
        seconds.push_back(watch.seconds());
        if (std::ssize(toContour) == stroke) fail("the stroke changed nothing");
        user.document().undoStack().setIndex(steps);
    }
    say(concat("From a stroke of ", tool.toStdString(), " to the painted contour"),
        medianMs(toContour) + ", and to the rest of the window " + medianMs(seconds));
}

void timePlayback(test::WindowDriver& user, QSize size) {
    user.window().resize(size);
    user.settle();
    user.screenshot(QString("views-%1").arg(size.width()));
    ui::ViewState& view = user.session().view;
    std::vector<double> seconds;
    for (int frame = 1; frame <= 50; ++frame) {
        const Stopwatch watch;
        view.showFrame(view.slice(), frame);
        QApplication::processEvents();
        seconds.push_back(watch.seconds());
    }
    say(concat("Playing the Views tab at ", size.width(), " x ", size.height()),
        fixed(1 / mean(seconds), 0) + " frames a second");
}

void timeWindow(const QString& input) {
    std::optional<test::WindowDriver> user;
    timeAnalysis(user, input);
    user->screenshot("analysed");
    const LabelVolume& labels = user->document().work().labels;
    const int slice = labels.slices() / 2;
    const Region cavity = boundingRegion(maskOfLabel(labels.frame(slice), LvCavity));
    const ImagePoint middle{cavity.x + cavity.columns / 2.0, cavity.y + cavity.rows / 2.0};
    user->session().view.showFrame(slice, 0);
    timeStrokes(*user, "Brush", middle);

    user->press("Segment");
    user->click(middle);
    user->press("Run");
    user->waitForJobs();
    timeStrokes(*user, "Keep out", middle);

    if (!user->document().work().longAxis) return;
    user->press("Views");
    for (const QSize size : {QSize(1366, 768), QSize(1920, 1080), QSize(3840, 2160)})
        timePlayback(*user, size);
}

}  // namespace

int main(int count, char** words) {
    const QApplication application(count, words);
    try {
        timeWindow(QApplication::arguments().value(1));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench_window: %s\n", error.what());
        return 1;
    }
}
