#pragma once

#include "core/base/sampling.hpp"
#include "core/base/vectorised.hpp"
#include "core/heart/analysis/learned/window.hpp"
#include "core/methods/network/pixel.hpp"

namespace myofield::analysis {

/// Of each label, from 0 to 1.
using Probabilities = std::array<float, network::classes>;

/// `rule(probabilities)` at each pixel of a region of the stack's grid. Beyond the window lies
/// background.
template <class Rule>
Image<float> mapProbabilities(Region region, const Window& window,
                              ImageView<const network::Shares> shares, Rule rule) {
    Image<float> result(region.columns, region.rows);
    const LinearMap toWindow([&](ImagePoint point) {
        return window.fromStack({region.x + point.x, region.y + point.y});
    });
    // The rows are walked as one, since most are shorter than two blocks.
    vectorised([to = result.data(), count = region.columns * region.rows, width = region.columns,
                toWindow, shares, rule] {
        for (int first = 0; first < count; first += SampleBlock::size) {
            SampleBlock block;
            std::array<float, SampleBlock::size> inside;
            const int top = first / width;
            const int left = first % width;
            for (int i = 0; i < SampleBlock::size; ++i) {
                const auto below = static_cast<int>((static_cast<float>(left + i) + 0.5F) /
                                                    static_cast<float>(width));
                const auto [x, y] = toWindow.single(left + i - below * width, top + below);
                const float within = std::min(static_cast<float>(shares.columns - 1) - x,
                                              static_cast<float>(shares.rows - 1) - y);
                inside[i] = std::min(x, y) >= 0 ? (within > 0 ? 1.0F : 0.0F) : 0.0F;
                block.place(i, x, y, shares.columns, shares.rows);
            }
            const SampledPixels<int> pixels(shares, block);
            std::array<float, SampleBlock::size> values;
            for (int i = 0; i < SampleBlock::size; ++i) {
                const auto of = [&](int label) {
                    const auto shareOf = [label](int word) {
                        return static_cast<float>(word >> 8 * label & 255);
                    };
                    return inside[i] * pixels.at(i, shareOf) * (1 / 255.0F);
                };
                values[i] = rule(Probabilities{of(0) + (1 - inside[i]), of(1), of(2), of(3)});
            }
            // A copy of a known size takes no call.
            if (first + SampleBlock::size <= count) {
                std::memcpy(to + first, values.data(), sizeof values);
            } else {
                std::copy_n(values.begin(), count - first, to + first);
            }
        }
    });
    return result;
}

}  // namespace myofield::analysis
