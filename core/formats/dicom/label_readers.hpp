#pragma once

#include <string>

#include "core/base/foreign_labels.hpp"

namespace myofield::dicom {

/// Label Map Segmentation Storage, which is newer than DCMTK 3.6.7.
inline constexpr const char* labelMapSegmentationClass = "1.2.840.10008.5.1.4.1.1.66.7";

/// From the bytes of an RTSTRUCT, or of a binary, fractional or label-map SEG. The values are the
/// numbers of its regions or segments; a fraction counts from one half.
ForeignLabels readLabels(const std::string& bytes);

/// All the SEG and RTSTRUCT files of a folder as one, such as those of ED and ES, or those of a
/// study with a series for each slice. Other files are passed over.
ForeignLabels readLabelFolder(const std::string& path);

}  // namespace myofield::dicom
