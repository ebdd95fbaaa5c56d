#include "ui/reading/report_export.hpp"

#include "core/base/error.hpp"

namespace myofield::ui {

Export reportExport(const ReadingModel&, ReportFormat) {
    return {"Report", "", []() -> Export::Writer { fail("this build cannot write reports"); }};
}

}  // namespace myofield::ui
