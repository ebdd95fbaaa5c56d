#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/base/host_device.hpp"
#include "core/methods/network/weights.hpp"

// What both back ends do to a pixel on its way into the network, and out of it.
namespace myofield::network {

/// The probability of each `Label`, times 255. Each is rounded by itself, so their sum can miss
/// 255 by up to 2.
using Shares = std::array<std::uint8_t, classes>;

/// All four in one word, from the lowest byte on, which lets a loop take eight pixels at a time.
inline std::uint32_t packed(const Shares& shares) {
    std::uint32_t word = 0;
    std::memcpy(&word, shares.data(), sizeof word);
    return word;
}

/// Normalised images reach about 1. This limit keeps a hot pixel from overflowing half precision.
inline constexpr float brightestInput = 16;

/// A pixel that is no number counts as 0, or it would spoil all that lies near it.
MYOFIELD_HD float boundedInput(float value) {
    if (value > brightestInput) return brightestInput;
    if (value >= -brightestInput) return value;
    return value < 0 ? -brightestInput : 0;
}

/// The softmax of a pixel's logits.
MYOFIELD_HD Shares sharesOf(const std::array<float, classes>& logits) {
    // A class this far below the best weighs less than a hundredth of one step of a share.
    constexpr float negligible = -11;
    float best = logits[0];
    for (const float logit : logits) best = logit > best ? logit : best;
    std::array<float, classes> odds{};
    float sum = 0;
    for (int i = 0; i < classes; ++i) {
        const float below = logits[i] - best;
#ifdef __CUDA_ARCH__
        odds[i] = below > negligible ? __expf(below) : 0;
#else
        odds[i] = below == 0 ? 1 : (below > negligible ? std::exp(below) : 0);
#endif
        sum += odds[i];
    }
    // The best class adds 1 to the sum, unless the logits have overflowed.
    if (sum < 1) return {255, 0, 0, 0};
    const float scale = 255 / sum;
    Shares shares{};
    for (int i = 0; i < classes; ++i) {
        shares[i] = static_cast<std::uint8_t>(std::rint(odds[i] * scale));
    }
    return shares;
}

}  // namespace myofield::network
