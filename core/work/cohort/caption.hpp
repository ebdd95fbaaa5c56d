#pragma once

#include <string>

#include "core/formats/pictures/overlay.hpp"

namespace myofield::cohort {

/// One line of text on `picture`, cut short at the end of `box`, whose height sets its size.
void drawCaption(Image<io::Rgb>& picture, Region box, const std::string& text, io::Rgb colour);

}  // namespace myofield::cohort
