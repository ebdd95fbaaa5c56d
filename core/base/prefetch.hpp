#pragma once

#include "core/base/image.hpp"

namespace myofield {

/// Starts to load a region that lies within the image. The processor does not foresee a walk that
/// leaves each row after a few lines of its cache, and would wait for every one.
/// It must be inlined: GCC drops a call that only prefetches.
template <class T>
[[gnu::always_inline]] inline void prefetch(ImageView<T> image, Region region) {
    constexpr int perLine = 64 / sizeof(T);
    for (int y = region.y; y < region.y + region.rows; ++y) {
        for (int x = 0; x < region.columns + perLine - 1; x += perLine)
            __builtin_prefetch(&image(region.x + std::min(x, region.columns - 1), y), 0, 2);
    }
}

}  // namespace myofield
