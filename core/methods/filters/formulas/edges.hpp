#pragma once

#include <cmath>

#include "core/methods/filters/planes.hpp"

namespace myofield::filters {

struct Gradient {
    float x = 0;
    float y = 0;

    MYOFIELD_HD float squared() const { return x * x + y * y; }
};

/// Sobel's operator: (-1 0 1) along an axis, times (1 2 1) across it.
template <class T>
MYOFIELD_HD Gradient sobel(const T* above, const T* row, const T* below, int left, int x,
                           int right) {
    // Whole-number samples are summed as such, and converted once.
    return {static_cast<float>((above[right] - above[left]) + 2 * (row[right] - row[left]) +
                               (below[right] - below[left])),
            static_cast<float>((below[left] - above[left]) + 2 * (below[x] - above[x]) +
                               (below[right] - above[right]))};
}

/// At any pixel of the mirrored image.
template <class T>
MYOFIELD_HD Gradient sobelAt(ImageView<T> image, int x, int y) {
    return sobel(image.row(mirrored(y - 1, image.rows)), image.row(y),
                 image.row(mirrored(y + 1, image.rows)), mirrored(x - 1, image.columns), x,
                 mirrored(x + 1, image.columns));
}

/// Canny's detector on a smoothed image: ridges of the gradient, kept where they are strong or
/// joined to a strong one.
struct Canny {
    enum Direction { Across, Down, Falling, Rising };

    float weak = 0;  ///< thresholds on Sobel's magnitude
    float strong = 0;

    /// The nearest of the four, with tan 22.5 degrees between them.
    MYOFIELD_HD static int directionOf(Gradient gradient) {
        constexpr float tangent = 0.41421356F;
        const int diagonal = Falling + ((gradient.x < 0) != (gradient.y < 0));
        const int steep = fabsf(gradient.x) < tangent * fabsf(gradient.y) ? int{Down} : diagonal;
        return fabsf(gradient.y) < tangent * fabsf(gradient.x) ? int{Across} : steep;
    }

    /// The squared magnitude at the middle of three rows of them if it is a ridge, else 0. Of two
    /// equal neighbours only the first is a ridge.
    MYOFIELD_HD static float ridge(const float* above, const float* row, const float* below,
                                   int direction) {
        const float own = row[0];
        // Without a choice among the loads, the CPU's loop is vectorised.
        const auto along = [&](Direction line, float before, float after) {
            return int{direction == line} & int{own > before} & int{own >= after};
        };
        const int isRidge = along(Across, row[-1], row[1]) | along(Down, above[0], below[0]) |
                            along(Falling, above[-1], below[1]) |
                            along(Rising, above[1], below[-1]);
        return isRidge != 0 ? own : 0;
    }

    MYOFIELD_HD bool continuesLine(float ridge) const { return ridge > weak * weak; }
    MYOFIELD_HD bool startsLine(float ridge) const { return ridge > strong * strong; }

    /// Lines are followed on words with a bit for each pixel of a row. These are the pixels of
    /// `own`, and those beside any in the three words.
    template <class Word>
    MYOFIELD_HD static Word widened(Word left, Word own, Word right) {
        constexpr int last = 8 * sizeof(Word) - 1;
        return left >> last | own << 1 | own | own >> 1 | right << last;
    }
};

}  // namespace myofield::filters
