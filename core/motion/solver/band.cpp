#include "core/motion/solver/band.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::motion {
namespace {

using Eight = float __attribute__((vector_size(32)));

/// One band along the slowest axis of `in`, which becomes the fastest of `out`. So every pass runs
/// along contiguous lanes, and after the last the axes are in their first order again.
struct RotatingPass {
    const BandGroup* groups;
    const float* weights;
    int outputs;
    std::size_t lanes;
    const float* in;
    float* out;

    /// Stores four outputs of eight lanes, lane by lane.
    void storeTransposed(const Eight (&sums)[4], float* to) const {
        const Eight low01 = __builtin_shufflevector(sums[0], sums[1], 0, 8, 1, 9, 4, 12, 5, 13);
        const Eight high01 = __builtin_shufflevector(sums[0], sums[1], 2, 10, 3, 11, 6, 14, 7, 15);
        const Eight low23 = __builtin_shufflevector(sums[2], sums[3], 0, 8, 1, 9, 4, 12, 5, 13);
        const Eight high23 = __builtin_shufflevector(sums[2], sums[3], 2, 10, 3, 11, 6, 14, 7, 15);
        const Eight pairs[4] = {
            __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13),
            __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15),
            __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13),
            __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15)};
        for (std::size_t lane = 0; lane < 4; ++lane) {
            const auto low = __builtin_shufflevector(pairs[lane], pairs[lane], 0, 1, 2, 3);
            const auto high = __builtin_shufflevector(pairs[lane], pairs[lane], 4, 5, 6, 7);
            std::memcpy(to + lane * outputs, &low, sizeof low);
            std::memcpy(to + (lane + 4) * outputs, &high, sizeof high);
        }
    }

    /// 8 x Vectors lanes from `lane` on.
    template <int Vectors>
    void wide(std::size_t lane) const {
        for (int output = 0; output < outputs; output += 4) {
            const BandGroup group = groups[output / 4];
            const float* weight = weights + group.weights;
            const float* from = in + group.first * lanes + lane;
            Eight sums[Vectors][4];
            // Not `= {}`, which GCC would clear in memory.
            for (int i = 0; i < 4 * Vectors; ++i) sums[i / 4][i % 4] = Eight{};
            for (int i = 0; i < group.count; ++i, from += lanes, weight += 4) {
                for (int v = 0; v < Vectors; ++v) {
                    Eight values;
                    std::memcpy(&values, from + 8 * v, sizeof values);
                    for (int j = 0; j < 4; ++j) sums[v][j] += weight[j] * values;
                }
            }
            for (int v = 0; v < Vectors; ++v) {
                float* to = out + (lane + 8 * v) * outputs + output;
                if (output + 4 <= outputs) {
                    storeTransposed(sums[v], to);
                    continue;
                }
                float rest[4][8];
                for (int j = 0; j < 4; ++j) {
                    const Eight sum = sums[v][j];
                    std::memcpy(rest[j], &sum, sizeof sum);
                }
                for (int j = 0; j < outputs - output; ++j) {
                    for (int k = 0; k < 8; ++k) to[k * outputs + j] = rest[j][k];
                }
            }
        }
    }

    void narrow(std::size_t lane) const {
        for (int output = 0; output < outputs; ++output) {
            const BandGroup group = groups[output / 4];
            float sum = 0;
            for (int i = 0; i < group.count; ++i) {
                sum += weights[group.weights + 4 * i + output % 4] *
                       in[(group.first + i) * lanes + lane];
            }
            out[lane * outputs + output] = sum;
        }
    }

    void run(std::size_t begin, std::size_t end) const {
        if (end - begin < 8) {
            for (std::size_t lane = begin; lane < end; ++lane) narrow(lane);
            return;
        }
        std::size_t lane = begin;
        for (; lane + 16 <= end; lane += 16) wide<2>(lane);
        for (; lane < end; lane += 8) wide<1>(std::min(lane, end - 8));
    }
};

}  // namespace

Band BandPool::add(int inputs, int outputs, const std::vector<BandEntry>& entries) {
    Band band{inputs, outputs, static_cast<int>(groups.size())};
    std::vector<int> lowest(band.groups(), inputs);
    std::vector<int> highest(band.groups(), -1);
    for (const BandEntry& entry : entries) {
        lowest[entry.output / 4] = std::min(lowest[entry.output / 4], entry.input);
        highest[entry.output / 4] = std::max(highest[entry.output / 4], entry.input);
    }
    for (int g = 0; g < band.groups(); ++g) {
        const int count = std::max(0, highest[g] - lowest[g] + 1);
        band.longest = std::max(band.longest, count);
        groups.push_back({count > 0 ? lowest[g] : 0, count, static_cast<int>(weights.size())});
        weights.resize(weights.size() + 4 * static_cast<std::size_t>(count));
    }
    for (const BandEntry& entry : entries) {
        const BandGroup& group = groups[band.firstGroup + entry.output / 4];
        weights[group.weights + 4 * (entry.input - group.first) + entry.output % 4] += entry.weight;
    }
    return band;
}

void applySeparable(const BandPool& pool, const Separable& op, const float* in, float* out,
                    float* between, int threads) {
    in += op.from;
    std::size_t size =
        static_cast<std::size_t>(op.axes[0].inputs) * op.axes[1].inputs * op.axes[2].inputs;
    for (int axis = op.axes[2].skipped() ? 1 : 2; axis >= 0; --axis) {
        const Band& band = op.axes[axis];
        const RotatingPass pass{pool.groups.data() + band.firstGroup,
                                pool.weights.data(),
                                band.outputs,
                                size / band.inputs,
                                in,
                                axis == 0 ? out + op.to : between};
        const int shares = static_cast<int>(std::clamp<std::size_t>(pass.lanes / 32, 1, threads));
        const auto start = [&](int share) {
            return share == shares ? pass.lanes : pass.lanes * share / shares / 16 * 16;
        };
        parallelFor(shares, threads, [&](int share) {
            vectorised([&] { RotatingPass(pass).run(start(share), start(share + 1)); });
        });
        size = pass.lanes * band.outputs;
        in = between;
        if (axis > 0) between += size;
    }
}

}  // namespace myofield::motion
