#pragma once

#include <memory>

#include "core/methods/network/network.hpp"

namespace myofield::conformance {

/// Random weights, scaled so that every layer matters and the probabilities stay soft.
std::shared_ptr<const network::Model> randomModel(const network::Widths& widths, unsigned seed);

/// Noise from 0 to 1, with a brightness of its own in each frame.
Volume<float> randomStacks(Extent extent, unsigned seed);

/// The network as its description reads, in double precision. The shares are not rounded.
Volume<std::array<double, network::classes>> naiveShares(const network::Weights& weights,
                                                         const Volume<float>& images);

}  // namespace myofield::conformance
