#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// Run, pause, step, cancel and watch, for the session's jobs. The buttons' object names are
/// "Run", "Pause", "Step", "Cancel" and "Watch".
class RunControls : public QWidget {
public:
    /// `makeJob` throws an Error that says what is missing if there is nothing to run.
    RunControls(Session& session, const QString& runText, std::function<Job()> makeJob);
};

}  // namespace myofield::ui
