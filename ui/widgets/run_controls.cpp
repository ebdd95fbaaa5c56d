#include "ui/widgets/run_controls.hpp"

#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {

RunControls::RunControls(Session& session, const QString& runText, std::function<Job()> makeJob) {
    JobRunner& jobs = session.jobs;
    const auto begin = [&session, makeJob = std::move(makeJob)](JobRunner::Start how) {
        session.attempt([&] { session.jobs.start(makeJob(), how); });
    };
    QPushButton* run = primaryButton(runText, "play", [&jobs, begin] {
        jobs.paused() ? jobs.setPaused(false) : begin(JobRunner::Start::Running);
    });
    QToolButton* pause = iconButton("Pause", "pause", [&jobs] { jobs.setPaused(!jobs.paused()); });
    QToolButton* step = iconButton("Step", "step", [&jobs, begin] {
        jobs.busy() ? jobs.step() : begin(JobRunner::Start::Stepping);
    });
    QToolButton* cancel = iconButton("Cancel", "stop", [&jobs] { jobs.cancel(); });
    QToolButton* watch =
        iconButton("Watch", "watch", [&jobs] { jobs.setWatching(!jobs.watching()); });
    run->setObjectName("Run");
    run->setToolTip(runText + " (Ctrl+R)");
    step->setToolTip("Step: run until the next visible change, then pause");
    cancel->setToolTip("Cancel the run, and leave the work as it was");
    watch->setToolTip("Watch: slow the solver so that the eye can follow");
    addKey(run, Qt::CTRL | Qt::Key_R);
    pause->setCheckable(true);
    watch->setCheckable(true);

    QHBoxLayout* layout = row(this, 2);
    layout->addWidget(run, 1);
    layout->addSpacing(6);
    for (QToolButton* control : {pause, step, cancel, watch}) layout->addWidget(control);

    const auto refresh = [=, &jobs] {
        run->setText(jobs.paused() ? "Resume" : runText);
        run->setEnabled(!jobs.busy() || jobs.paused());
        pause->setEnabled(jobs.busy());
        pause->setChecked(jobs.paused());
        cancel->setEnabled(jobs.busy());
        watch->setChecked(jobs.watching());
    };
    connect(&jobs, &JobRunner::stateChanged, this, refresh);
    refresh();
}

}  // namespace myofield::ui
