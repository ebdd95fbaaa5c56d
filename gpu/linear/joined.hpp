#pragma once

#include <span>
#include <vector>

#include "core/base/image.hpp"

// A copy costs ten microseconds however small, so a batch's images cross the bus as one array.
namespace myofield::gpu {

/// Puts the images one after another at `device`.
void uploadJoined(float* device, std::span<const ImageView<const float>> images, int threads);

/// The images that lie one after another at `device`; `like` gives their sizes.
std::vector<Image<float>> downloadJoined(const float* device,
                                         std::span<const ImageView<const float>> like, int threads);

}  // namespace myofield::gpu
