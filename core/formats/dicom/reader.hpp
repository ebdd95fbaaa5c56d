#pragma once

#include <string>

#include "core/base/stack.hpp"

namespace myofield::dicom {

/// Builds stacks from a folder, a zip, a DICOMDIR (which stands for its folder) or a single file.
/// Files that cannot be used are listed as skipped; with no image at all, it throws.
Study readStudy(const std::string& path, const LoadProgress& progress, int threads);

}  // namespace myofield::dicom
