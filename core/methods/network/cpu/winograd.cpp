// Winograd's minimal filtering F(4 x 4, 3 x 3), after Lavin and Gray, "Fast algorithms for
// convolutional neural networks" (2016). With a tile d of 6 x 6 inputs and a filter g, the 4 x 4
// outputs are A' [(G g G') . (B' d B)] A. That takes 36 multiplications in place of 144.
#include <array>

#include "core/methods/network/cpu/layers.hpp"

namespace myofield::network::cpu {
namespace {

constexpr int tileOut = 4;
constexpr int tileIn = 6;
constexpr int tilePoints = tileIn * tileIn;

/// G g, along one axis.
std::array<float, tileIn> transformFilter(float a, float b, float c) {
    constexpr float sixth = 1.0F / 6;
    return {a / 4,
            -sixth * (a + b + c),
            -sixth * (a - b + c),
            sixth * (a / 4 + b / 2 + c),
            sixth * (a / 4 - b / 2 + c),
            c};
}

/// B' d, along one axis.
template <class Load, class Store>
void transformInputs(const Load& load, const Store& store) {
    const Channels d0 = load(0), d1 = load(1), d2 = load(2), d3 = load(3), d4 = load(4);
    const Channels even = d4 - 4 * d2, odd = d3 - 4 * d1;
    const Channels evenStep = d4 - d2, oddStep = d3 - d1;
    store(0, 4 * d0 - 5 * d2 + d4);
    store(1, even + odd);
    store(2, even - odd);
    store(3, evenStep + 2 * oddStep);
    store(4, evenStep - 2 * oddStep);
    store(5, 4 * d1 - 5 * d3 + load(5));
}

/// A' m, along one axis.
template <class Load, class Store>
void transformProducts(const Load& load, const Store& store) {
    const Channels nearSum = load(1) + load(2), nearStep = load(1) - load(2);
    const Channels farSum = load(3) + load(4), farStep = load(3) - load(4);
    store(0, load(0) + nearSum + farSum);
    store(1, nearStep + 2 * farStep);
    store(2, nearSum + 4 * farSum);
    store(3, nearStep + 8 * farStep + load(5));
}

/// `pixel(x, y, channel)` gives the tile's inputs.
template <class Pixel>
void gatherTile(int channels, const Pixel& pixel, float* row, std::ptrdiff_t pointPitch) {
    for (int c = 0; c < channels; c += vectorChannels) {
        Channels half[tileIn][tileIn];
#pragma GCC unroll 6
        for (int y = 0; y < tileIn; ++y) {
            transformInputs([&](int x) -> const Channels& { return pixel(x, y, c); },
                            [&](int x, const Channels& value) { half[y][x] = value; });
        }
#pragma GCC unroll 6
        for (int x = 0; x < tileIn; ++x) {
            transformInputs([&](int y) -> const Channels& { return half[y][x]; },
                            [&](int y, const Channels& value) {
                                channelsAt(row + (y * tileIn + x) * pointPitch + c) = value;
                            });
        }
    }
}

/// Writes the first `columns` x `rows` outputs of a tile.
void scatterTile(const float* row, std::ptrdiff_t pointPitch, const float* biases, int channels,
                 int columns, int rows, float* corner, std::ptrdiff_t pitch) {
    for (int c = 0; c < channels; c += vectorChannels) {
        Channels half[tileIn][tileOut];
#pragma GCC unroll 6
        for (int y = 0; y < tileIn; ++y) {
            transformProducts(
                [&](int x) -> const Channels& {
                    return channelsAt(row + (y * tileIn + x) * pointPitch + c);
                },
                [&](int x, const Channels& value) { half[y][x] = value; });
        }
        const Channels bias = channelsAt(biases + c);
        for (int x = 0; x < columns; ++x) {
            transformProducts([&](int y) -> const Channels& { return half[y][x]; },
                              [&](int y, const Channels& value) {
                                  if (y >= rows) return;
                                  storeRectified(corner + y * pitch + x * channels + c,
                                                 value + bias);
                              });
        }
    }
}

}  // namespace

Layer winogradLayer(const Convolution& convolution) {
    const std::size_t filters = convolution.weights.size() / convolution.taps();
    std::vector<float> matrices(tilePoints * filters);
    // A few filters at a time, since the 36 matrices compete for the same lines of the cache.
    for (std::size_t first = 0; first < filters; first += widthMultiple) {
        std::array<std::array<float, widthMultiple>, tilePoints> points{};
        for (int i = 0; i < widthMultiple; ++i) {
            const float* g = &convolution.weights[(first + i) * convolution.taps()];
            const std::array half{transformFilter(g[0], g[1], g[2]),
                                  transformFilter(g[3], g[4], g[5]),
                                  transformFilter(g[6], g[7], g[8])};
            for (int x = 0; x < tileIn; ++x) {
                const auto column = transformFilter(half[0][x], half[1][x], half[2][x]);
                for (int y = 0; y < tileIn; ++y) points[y * tileIn + x][i] = column[y];
            }
        }
        for (int point = 0; point < tilePoints; ++point) {
            std::ranges::copy(points[point], &matrices[point * filters + first]);
        }
    }
    // Narrow layers need long blocks to outweigh the cost of a call. Wide ones have few tiles.
    const int tiles = convolution.inputs <= 64 ? 96 : 48;
    return {{{tiles, tilePoints, convolution.inputs, convolution.outputs}, std::move(matrices)},
            convolution.biases};
}

void convolve(Workers& workers, const Layer& layer, FrameRange frames, const Features& in,
              const Features& out) {
    const Sites tiles{(in.columns() + tileOut - 1) / tileOut, (in.rows() + tileOut - 1) / tileOut,
                      frames};
    const std::ptrdiff_t pitch = in.offset(0, 1);
    const int channels = in.channels();
    const Product::Shape shape = layer.product.shape();
    const std::vector<float> zeros(channels);
    const auto gather = [&](const Site& tile, float* row) {
        const int left = tile.x * tileOut - 1;
        const int top = tile.y * tileOut - 1;
        const float* frame = in.frame(tile.frame);
        if (in.contains(left, top) && in.contains(left + tileIn - 1, top + tileIn - 1)) {
            const float* corner = frame + in.offset(left, top);
            const auto pixel = [=](int x, int y, int c) -> const Channels& {
                return channelsAt(corner + y * pitch + x * channels + c);
            };
            return gatherTile(channels, pixel, row, shape.pitchIn());
        }
        const float* pixels[tileIn][tileIn];
        for (int y = 0; y < tileIn; ++y) {
            for (int x = 0; x < tileIn; ++x) {
                pixels[y][x] = in.contains(left + x, top + y) ? frame + in.offset(left + x, top + y)
                                                              : zeros.data();
            }
        }
        const auto pixel = [&](int x, int y, int c) -> const Channels& {
            return channelsAt(pixels[y][x] + c);
        };
        gatherTile(channels, pixel, row, shape.pitchIn());
    };
    workers.multiply(layer.product, tiles, gather, [&](const Site& tile, const float* row) {
        const int left = tile.x * tileOut;
        const int top = tile.y * tileOut;
        scatterTile(row, shape.pitchOut(), layer.biases.data(), out.channels(),
                    std::min(tileOut, out.columns() - left), std::min(tileOut, out.rows() - top),
                    out.frame(tile.frame) + out.offset(left, top), out.offset(0, 1));
    });
}

}  // namespace myofield::network::cpu
