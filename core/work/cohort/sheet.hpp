#pragma once

#include <string>

#include "core/formats/pictures/overlay.hpp"
#include "core/work/report/report.hpp"

namespace myofield::cohort {

/// Every slice from base to apex with its outlines, ED above ES, under the study's main figures.
Image<io::Rgb> renderSheet(const std::string& id, const report::Report& report, int threads);

}  // namespace myofield::cohort
