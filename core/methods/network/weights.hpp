#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace myofield::network {

inline constexpr int levels = 5;
/// Finer levels would see only the shift between breath-holds.
inline constexpr int firstMixedLevel = 2;
/// Background, RV cavity, myocardium and LV cavity, in the order of `Label`.
inline constexpr int classes = 4;
/// Each level halves the image, so its sides must be multiples of this.
inline constexpr int sideMultiple = 1 << (levels - 1);
/// The tensor cores take channels in groups of this many.
inline constexpr int widthMultiple = 16;

/// The count of channels at each level, from the finest on.
using Widths = std::array<int, levels>;

/// One layer, with its batch norm folded in. Half precision holds each of its values exactly.
struct Convolution {
    int outputs = 0;
    int inputs = 0;
    int side = 1;
    std::vector<float> weights;  ///< [output, input, y, x], as in PyTorch
    std::vector<float> biases;

    int taps() const { return side * side; }
    float weight(int output, int input, int tap) const {
        return weights[(static_cast<std::size_t>(output) * inputs + input) * taps() + tap];
    }
};

/// The U-Net of training/network.py, under the same names.
struct Weights {
    struct Down {
        Convolution first;
        Convolution second;
        Convolution mix;  ///< empty below `firstMixedLevel`
    };
    struct Up {
        Convolution reduce;
        Convolution first;
        Convolution second;
    };

    std::array<Down, levels> down;
    std::array<Up, levels - 1> up;
    Convolution head;

    int width(int level) const { return down[level].first.outputs; }
};

/// Shapes each layer for `widths`, and has `fill` set its values, given its name in a model file.
Weights makeWeights(const Widths& widths,
                    const std::function<void(const std::string&, Convolution&)>& fill);

}  // namespace myofield::network
