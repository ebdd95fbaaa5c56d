#pragma once

#include <string>
#include <string_view>

#include "core/methods/filters/planes.hpp"

// The DCT file's entropy coding. Blocks are counted along rows, then planes, and packed in chunks
// that do not depend on each other.
namespace myofield::filters {

inline constexpr std::size_t blocksPerChunk = 4096;

std::size_t chunkCount(Planes coefficients);
std::string packChunk(Planes coefficients, std::size_t chunk);
/// Throws an Error unless `packed` holds exactly that chunk's coefficients.
void unpackChunk(std::string_view packed, Planes coefficients, std::size_t chunk);

}  // namespace myofield::filters
