#pragma once

#include <string_view>

#include "core/base/foreign_labels.hpp"

namespace myofield::io {

bool looksLikeContoursCsv(std::string_view start);

/// What contoursCsv() wrote, also after a spreadsheet has saved it with semicolons and decimal
/// commas. The structures are numbered in the order in which they first appear.
ForeignLabels readContoursCsv(std::string_view text);

}  // namespace myofield::io
