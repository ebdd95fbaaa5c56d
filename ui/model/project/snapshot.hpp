#pragma once

#include "core/work/project/project.hpp"
#include "ui/model/session.hpp"

// Between the work on one stack and its project file.
namespace myofield::ui {

/// Copies the work now, for a worker to write later. With `forRecovery`, the file also remembers
/// the project that the work belongs to.
Export::Writer snapshotOf(Session& session, int stackIndex, bool forRecovery = false);

/// Puts the project's work on that stack of a study just opened, and shows it as it was left.
/// `path` is empty for an autosave.
void restore(Session& session, int stackIndex, const project::Project& project,
             const QString& path);

}  // namespace myofield::ui
