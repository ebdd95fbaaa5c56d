#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// Asks for a NIfTI or DICOM SEG file, and puts its labels on the current stack as one step of
/// undo.
void importLabels(Session& session, QWidget& window);

}  // namespace myofield::ui
