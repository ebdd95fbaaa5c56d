#pragma once

#include <QWidget>

#include "ui/workspaces/reading/reading_model.hpp"

// The parts of the Analyse workspace.
namespace myofield::ui {

/// The contact sheet, the way through its flags, and what can be done to the frame on show.
QWidget* makeReviewPane(ReadingModel& model);
/// Each ventricle's figures, and any warnings about them.
QWidget* makeMeasuresPanel(ReadingModel& model);
/// These two folds grow with a tall window.
QWidget* makeVolumeCurves(ReadingModel& model);
QWidget* makeThicknessBullseye(ReadingModel& model);
/// ED, ES, base, apex, the papillary convention and the patient's size.
QWidget* makeSettingsPanel(ReadingModel& model);
/// What finds the heart in the next analysis.
QWidget* makeModelChoice(ReadingModel& model);
/// The reader's name and comments, for the PDF report.
QWidget* makeReaderPanel(ReadingModel& model);

/// Starts the job that makes the report. It then shows the pages, and offers to write them.
void previewReport(Session& session, QWidget& window);

}  // namespace myofield::ui
