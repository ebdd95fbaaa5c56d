#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What the DCT file takes from zlib.
namespace myofield::filters {

/// No deflate stream stands for more than this many times its own size.
inline constexpr std::size_t deflateBestRatio = 1032;

/// A zlib stream of runs and Huffman codes, which suit coefficients better than a dictionary.
std::string deflateRuns(std::string_view bytes);
/// Throws an Error unless `stream` is exactly one zlib stream, of at most `mostBytes`.
std::string inflateWhole(std::string_view stream, std::size_t mostBytes);
std::uint32_t checksum(std::string_view bytes);

}  // namespace myofield::filters
