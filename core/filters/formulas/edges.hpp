#pragma once

#include <cmath>

#include "core/filters/planes.hpp"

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
    enum Mark : std::uint8_t { None = 0, Weak = 1, Strong = 2, Edge = 255 };

    float weak = 0;  ///< thresholds on Sobel's magnitude
    float strong = 0;

    MYOFIELD_HD Mark classify(ImageView<const float> image, int x, int y) const {
        const Gradient gradient = sobelAt(image, x, y);
        const float strength = gradient.squared();
        if (strength <= weak * weak) return None;

        // The nearest of the four directions, with tan 22.5 degrees between them.
        constexpr float tangent = 0.41421356F;
        const int dy = fabsf(gradient.y) < tangent * fabsf(gradient.x) ? 0 : 1;
        int dx = fabsf(gradient.x) < tangent * fabsf(gradient.y) ? 0 : 1;
        if (dy != 0 && (gradient.x < 0) != (gradient.y < 0)) dx = -dx;
        const auto neighbour = [&](int atX, int atY) {
            return image.contains(atX, atY) ? sobelAt(image, atX, atY).squared() : 0.0F;
        };
        // Of two equal neighbours only the first is a ridge.
        if (strength <= neighbour(x - dx, y - dy) || strength < neighbour(x + dx, y + dy))
            return None;
        return strength > strong * strong ? Strong : Weak;
    }

    /// If the pixel is Strong, makes it and the Weak pixels joined to it an Edge. Returns true if
    /// it had to leave some Strong for another pass. Threads may follow the same marks at once:
    /// whoever writes Edge visits that pixel's neighbours, so the last pass leaves the same result.
    template <class Byte>
    MYOFIELD_HD static bool follow(ImageView<Byte> marks, int x, int y) {
        if (marks(x, y) != Strong) return false;
        constexpr int capacity = 64;
        int pending[capacity];
        int count = 0;
        bool unfinished = false;
        marks(x, y) = Edge;
        pending[count++] = y * marks.columns + x;
        while (count > 0) {
            const int centre = pending[--count];
            for (int i = 0; i < 9; ++i) {
                const int nextX = centre % marks.columns + i % 3 - 1;
                const int nextY = centre / marks.columns + i / 3 - 1;
                if (!marks.contains(nextX, nextY) || marks(nextX, nextY) != Weak) continue;
                const bool room = count < capacity;
                marks(nextX, nextY) = room ? Edge : Strong;
                if (room) pending[count++] = nextY * marks.columns + nextX;
                unfinished = unfinished || !room;
            }
        }
        return unfinished;
    }
};

}  // namespace myofield::filters
