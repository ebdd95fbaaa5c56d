#include <array>

#include "gpu/network/layer_kernel.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::network::cuda {

struct LayerKernel {
    void (*function)(LayerTask);
    int outputs;
    int tile;
    bool portable;
};

namespace {

template <int outputs, int rounds, bool portable>
LayerKernel layerKernelOf() {
    return {layerKernel<outputs, rounds, portable>, outputs, rounds * roundPositions, portable};
}

/// The widest that divides the layer's outputs. More than 96 sums a thread would spill.
const LayerKernel& kernelFor(int outputs, bool portable) {
    static const std::array kernels{layerKernelOf<112, 1, false>(), layerKernelOf<96, 2, false>(),
                                    layerKernelOf<80, 2, false>(),  layerKernelOf<48, 4, false>(),
                                    layerKernelOf<16, 4, false>(),  layerKernelOf<48, 2, true>(),
                                    layerKernelOf<16, 2, true>()};
    return *std::ranges::find_if(kernels, [&](const LayerKernel& kernel) {
        return kernel.portable == portable && outputs % kernel.outputs == 0;
    });
}

int tapsOfStep(Kind kind) {
    switch (kind) {
        case Kind::Square:
            return 9;
        case Kind::Strided:
            return 3;
        case Kind::Mix:
            return 4;
        default:
            return 1;
    }
}

int stepsFor(Kind kind, int channels) {
    return channels / 16 * (kind == Kind::Strided ? 3 : 1);
}

/// `channel` counts within the step's 16.
float weightAt(const Convolution& layer, Kind kind, int output, int step, int tap, int channel) {
    if (kind == Kind::Strided) {
        return layer.weight(output, step / 3 * 16 + channel, step % 3 * 3 + tap);
    }
    const int input = step * 16 + channel;
    if (kind != Kind::Mix) return layer.weight(output, input, tap);
    // The fourth tap adds the slice itself. Adding 1 to its weights instead would round them.
    if (tap == 3) return input == output ? 1 : 0;
    return layer.weight(output, tap * layer.outputs + input, 0);
}

void placeTaps(LayerTask& task, int tile) {
    const auto place = [&](int slots, std::initializer_list<int> taps) {
        task.slots = slots;
        std::ranges::copy(taps, task.tapSlots);
    };
    const int row = task.rowSlots = std::min(task.in.grid.pitch(), tile + 2);
    switch (task.kind) {
        case Kind::Square:
            return place(2 * row + tile + 2,
                         {0, 1, 2, row, row + 1, row + 2, 2 * row, 2 * row + 1, 2 * row + 2});
        case Kind::Strided:
            return place(evenSlot(tile) + tile, {0, evenSlot(tile), 1});
        case Kind::Mix:
            return place(3 * tile, {0, tile, 2 * tile, tile});
        case Kind::Point:
            return place(tile, {0});
    }
}

__global__ void addUpsampledKernel(Features coarse, Features fine) {
    const int position = blockIdx.x * blockDim.x + threadIdx.x;
    if (position >= fine.grid.positions) return;
    // A gap lies over a gap, and so stays zero.
    const Place at = fine.grid.place(position);
    const int under = coarse.grid.position(at.x / 2, at.y / 2, at.frame);
    const int plane = 2 * blockIdx.y;
    const Octet first = sumOf(fine.plane(plane)[position], coarse.plane(plane)[under]);
    const Octet second = sumOf(fine.plane(plane + 1)[position], coarse.plane(plane + 1)[under]);
    fine.plane(plane)[position] = first;
    fine.plane(plane + 1)[position] = second;
}

}  // namespace

Layer::Layer(const Convolution& convolution, Kind kind, bool portable)
    : kind_(kind), kernel_(&kernelFor(convolution.outputs, portable)), biases_(convolution.biases) {
    const int steps = stepsFor(kind, kind == Kind::Mix ? convolution.outputs : convolution.inputs);
    const int taps = tapsOfStep(kind);
    const int width = kernel_->outputs;
    std::vector<float> packed(std::size_t{16} * convolution.outputs * steps * taps);
    float* next = packed.data();
    for (int firstOutput = 0; firstOutput < convolution.outputs; firstOutput += width) {
        for (int plane = 0; plane < steps * taps * 2; ++plane) {
            const int step = plane / 2 / taps;
            const int tap = plane / 2 % taps;
            for (int column = 0; column < width; ++column) {
                const int output = firstOutput + channelOfColumn(column);
                for (int c = 0; c < 8; ++c) {
                    *next++ = weightAt(convolution, kind, output, step, tap, plane % 2 * 8 + c);
                }
            }
        }
    }
    weights_ = uploadAsHalves(packed);
    gpu::check(cudaFuncSetAttribute(kernel_->function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    gpu::deviceProperties().sharedMemPerBlockOptin),
               "preparing the network");
}

void Layer::run(const Features& in, const Features& out, const Batch& batch) const {
    LayerTask task{.in = in,
                   .out = out,
                   .batch = batch,
                   .kind = kind_,
                   .weights = reinterpret_cast<const Octet*>(weights_.data()),
                   .biases = biases_.data(),
                   .outputTiles = out.planes * 8 / kernel_->outputs,
                   .steps = stepsFor(kind_, in.planes * 8),
                   .taps = tapsOfStep(kind_)};
    placeTaps(task, kernel_->tile);
    // No stage exceeds 64 KB, nor a portable one 39 KB. Turing cannot copy ahead, so it needs one.
    const std::size_t stageBytes = sizeof(Octet) * 2 * (task.slots + task.taps * kernel_->outputs);
    const cudaDeviceProp& card = gpu::deviceProperties();
    const std::size_t room = card.sharedMemPerMultiprocessor / 2 - card.reservedSharedMemPerBlock;
    task.stages = kernel_->portable ? 1 : std::clamp<int>(room / stageBytes, 1, mostStages);
    const unsigned blocks = gpu::blocksFor(out.grid.positions, kernel_->tile) * task.outputTiles;
    kernel_->function<<<blocks, layerThreads, task.stages * stageBytes, batch.stream>>>(task);
    gpu::checkLaunch("running the network");
}

void addUpsampled(const Features& coarse, const Features& fine, const Batch& batch) {
    const dim3 blocks(gpu::blocksFor(fine.grid.positions, 256), fine.planes / 2);
    addUpsampledKernel<<<blocks, 256, 0, batch.stream>>>(coarse, fine);
    gpu::checkLaunch("running the network");
}

gpu::DeviceBuffer<__half> uploadAsHalves(const std::vector<float>& values) {
    const gpu::DeviceBuffer<float> wide(values);
    gpu::DeviceBuffer<__half> narrow(values.size());
    gpu::forEach(values.size(), "preparing the network",
                 [from = wide.data(), to = narrow.data()] __device__(std::size_t i) {
                     to[i] = __float2half(from[i]);
                 });
    return narrow;
}

}  // namespace myofield::network::cuda
