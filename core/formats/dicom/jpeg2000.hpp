#pragma once

#include <string_view>
#include <vector>

#include "core/formats/dicom/pixels.hpp"

namespace myofield::dicom {

/// Every frame's samples, interleaved and little-endian. Debian's DCMTK has no such decoder.
std::vector<std::uint8_t> decodeJpeg2000(const std::vector<std::string_view>& fragments,
                                         const PixelLayout& layout);

}  // namespace myofield::dicom
