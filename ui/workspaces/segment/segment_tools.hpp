#pragma once

#include "ui/model/session.hpp"
#include "ui/widgets/canvas/drawing_tools.hpp"

namespace myofield::ui {

/// Seed, the two outlines, the two prior brushes and the eraser. `afterStroke` hears of each
/// prior once it is in the document.
std::vector<std::unique_ptr<Tool>> segmentTools(Session& session,
                                                const MarkTaker& afterStroke = {});
QColor markColour(Mark::Kind kind);

/// Removes the marks and the mask of the phase on show.
void clearPhase(Session& session);

}  // namespace myofield::ui
