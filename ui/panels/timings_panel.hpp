#pragma once

#include <QWidget>

#include "ui/session/session.hpp"

namespace myofield::ui {

/// Runs the workspace's job on the GPU and the CPU, or without a GPU on one thread and on all,
/// and charts the two.
QWidget* makeTimingsPanel(Session& session);

}  // namespace myofield::ui
