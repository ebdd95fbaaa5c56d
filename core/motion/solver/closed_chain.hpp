#pragma once

#include <span>
#include <vector>

#include "core/base/volume.hpp"
#include "core/motion/lattice.hpp"

namespace myofield::motion {

/// Follows every node of a spline lattice through the steps of one heartbeat, which start at the
/// reference phase and end there. Whatever it then misses its start by is taken back in proportion
/// to the time passed. Returns the parameters of the fields to the phases after the reference.
std::vector<std::vector<float>> closedChain(const Lattice& lattice, Extent extent,
                                            std::span<const std::vector<float>> steps);

}  // namespace myofield::motion
