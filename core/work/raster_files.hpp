#pragma once

#include "core/base/stack.hpp"
#include "core/methods/filters/catalogue.hpp"

// Between the filters' rasters and the files that hold them.
namespace myofield::rasterio {

filters::Source sourceOf(const Stack& stack, SampleType type);

enum class Format { Nifti, Tiff, Png };

/// By the name. Throws an Error for any other name, or if the file could not be written.
Format checkOutput(const std::string& path);

/// Writes atomically, and returns warnings about what the format could not keep.
std::vector<std::string> writeRaster(const std::string& path, const filters::Source& source);

}  // namespace myofield::rasterio
