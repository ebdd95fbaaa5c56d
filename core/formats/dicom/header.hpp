#pragma once

#include "core/formats/dicom/frame.hpp"

namespace myofield::dicom {

/// What the file holds in place of an image ("a structured report"), if it does.
std::optional<std::string> otherContent(DcmDataset& dataset);

/// The frames of a classic or an enhanced image.
std::vector<Frame> framesOf(DcmDataset& dataset, const std::string& path, StoredPixels pixels);

}  // namespace myofield::dicom
