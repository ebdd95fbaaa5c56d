#include "core/methods/network/weights.hpp"

#include "core/base/text.hpp"

namespace myofield::network {

Weights makeWeights(const Widths& widths,
                    const std::function<void(const std::string&, Convolution&)>& fill) {
    const auto layer = [&](const std::string& name, int outputs, int inputs, int side) {
        Convolution made{outputs, inputs, side};
        fill(name, made);
        return made;
    };
    Weights weights;
    for (int level = 0; level < levels; ++level) {
        const int width = widths[level];
        const std::string name = concat("down.", level);
        Weights::Down& down = weights.down[level];
        down.first = layer(name + ".first", width, level == 0 ? 1 : widths[level - 1], 3);
        down.second = layer(name + ".second", width, width, 3);
        if (level >= firstMixedLevel) down.mix = layer(name + ".mix", width, 3 * width, 1);
    }
    for (int level = 0; level < levels - 1; ++level) {
        const int width = widths[level];
        const std::string name = concat("up.", level);
        Weights::Up& up = weights.up[level];
        up.reduce = layer(name + ".reduce", width, widths[level + 1], 1);
        up.first = layer(name + ".first", width, width, 3);
        up.second = layer(name + ".second", width, width, 3);
    }
    weights.head = layer("head", classes, widths[0], 1);
    return weights;
}

}  // namespace myofield::network
