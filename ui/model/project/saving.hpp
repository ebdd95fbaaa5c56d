#pragma once

#include "ui/model/session.hpp"

namespace myofield::ui {

inline constexpr const char* projectSuffix = ".myofield";

/// Saves the current stack's work in the background. It asks for a path the first time, or with
/// `askPath`.
void saveProject(Session& session, bool askPath = false);

/// Offers to save each stack that has unsaved work. False if the user backs out or a save fails.
bool settleUnsavedWork(Session& session);

}  // namespace myofield::ui
