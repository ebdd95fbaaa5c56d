#pragma once

#include "core/work/report/pdf/pages.hpp"
#include "core/work/report/report.hpp"

namespace myofield::report {

/// What the section needs below its heading, in points; 0 if the report has no long-axis view.
double longAxisHeight(const Report& report);
/// The figures, the strain curves, each view at ED and ES, and why any figure is missing.
void addLongAxis(Pages& pages, const Report& report);

}  // namespace myofield::report
