#pragma once

#include <QObject>

#include <memory>

#include "ui/model/jobs/job.hpp"

namespace myofield::ui {

/// Runs jobs one at a time on its worker thread. Nothing here blocks, but for wait() and the
/// destructor, which cancels and waits.
class JobRunner : public QObject {
    Q_OBJECT

public:
    explicit JobRunner(BackendChoice choice = BackendChoice::Cpu);
    ~JobRunner() override;

    /// For the jobs to come. The back end is selected on the worker.
    void setBackendChoice(BackendChoice choice);
    BackendChoice backendChoice() const;

    enum class Start { Running, Stepping };
    /// Cancels the jobs in hand and runs this one.
    void start(Job job, Start how = Start::Running);
    /// Runs it after the jobs in hand.
    void enqueue(Job job);
    /// The jobs end at once for the window, and whatever they deliver later is dropped.
    void cancel();
    /// Blocks until the jobs in hand have ended and delivered. They must not be paused.
    void wait();

    void setPaused(bool paused);
    void step();
    /// Slows this job and those to come, so that the eye can follow.
    void setWatching(bool watching);
    void retune(const ParameterSet& parameters);

    bool busy() const;
    bool paused() const;
    bool watching() const;
    QString title() const;
    /// Negative where the job does not say.
    double progress() const;

Q_SIGNALS:
    /// busy(), paused(), watching() or progress() changed.
    void stateChanged();
    /// A frame from JobContext::show was delivered.
    void frameShown();
    /// The last job in hand has ended, in whatever way, and delivered.
    void finished();
    void failed(const QString& message);

private:
    struct Task;
    struct State;

    void submit(Job job, Start how);
    void dropAll();
    void announceEnd();
    void poll();
    void deliver(const Delivery& delivery);

    std::unique_ptr<State> state_;
};

}  // namespace myofield::ui
