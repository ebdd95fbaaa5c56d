#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

// The strips around the image.
namespace myofield::ui {

/// The workspace's tools, then the controls of the view.
QWidget* makeToolStrip(Session& session);
/// Play, phase, slice and brush size, with their keys.
QWidget* makeCineBar(Session& session);
/// The title and progress of the runner's job, while it has one.
QWidget* makeProgress(JobRunner& runner, bool cancellable);

}  // namespace myofield::ui
