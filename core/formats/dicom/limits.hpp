#pragma once

#include <algorithm>
#include <cstdint>

// What one input may ask of the machine.
namespace myofield::dicom {

inline constexpr std::size_t maxFiles = 100000;  ///< folders included
inline constexpr std::int64_t maxInputFrames = 250000;
inline constexpr std::size_t maxStacks = 4096;
/// Of an attribute that is read as text, of which each frame may keep a copy.
inline constexpr std::size_t maxTextBytes = 1024;
inline constexpr int maxFolderDepth = 32;
inline constexpr std::uint64_t maxFileBytes = std::uint64_t{2} << 30;
inline constexpr std::uint64_t maxZipBytes = std::uint64_t{16} << 30;

/// The most that `packed` bytes may expand to, in a zip, a deflated file or compressed pixels.
/// Real images shrink by less than 20:1, but small blank ones by any factor.
constexpr std::uint64_t expansionLimit(std::uint64_t packed) {
    return std::max(std::uint64_t{128} << 20, 200 * packed);
}

}  // namespace myofield::dicom
