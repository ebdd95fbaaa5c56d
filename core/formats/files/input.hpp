#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/volume.hpp"

namespace myofield::io {

/// The size of a regular file that can be read, or an Error that names the path and says why not.
std::uint64_t readableSize(const std::string& path);

/// The whole file, or its first `limit` bytes.
std::string readFile(const std::string& path, std::uint64_t limit = UINT64_MAX);

/// Whether the name ends in `extension`, which is given in lower case with its dot.
bool hasExtension(std::string_view path, std::string_view extension);

/// Throws an Error that says where the first NaN or infinity lies.
void requireFinite(const Volume<float>& pixels);

}  // namespace myofield::io
