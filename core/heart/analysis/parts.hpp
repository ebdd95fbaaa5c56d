#pragma once

#include <span>
#include <vector>

#include "core/base/volume.hpp"

namespace myofield::analysis {

/// The indices of some pixels that hang together.
using Part = std::vector<int>;

/// The parts of a mask of one phase, the largest first. Pixels join along x, y and the slices.
std::vector<Part> connectedParts(std::vector<std::uint8_t> mask, Extent extent);

/// The same for the pixels whose label lies from `low` to `high`.
std::vector<Part> partsOfLabels(std::span<const std::uint8_t> labels, Extent extent, Label low,
                                Label high);

}  // namespace myofield::analysis
