#include "core/methods/motion/solver/band.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/motion/solver/eight.hpp"

namespace myofield::motion {
namespace {

/// One band along the slowest axis of `in`, which becomes the fastest of `out`. So every pass runs
/// along contiguous lanes, and after the last the axes are in their first order again.
struct RotatingPass {
    const BandGroup* groups;
    const float* weights;
    int outputs;
    std::size_t lanes;
    const float* in;
    float* out;

    /// Stores `count` of the four outputs of eight lanes, lane by lane.
    void storeTransposed(Eight (&sums)[4], int count, float* to) const {
        transposeHalves(sums);
        float* toHigh = to + 4 * static_cast<std::size_t>(outputs);
#pragma GCC unroll 4
        for (int lane = 0; lane < 4; ++lane, to += outputs, toHigh += outputs) {
            const Four low = __builtin_shufflevector(sums[lane], sums[lane], 0, 1, 2, 3);
            const Four high = __builtin_shufflevector(sums[lane], sums[lane], 4, 5, 6, 7);
            if (count == 4) {
                std::memcpy(to, &low, sizeof low);
                std::memcpy(toHigh, &high, sizeof high);
                continue;
            }
#pragma GCC unroll 3
            for (int j = 0; j < 3; ++j) {
                if (j >= count) continue;
                to[j] = low[j];
                toHigh[j] = high[j];
            }
        }
    }

    /// `count` outputs from `output` on, for 8 x Vectors lanes from `lane` on.
    template <int Vectors>
    void applyGroup(std::size_t lane, int output, int count) const {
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
#pragma GCC unroll 2
        for (int v = 0; v < Vectors; ++v)
            storeTransposed(sums[v], count, out + (lane + 8 * v) * outputs + output);
    }

    template <int Vectors>
    void wide(std::size_t lane) const {
        int output = 0;
        for (; output + 4 <= outputs; output += 4) applyGroup<Vectors>(lane, output, 4);
        if (output < outputs) applyGroup<Vectors>(lane, output, outputs - output);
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

Band BandPool::allot(Band band, const std::vector<int>& lowest, const std::vector<int>& highest) {
    band.firstGroup = static_cast<int>(groups.size());
    for (int g = 0; g < band.groups(); ++g) {
        const int count = std::max(0, highest[g] - lowest[g] + 1);
        band.longest = std::max(band.longest, count);
        groups.push_back({count > 0 ? lowest[g] : 0, count, static_cast<int>(weights.size())});
        weights.resize(weights.size() + 4 * static_cast<std::size_t>(count));
    }
    return band;
}

void applySeparables(const BandPool& pool, std::span<const Separable> ops, const float* in,
                     float* out, float* between, int threads) {
    const Separable& shape = ops.front();
    const auto count = static_cast<int>(ops.size());
    const std::size_t room = shape.betweenPasses(false);
    const int slowest = shape.axes[2].skipped() ? 1 : 2;
    std::size_t size = static_cast<std::size_t>(shape.axes[0].inputs) * shape.axes[1].inputs *
                       shape.axes[2].inputs;
    const float* before = nullptr;
    for (int axis = slowest; axis >= 0; --axis) {
        const std::size_t lanes = size / shape.axes[axis].inputs;
        const int shares = static_cast<int>(std::clamp<std::size_t>(lanes / 32, 1, threads));
        const auto start = [&](int share) {
            return share == shares ? lanes : lanes * share / shares / 16 * 16;
        };
        parallelFor(count * shares, threads, [&](int task) {
            const int which = task / shares;
            const Separable& op = ops[which];
            const RotatingPass pass{pool.groups.data() + op.axes[axis].firstGroup,
                                    pool.weights.data(),
                                    op.axes[axis].outputs,
                                    lanes,
                                    axis == slowest ? in + op.from : before + which * room,
                                    axis == 0 ? out + op.to : between + which * room};
            vectorised(
                [&] { RotatingPass(pass).run(start(task % shares), start(task % shares + 1)); });
        });
        size = lanes * shape.axes[axis].outputs;
        before = between;
        if (axis > 0) between += size;
    }
}

}  // namespace myofield::motion
