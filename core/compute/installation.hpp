#pragma once

#include <filesystem>

namespace myofield {

/// The folder that holds this copy's bin, lib and share: an installation's prefix, an unpacked
/// tarball, or the build folder.
std::filesystem::path installFolder();

}  // namespace myofield
