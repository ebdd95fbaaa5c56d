#pragma once

#include <string>

#include "core/base/stack.hpp"

namespace myofield::load {

/// Reads a DICOM folder, file or zip, a NIfTI file, or a PNG or TIFF image. The study has at least
/// one stack; otherwise the Error names the path and the cause. `threads` of 0 means all cores.
Study loadStudy(const std::string& path, const LoadProgress& progress = {}, int threads = 0);

/// That stack of the study which was loaded from `path`.
std::shared_ptr<const Stack> pickStack(const Study& study, int index, const std::string& path);

/// Throws if the study holds several patients or visits. The Error names each one's --stack.
void requireOneExam(const Study& study, const std::string& path);

}  // namespace myofield::load
