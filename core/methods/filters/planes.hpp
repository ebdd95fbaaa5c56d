#pragma once

#include "core/base/samples.hpp"

namespace myofield::filters {

/// The index that `i` takes in a line mirrored about its end pixels: 2 1 | 0 1 2 3 | 2 1.
MYOFIELD_HD int mirrored(int i, int length) {
    if (i >= 0 && i < length) return i;
    if (length == 1) return 0;
    const int period = 2 * (length - 1);
    i = (i < 0 ? -i : i) % period;
    return i < length ? i : period - i;
}

MYOFIELD_HD constexpr int piecesOf(int length, int piece) {
    return (length + piece - 1) / piece;
}

struct Levels {
    float low = 0;
    float high = 0;
    double mean = 0;

    /// Never so small that dividing by it overflows.
    float span() const { return high - low > 1e-30F ? high - low : 1e-30F; }
};

/// The levels of `size` samples from those of their parts, which hold sums in place of means.
inline Levels combineLevels(std::span<const Levels> parts, std::size_t size) {
    Levels all{parts.front().low, parts.front().high, 0};
    for (const Levels& part : parts) {
        all.low = part.low < all.low ? part.low : all.low;
        all.high = part.high > all.high ? part.high : all.high;
        all.mean += part.mean;
    }
    all.mean /= static_cast<double>(size);
    return all;
}

}  // namespace myofield::filters
