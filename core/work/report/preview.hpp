#pragma once

#include "core/formats/pictures/overlay.hpp"
#include "core/work/report/report.hpp"

namespace myofield::report {

/// The pages of encodePdf() as pictures of that width in pixels.
std::vector<Image<io::Rgb>> previewPages(const Report& report, int width);

}  // namespace myofield::report
