#include "gpu/network/finest.cuh"
#include "gpu/network/layer.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::network::cuda {
namespace {

/// A layer with too few inputs or outputs for the tensor cores, in the order of its file.
struct PlainLayer {
    explicit PlainLayer(const Convolution& layer) : weights(layer.weights), biases(layer.biases) {}

    gpu::DeviceBuffer<float> weights;
    gpu::DeviceBuffer<float> biases;
};

__global__ void readImagesKernel(const float* images, const float* weights, const float* biases,
                                 Features out) {
    const Grid& grid = out.grid;
    const int position = blockIdx.x * blockDim.x + threadIdx.x;
    if (position >= grid.positions) return;
    const Place at = grid.place(position);
    float taps[9];
    for (int tap = 0; tap < 9; ++tap) {
        const int x = at.x + tap % 3 - 1;
        const int y = at.y + tap / 3 - 1;
        taps[tap] = grid.contains(x, y) ? boundedInput(images[grid.pixel(x, y, at.frame)]) : 0;
    }
    for (int plane = 0; plane < out.planes; ++plane) {
        float sums[8];
        for (int c = 0; c < 8; ++c) {
            const int output = plane * 8 + c;
            sums[c] = biases[output];
            for (int tap = 0; tap < 9; ++tap) sums[c] += weights[output * 9 + tap] * taps[tap];
        }
        const Octet values{halves(sums[0], sums[1]), halves(sums[2], sums[3]),
                           halves(sums[4], sums[5]), halves(sums[6], sums[7])};
        out.plane(plane)[position] = grid.contains(at.x, at.y) ? values : Octet{};
    }
}

__global__ void classifyKernel(Features in, const float* weights, const float* biases, Batch batch,
                               Shares* shares) {
    const int position = blockIdx.x * blockDim.x + threadIdx.x;
    const Place at = in.grid.place(position);
    if (at.frame < batch.keptBegin || at.frame >= batch.keptEnd) return;
    if (!in.grid.contains(at.x, at.y)) return;
    std::array<float, classes> logits{biases[0], biases[1], biases[2], biases[3]};
    for (int plane = 0; plane < in.planes; ++plane) {
        const Octet octet = in.plane(plane)[position];
        for (int c = 0; c < 8; ++c) {
            const float value = __half2float(reinterpret_cast<const __half*>(&octet)[c]);
            for (int i = 0; i < classes; ++i) {
                logits[i] += weights[(i * in.planes + plane) * 8 + c] * value;
            }
        }
    }
    storeShares(shares + in.grid.pixel(at.x, at.y, at.frame), logits);
}

class LayeredLevel final : public FinestLevel {
public:
    LayeredLevel(const Weights& weights, bool portable)
        : downFirst_(weights.down[0].first),
          downSecond_(weights.down[0].second, Kind::Square, portable),
          upFirst_(weights.up[0].first, Kind::Square, portable),
          upSecond_(weights.up[0].second, Kind::Square, portable),
          head_(weights.head) {}

    bool needsSpare() const override { return true; }

    void enter(const float* images, const Features& skip, const Features& spare,
               const Batch& batch) const override {
        readImagesKernel<<<gpu::blocksFor(spare.grid.positions, 256), 256, 0, batch.stream>>>(
            images, downFirst_.weights.data(), downFirst_.biases.data(), spare);
        gpu::checkLaunch("running the network");
        downSecond_.run(spare, skip, batch);
    }

    void leave(const Features& reduced, const Features& skip, const Features& spare,
               const Batch& batch, Shares* shares) const override {
        addUpsampled(reduced, skip, batch);
        upFirst_.run(skip, spare, batch);
        upSecond_.run(spare, skip, batch);
        classifyKernel<<<gpu::blocksFor(skip.grid.positions, 256), 256, 0, batch.stream>>>(
            skip, head_.weights.data(), head_.biases.data(), batch, shares);
        gpu::checkLaunch("running the network");
    }

private:
    PlainLayer downFirst_;
    Layer downSecond_;
    Layer upFirst_;
    Layer upSecond_;
    PlainLayer head_;
};

}  // namespace

std::unique_ptr<FinestLevel> layeredFinestLevel(const Weights& weights, bool portable) {
    return std::make_unique<LayeredLevel>(weights, portable);
}

}  // namespace myofield::network::cuda
