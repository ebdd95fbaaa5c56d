#pragma once

#include <array>
#include <span>

#include "core/methods/motion/lattice.hpp"

namespace myofield::motion {

using Place = std::array<double, 3>;

/// The displacement at one place, both in voxels. Empty parameters do not move.
Place shiftAt(const Lattice& lattice, std::span<const float> parameters, const Place& place);

}  // namespace myofield::motion
