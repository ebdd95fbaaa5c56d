#pragma once

#include "ui/workspaces/reading/reading_model.hpp"

namespace myofield::ui {

enum class ReportFormat { Pdf, Json };

/// The report that `analyze` writes, from the labels as they stand. Writing it tracks the wall.
Export reportExport(const ReadingModel& model, ReportFormat format);

}  // namespace myofield::ui
