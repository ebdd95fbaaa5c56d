#pragma once

#include "core/methods/network/views.hpp"

// `extent` is that of the images, and of the mean.
namespace myofield::network::cuda {

void showIn(Views views, Extent extent, const float* images, float* shown, cudaStream_t stream);
/// Turns back what the network saw in those.
void takeMean(Views views, Extent extent, const Shares* seen, Shares* mean, cudaStream_t stream);

}  // namespace myofield::network::cuda
