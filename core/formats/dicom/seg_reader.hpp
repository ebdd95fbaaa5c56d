#pragma once

#include <string>

#include "core/base/foreign_labels.hpp"

namespace myofield::dicom {

/// From the bytes of a binary, fractional or label-map SEG. Its values are the segments' numbers;
/// a fraction counts from one half.
ForeignLabels readSegmentation(const std::string& bytes);

}  // namespace myofield::dicom
