#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

inline constexpr const char* labelFilePatterns = "*.nii *.nii.gz *.nrrd *.dcm *.csv";

/// Asks for a file of labels, and puts them on the current stack as one step of undo.
void importLabels(Session& session, QWidget& window);

}  // namespace myofield::ui
