#include "core/methods/network/cpu/layers.hpp"

namespace myofield::network::cpu {
namespace {

/// Zeros stand for a pixel beyond the frame or the stack, which is null.
void copyPixel(const float* pixel, int channels, float* to) {
    for (int c = 0; c < channels; c += vectorChannels) {
        channelsAt(to + c) = pixel != nullptr ? channelsAt(pixel + c) : Channels{};
    }
}

/// Calls `work(frame, y)` for every line of pixels.
template <class Work>
void forEachLine(int threads, FrameRange frames, int rows, const Work& work) {
    const int bands = rows / sideMultiple;
    parallelFor(frames.count() * bands, threads, [&](int band) {
        const FlushDenormals flushing;
        vectorised([&] {
            for (int y = 0; y < sideMultiple; ++y) {
                work(frames.begin + band / bands, band % bands * sideMultiple + y);
            }
        });
    });
}

}  // namespace

Layer directLayer(const Convolution& convolution) {
    std::vector<float> matrix;
    matrix.reserve(convolution.weights.size());
    for (int output = 0; output < convolution.outputs; ++output) {
        for (int tap = 0; tap < convolution.taps(); ++tap) {
            for (int input = 0; input < convolution.inputs; ++input) {
                matrix.push_back(convolution.weight(output, input, tap));
            }
        }
    }
    // Enough to outweigh fetching the matrix, and few enough to stay in the core's cache.
    constexpr int pixels = 96;
    return {{{pixels, 1, convolution.taps() * convolution.inputs, convolution.outputs},
             std::move(matrix)},
            convolution.biases};
}

void convolveStrided(Workers& workers, const Layer& layer, FrameRange frames, const Features& in,
                     const Features& out) {
    const auto gather = [&](const Site& site, float* row) {
        const float* frame = in.frame(site.frame);
        const int channels = in.channels();
        for (int y = 2 * site.y - 1; y <= 2 * site.y + 1; ++y) {
            for (int x = 2 * site.x - 1; x <= 2 * site.x + 1; ++x, row += channels) {
                copyPixel(x >= 0 && y >= 0 ? frame + in.offset(x, y) : nullptr, channels, row);
            }
        }
    };
    const auto scatter = [&](const Site& site, const float* row) {
        float* pixel = out.frame(site.frame) + out.offset(site.x, site.y);
        for (int c = 0; c < out.channels(); c += vectorChannels) {
            storeRectified(pixel + c, channelsAt(row + c) + channelsAt(&layer.biases[c]));
        }
    };
    workers.multiply(layer.product, {out.columns(), out.rows(), frames}, gather, scatter);
}

void mixSlices(Workers& workers, const Layer& layer, FrameRange frames, int slices,
               const Features& in, const Features& out) {
    const int channels = in.channels();
    const auto gather = [&](const Site& site, float* row) {
        for (int step = -1; step <= 1; ++step, row += channels) {
            const int slice = site.frame % slices + step;
            const bool inStack = slice >= 0 && slice < slices;
            copyPixel(inStack ? in.frame(site.frame + step) + in.offset(site.x, site.y) : nullptr,
                      channels, row);
        }
    };
    const auto scatter = [&](const Site& site, const float* row) {
        const float* own = in.frame(site.frame) + in.offset(site.x, site.y);
        float* pixel = out.frame(site.frame) + out.offset(site.x, site.y);
        for (int c = 0; c < channels; c += vectorChannels) {
            storeRectified(pixel + c, channelsAt(row + c) + channelsAt(&layer.biases[c]) +
                                          channelsAt(own + c));
        }
    };
    workers.multiply(layer.product, {out.columns(), out.rows(), frames}, gather, scatter);
}

void addUpsampled(Workers& workers, const Layer& layer, FrameRange frames, const Features& coarse,
                  const Features& skip) {
    const auto gather = [&](const Site& site, float* row) {
        copyPixel(coarse.frame(site.frame) + coarse.offset(site.x, site.y), coarse.channels(), row);
    };
    const auto scatter = [&](const Site& site, const float* row) {
        float* corner = skip.frame(site.frame) + skip.offset(2 * site.x, 2 * site.y);
        for (int c = 0; c < skip.channels(); c += vectorChannels) {
            const Channels value = channelsAt(row + c) + channelsAt(&layer.biases[c]);
            for (int i = 0; i < 4; ++i) channelsAt(corner + skip.offset(i % 2, i / 2) + c) += value;
        }
    };
    workers.multiply(layer.product, {coarse.columns(), coarse.rows(), frames}, gather, scatter);
}

OuterLayers::OuterLayers(const Convolution& first, const Convolution& head)
    : firstWeights_(first.weights.size()), firstBiases_(first.biases), head_(head) {
    for (int tap = 0; tap < first.taps(); ++tap) {
        for (int output = 0; output < first.outputs; ++output) {
            firstWeights_[tap * first.outputs + output] = first.weight(output, 0, tap);
        }
    }
}

void OuterLayers::readImages(int threads, FrameRange frames, const Volume<float>& images,
                             const Features& out) const {
    const int columns = out.columns();
    const int channels = out.channels();
    forEachLine(threads, frames, out.rows(), [&](int frame, int y) {
        const int pitch = columns + 2;
        std::vector<float> padded(3 * static_cast<std::size_t>(pitch));
        for (int line = 0; line < 3; ++line) {
            if (!out.contains(0, y + line - 1)) continue;
            const float* pixels = images.data() + images.extent().index(0, y + line - 1, frame);
            std::transform(pixels, pixels + columns, &padded[line * pitch + 1],
                           [](float value) { return boundedInput(value); });
        }
        float* const to = out.frame(frame) + out.offset(0, y);
        for (int c = 0; c < channels; c += vectorChannels) {
            Channels weights[9];
            for (int tap = 0; tap < 9; ++tap) {
                weights[tap] = channelsAt(&firstWeights_[tap * channels + c]);
            }
            for (int x = 0; x < columns; ++x) {
                Channels sum = channelsAt(&firstBiases_[c]);
                for (int tap = 0; tap < 9; ++tap) {
                    sum += weights[tap] * padded[tap / 3 * pitch + tap % 3 + x];
                }
                storeRectified(to + x * channels + c, sum);
            }
        }
    });
}

void OuterLayers::classify(int threads, FrameRange frames, const Features& in,
                           Volume<Shares>& shares) const {
    const int channels = in.channels();
    forEachLine(threads, frames, in.rows(), [&](int frame, int y) {
        const float* pixel = in.frame(frame) + in.offset(0, y);
        Shares* const to = shares.data() + shares.extent().index(0, y, frame);
        for (int x = 0; x < in.columns(); ++x, pixel += channels) {
            Channels sums[classes]{};
            for (int c = 0; c < channels; c += vectorChannels) {
                for (int i = 0; i < classes; ++i) {
                    sums[i] += channelsAt(pixel + c) * channelsAt(&head_.weights[i * channels + c]);
                }
            }
            std::array<float, classes> logits{};
            for (int i = 0; i < classes; ++i) {
                const Channels& s = sums[i];
                logits[i] = head_.biases[i] +
                            (((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7])));
            }
            to[x] = sharesOf(logits);
        }
    });
}

}  // namespace myofield::network::cpu
