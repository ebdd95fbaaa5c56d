#pragma once

#include <array>
#include <cmath>

#include "core/base/image.hpp"
#include "core/base/points.hpp"

namespace myofield {

/// The label between pixel centres: of the four pixels around the point, the value with the most
/// bilinear weight, so that borders stay smooth on a finer grid. Beyond the image there is none.
template <class T>
T sampleLabel(ImageView<const T> labels, ImagePoint at) {
    if (!(at.x > -1 && at.y > -1 && at.x < labels.columns && at.y < labels.rows)) return 0;
    const int left = static_cast<int>(std::floor(at.x));
    const int top = static_cast<int>(std::floor(at.y));
    std::array<T, 4> values{};
    std::array<double, 4> weights{};
    for (int i = 0; i < 4; ++i) {
        const int x = left + i % 2;
        const int y = top + i / 2;
        if (labels.contains(x, y)) values[i] = labels(x, y);
        weights[i] = (1 - std::abs(at.x - x)) * (1 - std::abs(at.y - y));
    }
    // Half-way between two pixels the first wins, whatever rounding says. If the label won, every
    // structure would grow.
    constexpr double rounding = 1e-3;
    T best = 0;
    double most = 0;
    for (const T value : values) {
        double weight = 0;
        for (int i = 0; i < 4; ++i) weight += values[i] == value ? weights[i] : 0;
        if (weight <= most + rounding) continue;
        most = weight;
        best = value;
    }
    return best;
}

}  // namespace myofield
