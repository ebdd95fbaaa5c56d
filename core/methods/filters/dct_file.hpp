#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/methods/filters/dct_coder.hpp"

// The layout is given in docs/methods/filters.md.
namespace myofield::filters {

struct DctFile {
    DctImage image;
    std::optional<Placement> placement;  ///< a picture has none
};

std::string packDctFile(const DctFile& file, int threads);

/// Throws an Error that says what is wrong with any bytes that are not a sound file. It allocates
/// no more than a file of that size could hold.
DctFile parseDctFile(std::string_view bytes, int threads);

}  // namespace myofield::filters
