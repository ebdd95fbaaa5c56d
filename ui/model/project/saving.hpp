#pragma once

#include "ui/model/session.hpp"

namespace myofield::ui {

inline constexpr const char* projectSuffix = ".myofield";

/// Copies the work on every stack now, for a worker to write later. With `forRecovery`, the file
/// also remembers the project that the work belongs to.
Export::Writer snapshotOf(const Session& session, bool forRecovery = false);

/// Shows a project that has just been opened as it was left. `path` is empty for an autosave.
void resume(Session& session, const QString& path);

/// Saves the work on the exam in the background. It asks for a path the first time, or with
/// `askPath`.
void saveProject(Session& session, bool askPath = false);

/// Offers to save unsaved work. False if the user backs out or the save fails.
bool settleUnsavedWork(Session& session);

}  // namespace myofield::ui
