#include <QRandomGenerator>
#include <QSignalSpy>
#include <QTest>

#include <span>
#include <thread>

#include "core/base/error.hpp"
#include "core/compute/run_loop.hpp"
#include "ui/model/jobs/job_runner.hpp"

using namespace myofield;
using ui::JobRunner;

namespace {

constexpr long endless = std::numeric_limits<long>::max() / 16;

/// What the window saw of one job. Its fields are plain, so that ThreadSanitizer reports a delivery
/// on the wrong thread.
struct Seen {
    long shownSteps = 0;
    long resultSteps = -1;
    int endings = 0;
    int faults = 0;  ///< frames that were torn, out of order, late or on another thread
    double retuned = 0;
};

/// Counts to `steps`, and shows a buffer full of its count after each batch.
ui::Job counting(Seen& seen, long steps) {
    const auto work = [&seen, steps, window = std::this_thread::get_id()](
                          const ui::JobContext& context) -> ui::Delivery {
        double retuned = 0;
        const auto advance = [&](long asked) {
            if (const auto values = context.control.takeRetuned()) retuned = values->get("gain");
            std::this_thread::yield();
            return Advance{std::min(asked, 10L)};
        };
        const auto preview = [&](long done) {
            context.progress(static_cast<double>(done) / static_cast<double>(steps));
            context.show([&seen, window, done, retuned, frame = std::vector<long>(64, done)] {
                seen.faults += std::ranges::count(frame, done) != std::ssize(frame) ||
                               done <= seen.shownSteps || seen.endings > 0 ||
                               std::this_thread::get_id() != window;
                seen.shownSteps = done;
                seen.retuned = retuned;
            });
        };
        const Summary summary =
            runLoop({.maxSteps = steps, .advance = advance, .preview = preview}, context.control);
        return [&seen, summary] { seen.resultSteps = summary.steps; };
    };
    return {"Counting", work, [&seen] { ++seen.endings; }};
}

ui::Job failing(const std::string& message) {
    return {"Failing", [message](const ui::JobContext&) -> ui::Delivery { fail(message); }};
}

ParameterSet gainOf(double value) {
    ParameterSet values;
    values.add({.name = "gain", .value = value});
    return values;
}

}  // namespace

/// The job runner's two threads. CI runs this under ThreadSanitizer too.
class JobRunnerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aJobDeliversItsResultOnce() {
        Seen seen;
        JobRunner runner;
        const QSignalSpy finished(&runner, &JobRunner::finished);
        runner.start(counting(seen, 500));
        QVERIFY(runner.busy());
        QTRY_COMPARE(finished.size(), 1);
        QCOMPARE(seen.resultSteps, 500);
        QCOMPARE(seen.endings, 1);
        QCOMPARE(seen.faults, 0);
    }

    void previewsArriveWholeAndInOrder() {
        Seen seen;
        JobRunner runner;
        const QSignalSpy frames(&runner, &JobRunner::frameShown);
        runner.start(counting(seen, endless));
        runner.retune(gainOf(3));
        QTRY_VERIFY(frames.size() >= 8 && seen.retuned == 3);
        QVERIFY(runner.progress() > 0);
        QCOMPARE(seen.faults, 0);
    }

    void aPausedJobTakesOnlyTheStepsGranted() {
        Seen seen;
        JobRunner runner;
        runner.start(counting(seen, 200), JobRunner::Start::Stepping);
        for (long step = 1; step <= 5; ++step) {
            QTRY_COMPARE(seen.shownSteps, step);
            QVERIFY(runner.paused());
            runner.step();
        }
        runner.setPaused(false);
        runner.wait();
        QCOMPARE(seen.resultSteps, 200);
    }

    void aCancelledJobDeliversNothingMore() {
        Seen cancelled, next;
        JobRunner runner;
        runner.start(counting(cancelled, endless));
        QTRY_VERIFY(cancelled.shownSteps > 0);
        runner.setPaused(true);
        runner.cancel();
        QVERIFY(!runner.busy());
        QCOMPARE(cancelled.endings, 1);
        runner.start(counting(next, 10));
        runner.wait();
        QCOMPARE(next.resultSteps, 10);
        QCOMPARE(cancelled.resultSteps, -1);
        QCOMPARE(cancelled.faults, 0);
    }

    void onlyTheLastOfManyReplacementsDelivers() {
        std::vector<Seen> seen(300);
        JobRunner runner;
        for (Seen& each : seen) {
            runner.start(counting(each, 20));
            std::this_thread::yield();
        }
        runner.wait();
        for (const Seen& each : seen) {
            QCOMPARE(each.resultSteps, &each == &seen.back() ? 20 : -1);
            QCOMPARE(each.endings, 1);
        }
    }

    void aFailureIsToldAndTheQueueGoesOn() {
        Seen after;
        JobRunner runner;
        const QSignalSpy failed(&runner, &JobRunner::failed);
        runner.enqueue(failing("in the work"));
        runner.enqueue({"Delivering", [](const ui::JobContext&) -> ui::Delivery {
                            return [] { fail("in the delivery"); };
                        }});
        runner.enqueue(counting(after, 10));
        runner.wait();
        QCOMPARE(failed.size(), 2);
        QCOMPARE(failed[0][0].toString(), "in the work");
        QCOMPARE(failed[1][0].toString(), "in the delivery");
        QCOMPARE(after.resultSteps, 10);
    }

    void destructionEndsJobsInAnyState() {
        for (int round = 0; round < 120; ++round) {
            Seen running, queued;
            {
                JobRunner runner;
                runner.setWatching(round % 3 == 1);
                runner.start(counting(running, endless));
                runner.enqueue(counting(queued, endless));
                if (round % 20 < 3) QTRY_VERIFY(running.shownSteps > 0);
                runner.setPaused(round % 3 == 2);
            }
            QCoreApplication::processEvents();
            QCOMPARE(running.resultSteps, -1);
            QCOMPARE(queued.shownSteps, 0);
        }
    }

    void anyOrderOfCommandsEndsEachJobOnce() {
        std::vector<Seen> seen(3000);
        std::size_t started = 0;
        JobRunner runner;
        const std::vector<std::function<void()>> commands{
            [&] { runner.start(counting(seen[started++], endless)); },
            [&] { runner.start(counting(seen[started++], 30), JobRunner::Start::Stepping); },
            [&] { runner.enqueue(counting(seen[started++], 30)); },
            [&] { runner.enqueue(failing("on purpose")); },
            [&] { runner.setPaused(!runner.paused()); },
            [&] { runner.step(); },
            [&] { runner.setWatching(!runner.watching()); },
            [&] { runner.retune(gainOf(2)); },
            [&] { runner.cancel(); }};
        QRandomGenerator random(8);
        for (std::size_t i = 0; i < seen.size(); ++i) {
            commands[random.bounded(static_cast<int>(commands.size()))]();
            i % 50 == 0 ? QTest::qWait(17) : std::this_thread::yield();
        }
        runner.cancel();
        for (const Seen& each : std::span(seen).first(started)) {
            QCOMPARE(each.endings, 1);
            QCOMPARE(each.faults, 0);
            QVERIFY(each.resultSteps == -1 || each.resultSteps == 30);
        }
    }
};

QTEST_GUILESS_MAIN(JobRunnerTest)
#include "runner_test.moc"
