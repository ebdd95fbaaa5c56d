#include "checks/conformance/network_fixtures.hpp"

#include <cmath>
#include <random>

namespace myofield::conformance {
namespace {

using network::Convolution;

/// One stack's features, as [x, y, channel, slice].
using Planes = Volume<double>;

void addShifted(ImageView<const double> from, double weight, int stride, int shiftX, int shiftY,
                ImageView<double> to) {
    for (int y = 0; y < to.rows; ++y) {
        const int fromY = y * stride + shiftY;
        if (fromY < 0 || fromY >= from.rows) continue;
        for (int x = 0; x < to.columns; ++x) {
            const int fromX = x * stride + shiftX;
            if (fromX >= 0 && fromX < from.columns) to(x, y) += weight * from(fromX, fromY);
        }
    }
}

Planes convolved(const Convolution& layer, const Planes& in, int stride = 1) {
    Planes out({in.columns() / stride, in.rows() / stride, layer.outputs, in.phases()});
    const int side = layer.side;
    for (int slice = 0; slice < in.phases(); ++slice) {
        for (int output = 0; output < layer.outputs; ++output) {
            const ImageView<double> to = out.frame(output, slice);
            std::fill(to.begin(), to.end(), layer.biases[output]);
            for (int input = 0; input < layer.inputs; ++input) {
                for (int tap = 0; tap < layer.taps(); ++tap) {
                    addShifted(in.frame(input, slice), layer.weight(output, input, tap), stride,
                               tap % side - side / 2, tap / side - side / 2, to);
                }
            }
        }
    }
    return out;
}

Planes rectified(Planes planes) {
    for (double& value : planes) value = std::max(value, 0.0);
    return planes;
}

Planes mixed(const Convolution& layer, const Planes& in) {
    const int width = in.slices();
    Planes joined({in.columns(), in.rows(), 3 * width, in.phases()});
    for (int slice = 0; slice < in.phases(); ++slice) {
        for (int channel = 0; channel < 3 * width; ++channel) {
            const int from = slice + channel / width - 1;
            if (from < 0 || from >= in.phases()) continue;
            joined.setFrame(channel, slice, in.frame(channel % width, from));
        }
    }
    Planes out = convolved(layer, joined);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] += in[i];
    return rectified(out);
}

Planes logitsOf(const network::Weights& weights, Planes features) {
    std::array<Planes, network::levels> skips;
    for (int level = 0; level < network::levels; ++level) {
        const auto& down = weights.down[level];
        features = rectified(convolved(down.first, features, level == 0 ? 1 : 2));
        features = rectified(convolved(down.second, features));
        if (level >= network::firstMixedLevel) features = mixed(down.mix, features);
        skips[level] = features;
    }
    for (int level = network::levels - 2; level >= 0; --level) {
        const auto& up = weights.up[level];
        const Planes coarse = convolved(up.reduce, features);
        Planes& sum = skips[level];
        for (std::size_t i = 0; i < sum.size(); ++i) {
            sum[i] += coarse[i / sum.columns() / 2 * coarse.columns() + i % sum.columns() / 2];
        }
        features = rectified(convolved(up.second, rectified(convolved(up.first, sum))));
    }
    return convolved(weights.head, features);
}

}  // namespace

std::shared_ptr<const network::Model> randomModel(const network::Widths& widths, unsigned seed) {
    std::mt19937 random(seed);
    // Half precision holds these multiples of 2^-11 exactly.
    const auto draw = [&](double reach) {
        const double uniform = static_cast<double>(random()) / std::mt19937::max() * 2 - 1;
        return static_cast<float>(std::round(uniform * reach * 2048) / 2048);
    };
    const auto fill = [&](const std::string& name, Convolution& layer) {
        // He's scale keeps the size of values through a ReLU. A layer that is added to another
        // gets less.
        const bool added = name.ends_with("mix") || name.ends_with("reduce");
        const int inputs = layer.inputs * layer.taps();
        layer.weights.resize(static_cast<std::size_t>(layer.outputs) * inputs);
        for (float& weight : layer.weights) weight = draw(std::sqrt((added ? 2.0 : 6.0) / inputs));
        layer.biases.resize(layer.outputs);
        for (float& bias : layer.biases) bias = draw(0.1);
    };
    return std::make_shared<const network::Model>(
        network::makeWeights(widths, fill),
        network::Model::Metadata{{"name", "random"}, {"licence", "none"}, {"spacing_mm", "1.5"}},
        "00000000");
}

Volume<float> randomStacks(Extent extent, unsigned seed) {
    std::mt19937 random(seed);
    const auto uniform = [&] { return static_cast<float>(random() >> 8) * 0x1p-24F; };
    Volume<float> images(extent);
    for (int frame = 0; frame < extent.slices * extent.phases; ++frame) {
        const float brightness = (1 + uniform()) / 2;
        for (float& pixel : images.frame(frame)) pixel = brightness * uniform();
    }
    return images;
}

Volume<std::array<double, network::classes>> naiveShares(const network::Weights& weights,
                                                         const Volume<float>& images) {
    Volume<std::array<double, network::classes>> shares(images.extent());
    const int pixels = images.columns() * images.rows();
    for (int phase = 0; phase < images.phases(); ++phase) {
        Planes stack({images.columns(), images.rows(), 1, images.slices()});
        std::copy_n(images.frame(0, phase).data, stack.size(), stack.data());
        const Planes logits = logitsOf(weights, stack);
        for (int slice = 0; slice < images.slices(); ++slice) {
            for (int i = 0; i < pixels; ++i) {
                auto& pixel = shares.frame(slice, phase).data[i];
                double sum = 0;
                for (int c = 0; c < network::classes; ++c) {
                    sum += pixel[c] = std::exp(logits.frame(c, slice).data[i]);
                }
                for (double& share : pixel) share *= 255 / sum;
            }
        }
    }
    return shares;
}

}  // namespace myofield::conformance
