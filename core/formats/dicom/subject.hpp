#pragma once

#include "core/base/stack.hpp"

class DcmItem;

namespace myofield::dicom {

Subject subjectOf(DcmItem& dataset);

/// The first valid one of the study's, the series' and the acquisition's dates, as YYYY-MM-DD.
std::string examDateOf(DcmItem& dataset);

/// A date and a time of day as seconds since 1970. An invalid date counts as that year's first day.
double momentOf(const std::string& date, std::string time);

}  // namespace myofield::dicom
