#pragma once

#include "ui/session/session.hpp"
#include "ui/tools/tool.hpp"

namespace myofield::ui {

/// Seed, the two outlines, the two prior brushes and the eraser.
std::vector<std::unique_ptr<Tool>> segmentTools(Session& session);
QColor markColour(Mark::Kind kind);

/// Removes the marks and the mask of the phase on show.
void clearPhase(Session& session);

}  // namespace myofield::ui
