#pragma once

#include <QWidget>

#include "ui/reading/reading_model.hpp"

// The parts of the Analyse workspace.
namespace myofield::ui {

/// The contact sheet, the way through its flags, and what can be done to the frame on show.
QWidget* makeReviewPane(ReadingModel& model);
/// The measures, the volume curve and the bullseye.
QWidget* makeMeasuresPanel(ReadingModel& model);
/// ED, ES, base, apex, the papillary convention and the patient's size.
QWidget* makeSettingsPanel(ReadingModel& model);

}  // namespace myofield::ui
