#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

// The timings panel's two pages. Each stops its run when it is hidden, or when another job starts:
// work that shares the cores would spoil the times.
namespace myofield::ui {

/// Runs the workspace's job on the GPU and the CPU, or without a GPU on one thread and on all,
/// and charts the two.
QWidget* makeComparisonPage(Session& session);
/// Runs the suite or one benchmark, and shows a table and a plot.
QWidget* makeBenchmarkPage(Session& session);

}  // namespace myofield::ui
