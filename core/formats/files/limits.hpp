#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/error.hpp"
#include "core/base/volume.hpp"

// What a NIfTI file, picture or project may ask of the machine, beyond checkedExtent().
namespace myofield::io {

/// Of a NIfTI file's extensions, and of whatever follows its pixels in a gzip.
inline constexpr std::uint64_t maxNiftiExtraBytes = 16 << 20;

/// Sparse labels pack far better than images, so any file may hold 17 usual studies' worth. What
/// Myofield writes beyond that size stays below the ratio, even when blank.
inline constexpr std::uint64_t samplesOfAnyFile = 1 << 28;
inline constexpr std::uint64_t maxSamplesPerByte = 256;

/// Throws if a compressed file is too small for so large an image. Call it before allocating.
inline void checkExpansion(const Extent& extent, std::uint64_t fileBytes) {
    const std::uint64_t limit = std::max(samplesOfAnyFile, maxSamplesPerByte * fileBytes);
    if (extent.size() > limit) {
        fail("it would expand to ", toText(extent), " samples, more than the ", limit,
             " allowed for its size");
    }
}

}  // namespace myofield::io
