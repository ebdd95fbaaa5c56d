#include "ui/model/jobs/job_runner.hpp"

#include <QSocketNotifier>
#include <QTimer>

#include <sys/eventfd.h>
#include <unistd.h>

#include <deque>
#include <thread>

#include "core/base/error.hpp"

namespace myofield::ui {
namespace {

constexpr int displayMilliseconds = 16;
constexpr double watchSeconds = 0.05;

/// Wakes the GUI thread, once for each ring. A queued call would do, but ThreadSanitizer cannot see
/// the lock on Qt's queue.
class Doorbell {
public:
    Doorbell(QObject* owner, std::function<void()> answer) {
        if (counter_ < 0) fail("too many files are open");
        QObject::connect(&listener_, &QSocketNotifier::activated, owner,
                         [this, answer = std::move(answer)] {
                             eventfd_t one = 0;
                             if (eventfd_read(counter_, &one) == 0) answer();
                         });
    }
    ~Doorbell() {
        listener_.setEnabled(false);
        close(counter_);
    }

    void ring() const { eventfd_write(counter_, 1); }

private:
    const int counter_ = eventfd(0, EFD_SEMAPHORE | EFD_NONBLOCK | EFD_CLOEXEC);
    QSocketNotifier listener_{counter_, QSocketNotifier::Read};
};

}  // namespace

/// A job's own mailbox. The window reads only those of jobs still in hand, so whatever a cancelled
/// job delivers is dropped.
struct JobRunner::Task {
    Job job;
    BackendChoice choice = BackendChoice::Cpu;
    RunControl control;
    std::atomic<double> progress = -1;

    std::mutex mutex;
    Delivery latest;
    Delivery result;  ///< the worker's until `done`
    std::atomic<bool> done = false;

    Delivery exchangeLatest(Delivery frame) {
        const std::scoped_lock lock(mutex);
        return std::exchange(latest, std::move(frame));
    }

    void run() {
        try {
            if (!control.cancelled()) {
                const Backend backend = Backend::select(choice);
                result = job.work({backend, control,
                                   [this](Delivery frame) { exchangeLatest(std::move(frame)); },
                                   [this](double share) { progress = share; }});
            }
        } catch (const std::exception&) {
            result = [error = std::current_exception()] { std::rethrow_exception(error); };
        }
        done = true;
        done.notify_all();
    }
};

struct JobRunner::State {
    // The GUI thread's.
    std::deque<std::shared_ptr<Task>> inHand;
    QTimer display;
    BackendChoice choice = BackendChoice::Cpu;
    bool watching = false;
    double progress = -1;

    // Shared with the worker, which lives on between jobs to keep its OpenMP team.
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::shared_ptr<Task>> queue;  ///< null ends the worker
    std::optional<Doorbell> ended;
    std::thread worker;

    void post(std::shared_ptr<Task> task) {
        const std::scoped_lock lock(mutex);
        queue.push_back(std::move(task));
        changed.notify_one();
    }

    std::shared_ptr<Task> next() {
        std::unique_lock lock(mutex);
        changed.wait(lock, [this] { return !queue.empty(); });
        auto task = std::move(queue.front());
        queue.pop_front();
        return task;
    }
};

JobRunner::JobRunner(BackendChoice choice) : state_(std::make_unique<State>()) {
    state_->choice = choice;
    state_->display.setInterval(displayMilliseconds);
    connect(&state_->display, &QTimer::timeout, this, &JobRunner::poll);
    state_->ended.emplace(this, [this] { poll(); });
    state_->worker = std::thread([state = state_.get()] {
        while (const auto task = state->next()) {
            task->run();
            // A result does not wait for the display's next tick.
            state->ended->ring();
        }
    });
}

JobRunner::~JobRunner() {
    for (const auto& task : state_->inHand) task->control.cancel();
    state_->post(nullptr);
    state_->worker.join();
}

void JobRunner::start(Job job, Start how) {
    dropAll();
    submit(std::move(job), how);
}

void JobRunner::enqueue(Job job) {
    submit(std::move(job), Start::Running);
}

void JobRunner::submit(Job job, Start how) {
    auto task = std::make_shared<Task>();
    task->job = std::move(job);
    task->choice = state_->choice;
    task->control.setWatchInterval(state_->watching ? watchSeconds : 0);
    if (how == Start::Stepping) task->control.step();
    state_->inHand.push_back(task);
    state_->post(std::move(task));
    state_->progress = -1;
    state_->display.start();
    Q_EMIT stateChanged();
}

void JobRunner::dropAll() {
    for (const auto& task : std::exchange(state_->inHand, {})) {
        task->control.cancel();
        deliver(task->job.ended);
    }
}

void JobRunner::cancel() {
    if (!busy()) return;
    dropAll();
    announceEnd();
}

void JobRunner::announceEnd() {
    if (!busy()) state_->display.stop();
    Q_EMIT stateChanged();
    if (!busy()) Q_EMIT finished();
}

void JobRunner::wait() {
    while (busy()) {
        state_->inHand.front()->done.wait(false);
        poll();
    }
}

void JobRunner::poll() {
    if (!busy()) return;
    const std::shared_ptr<Task> task = state_->inHand.front();
    if (task->done) {
        state_->inHand.pop_front();
        deliver(task->job.ended);
        deliver(task->result);
        return announceEnd();
    }
    if (const double share = task->progress; std::exchange(state_->progress, share) != share) {
        Q_EMIT stateChanged();
    }
    if (const Delivery frame = task->exchangeLatest({})) {
        deliver(frame);
        Q_EMIT frameShown();
    }
}

void JobRunner::deliver(const Delivery& delivery) {
    try {
        if (delivery) delivery();
    } catch (const std::exception& error) {
        Q_EMIT failed(QString::fromStdString(describe(error)));
    }
}

void JobRunner::setPaused(bool paused) {
    if (!busy()) return;
    RunControl& control = state_->inHand.front()->control;
    paused ? control.pause() : control.resume();
    Q_EMIT stateChanged();
}

void JobRunner::step() {
    if (busy()) state_->inHand.front()->control.step();
    Q_EMIT stateChanged();
}

void JobRunner::setWatching(bool watching) {
    state_->watching = watching;
    for (const auto& task : state_->inHand) {
        task->control.setWatchInterval(watching ? watchSeconds : 0);
    }
    Q_EMIT stateChanged();
}

void JobRunner::retune(const ParameterSet& parameters) {
    if (busy()) state_->inHand.front()->control.retune(parameters);
}

void JobRunner::setBackendChoice(BackendChoice choice) {
    state_->choice = choice;
}

BackendChoice JobRunner::backendChoice() const {
    return state_->choice;
}

bool JobRunner::busy() const {
    return !state_->inHand.empty();
}

bool JobRunner::paused() const {
    return busy() && state_->inHand.front()->control.paused();
}

bool JobRunner::watching() const {
    return state_->watching;
}

QString JobRunner::title() const {
    return busy() ? state_->inHand.front()->job.title : QString();
}

double JobRunner::progress() const {
    return state_->progress;
}

}  // namespace myofield::ui
