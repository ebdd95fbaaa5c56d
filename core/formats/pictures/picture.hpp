#pragma once

#include <string>

#include "core/base/raster.hpp"
#include "core/base/stack.hpp"

// PNG and TIFF files. A page of a TIFF file is a slice of the raster.
namespace myofield::io {

/// By its contents or its name.
bool isPicture(const std::string& path);

/// Palettes and samples under 8 bits widen to 8 bits; signed, 32-bit and 64-bit ones become float.
Raster readPicture(const std::string& path);
/// Its luminance, with a slice for each page and pixels of 1 mm.
Stack readPictureStack(const std::string& path);

/// Throws unless the name ends in .png, .tif or .tiff and can be written.
void checkPictureOutput(const std::string& path);
/// In the format that the name says. PNG takes neither float samples nor several pages.
std::string encodePicture(const std::string& path, const Raster& picture);
void writePicture(const std::string& path, const Raster& picture);

}  // namespace myofield::io
