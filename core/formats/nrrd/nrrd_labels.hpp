#pragma once

#include <string_view>

#include "core/base/foreign_labels.hpp"

// Labels in NRRD, as 3D Slicer (.seg.nrrd), dcmqi and ITK write them.
namespace myofield::io {

bool looksLikeNrrd(std::string_view start);

/// From the bytes of a file that holds its own data, raw or gzipped. A fourth axis is the layers of
/// a segmentation, or else the phases. The values are the file's, except that the segments of
/// several layers are numbered in their order, from 1.
ForeignLabels readNrrdLabels(std::string_view bytes);

}  // namespace myofield::io
