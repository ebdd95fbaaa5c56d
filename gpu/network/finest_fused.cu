// With 16 channels, a layer spends its time on memory. So a block takes a square of pixels through
// two 3 x 3 layers at once, and what lies between them never leaves shared memory.
#include "gpu/network/finest.cuh"
#include "gpu/network/layer.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::network::cuda {
namespace {

// The sides of the squares that come out of the second layer, go into it, and go into the first.
constexpr int innerSide = sideMultiple;
constexpr int middleSide = innerSide + 2;
constexpr int outerSide = middleSide + 2;
constexpr int middlePixels = middleSide * middleSide;
constexpr int outerPixels = outerSide * outerSide;
constexpr int fusedWarps = 4;
constexpr int fusedThreads = 32 * fusedWarps;
constexpr int warpRows = innerSide / fusedWarps;

struct FragmentsView {
    const uint4* weights;  ///< [matrix, lane]
    const float* biases;

    __device__ uint4 matrix(int index) const {
        return __ldg(weights + index * 32 + threadIdx.x % 32);
    }
};

/// A layer as 16 x 16 matrices, each in the order in which a warp's lanes hold it.
class Fragments {
public:
    /// `weight(matrix, row, column)` gives the elements.
    template <class Weight>
    Fragments(int matrices, const std::vector<float>& biases, const Weight& weight)
        : biases_(biases) {
        std::vector<float> packed;
        for (int i = 0; i < matrices * 256; ++i) {
            const int lane = i / 8 % 32;
            packed.push_back(
                weight(i / 256, i / 2 % 2 * 8 + lane % 4 * 2 + i % 2, i / 4 % 2 * 8 + lane / 4));
        }
        weights_ = uploadAsHalves(packed);
    }

    /// A matrix for each tap of a 3 x 3 layer.
    explicit Fragments(const Convolution& layer)
        : Fragments(layer.taps(), layer.biases, [&](int tap, int input, int column) {
              return layer.weight(channelOfColumn(column), input, tap);
          }) {}

    FragmentsView view() const {
        return {reinterpret_cast<const uint4*>(weights_.data()), biases_.data()};
    }

private:
    gpu::DeviceBuffer<__half> weights_;
    gpu::DeviceBuffer<float> biases_;
};

/// The first pixel of the block's square.
__device__ Place cornerOf(const Grid& grid) {
    const int across = grid.columns / innerSide;
    const int down = grid.rows / innerSide;
    const int square = blockIdx.x;
    return {square % across * innerSide, square / across % down * innerSide,
            square / across / down};
}

/// The top left tap of a pixel of the middle square, in the outer one.
__device__ int outerSlot(int middlePixel) {
    const int pixel = min(middlePixel, middlePixels - 1);
    return pixel + pixel / middleSide * (outerSide - middleSide);
}

/// Fills the middle square, 16 pixels at a time: `add(first, sums)` adds their products. Beyond the
/// frame it holds zeros, which are the second layer's padding.
template <class Add>
__device__ void fillMiddle(const Grid& grid, Place corner, const float* biases, Octet* middle,
                           const Add& add) {
    for (int first = threadIdx.x / 32 * 16; first < middlePixels; first += 16 * fusedWarps) {
        float sums[8];
        startSums(sums, biases);
        add(first, sums);
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            const int pixel = first + half * 8 + threadIdx.x % 32 / 4;
            if (pixel >= middlePixels) continue;
            const bool inFrame =
                grid.contains(corner.x - 1 + pixel % middleSide, corner.y - 1 + pixel / middleSide);
            laneChannels(middle, middlePixels, pixel) = inFrame ? channelsOf(sums, half) : uint2{};
        }
    }
    __syncthreads();
}

/// The second layer, for this warp's rows. A row of inputs, once loaded, serves three of outputs.
template <bool portable>
__device__ void convolveMiddle(const Octet* middle, FragmentsView layer,
                               float (&sums)[warpRows][8]) {
    const int lane = threadIdx.x % 32;
    const Octet* const pixels =
        middle + lane / 16 * middlePixels + threadIdx.x / 32 * warpRows * middleSide + lane % 16;
#pragma unroll
    for (auto& row : sums) startSums(row, layer.biases);
#pragma unroll
    for (int x = 0; x < 3; ++x) {
        const uint4 weights[3] = {layer.matrix(x), layer.matrix(3 + x), layer.matrix(6 + x)};
#pragma unroll
        for (int from = 0; from < warpRows + 2; ++from) {
            const uint4 inputs = loadMatrices(pixels + from * middleSide + x);
#pragma unroll
            for (int row = 0; row < warpRows; ++row) {
                const int y = from - row;
                if (y >= 0 && y < 3) multiply<portable>(sums[row], inputs, weights[y]);
            }
        }
    }
}

/// Zeroes the gaps that border on the block's square.
__device__ void clearGaps(const Features& features, Place corner) {
    const Grid& grid = features.grid;
    if (threadIdx.x > 2 * innerSide) return;
    const int along = threadIdx.x / 2;
    const int x = corner.x + (threadIdx.x % 2 == 0 ? along : innerSide);
    const int y = corner.y + (threadIdx.x % 2 == 0 ? innerSide : along);
    if (grid.contains(x, y)) return;
    const int position = grid.position(x, y, corner.frame);
    features.plane(0)[position] = features.plane(1)[position] = Octet{};
}

template <bool portable>
__global__ void __launch_bounds__(fusedThreads)
    enterKernel(const float* images, FragmentsView first, FragmentsView second, Features skip) {
    __shared__ unsigned short outer[outerPixels];
    __shared__ Octet middle[2 * middlePixels];
    const Grid& grid = skip.grid;
    const Place corner = cornerOf(grid);
#pragma unroll
    for (int start = 0; start < outerPixels; start += fusedThreads) {
        const int i = start + threadIdx.x;
        if (i >= outerPixels) break;
        const int x = corner.x - 2 + i % outerSide;
        const int y = corner.y - 2 + i / outerSide;
        const float value =
            grid.contains(x, y) ? __ldg(images + grid.pixel(x, y, corner.frame)) : 0;
        outer[i] = __half_as_ushort(__float2half(boundedInput(value)));
    }
    const uint4 weights = first.matrix(0);
    __syncthreads();

    // The first layer's nine taps take the place of input channels. The rest have no weight.
    const auto slotOfTap = [](int tap) { return tap / 3 * outerSide + tap % 3; };
    const int evenTap = slotOfTap(threadIdx.x % 4 * 2);
    const int oddTap = slotOfTap(threadIdx.x % 4 * 2 + 1);
    fillMiddle(grid, corner, first.biases, middle, [&](int pixel, float* sums) {
        const unsigned short* near = outer + outerSlot(pixel + threadIdx.x % 32 / 4);
        const unsigned short* far = outer + outerSlot(pixel + threadIdx.x % 32 / 4 + 8);
        const uint4 taps{near[evenTap] | unsigned{near[oddTap]} << 16,
                         far[evenTap] | unsigned{far[oddTap]} << 16, near[slotOfTap(8)],
                         far[slotOfTap(8)]};
        multiply<portable>(sums, taps, weights);
    });

    float sums[warpRows][8];
    convolveMiddle<portable>(middle, second, sums);
    const int position = grid.position(corner.x + threadIdx.x % 32 / 4,
                                       corner.y + threadIdx.x / 32 * warpRows, corner.frame);
#pragma unroll
    for (int i = 0; i < 2 * warpRows; ++i) {
        laneChannels(skip.octets, grid.planeSize(), position + i / 2 * grid.pitch() + i % 2 * 8) =
            channelsOf(sums[i / 2], i % 2);
    }
    clearGaps(skip, corner);
}

/// The head's matrix repeats its columns, so each of four neighbouring lanes gets all the logits of
/// two pixels. Each keeps those of another row.
template <bool portable>
__device__ void classify(const float (&features)[warpRows][8], FragmentsView head, const Grid& grid,
                         Place corner, Shares* shares) {
    static_assert(warpRows == 4);
    const uint4 weights = head.matrix(0);
    const int ownRow = threadIdx.x % 4;
    float own[8] = {};
#pragma unroll
    for (int row = 0; row < warpRows; ++row) {
        const uint2 near = channelsOf(features[row], 0);
        const uint2 far = channelsOf(features[row], 1);
        float sums[8] = {};
        multiply<portable>(sums, {near.x, far.x, near.y, far.y}, weights);
#pragma unroll
        for (int i = 0; i < 8; ++i) own[i] = row == ownRow ? sums[i] : own[i];
    }
    const float4 bias = __ldg(reinterpret_cast<const float4*>(head.biases));
    Shares* const to =
        shares + grid.pixel(corner.x + threadIdx.x % 32 / 4,
                            corner.y + threadIdx.x / 32 * warpRows + ownRow, corner.frame);
    storeShares(to, {own[0] + bias.x, own[1] + bias.y, own[4] + bias.z, own[5] + bias.w});
    storeShares(to + 8, {own[2] + bias.x, own[3] + bias.y, own[6] + bias.z, own[7] + bias.w});
}

template <bool portable>
__global__ void __launch_bounds__(fusedThreads)
    leaveKernel(Features reduced, Features skip, FragmentsView first, FragmentsView second,
                FragmentsView head, int firstFrame, Shares* shares) {
    __shared__ Octet outer[2 * outerPixels];
    __shared__ Octet middle[2 * middlePixels];
    const Grid& grid = skip.grid;
    Place corner = cornerOf(grid);
    corner.frame += firstFrame;
#pragma unroll
    for (int start = 0; start < outerPixels; start += fusedThreads) {
        const int i = min(start + static_cast<int>(threadIdx.x), outerPixels - 1);
        int x = corner.x - 2 + i % outerSide;
        int y = corner.y - 2 + i / outerSide;
        // Reading a gap's zeros needs no branch, so all the loads can be under way at once.
        if (!grid.contains(x, y)) x = grid.columns, y = 0;
        const int fine = grid.position(x, y, corner.frame);
        const int coarse = reduced.grid.position(x / 2, y / 2, corner.frame);
#pragma unroll
        for (int plane = 0; plane < 2; ++plane) {
            const Octet sum =
                sumOf(__ldg(skip.plane(plane) + fine), __ldg(reduced.plane(plane) + coarse));
            if (start + threadIdx.x < outerPixels) outer[plane * outerPixels + i] = sum;
        }
    }
    uint4 weights[9];
#pragma unroll
    for (int tap = 0; tap < 9; ++tap) weights[tap] = first.matrix(tap);
    __syncthreads();

    fillMiddle(grid, corner, first.biases, middle, [&](int pixel, float* sums) {
        const Octet* const pixels =
            outer + threadIdx.x % 32 / 16 * outerPixels + outerSlot(pixel + threadIdx.x % 16);
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
            multiply<portable>(sums, loadMatrices(pixels + tap / 3 * outerSide + tap % 3),
                               weights[tap]);
        }
    });
    float sums[warpRows][8];
    convolveMiddle<portable>(middle, second, sums);
    classify<portable>(sums, head, grid, corner, shares);
}

class FusedLevel final : public FinestLevel {
public:
    FusedLevel(const Weights& weights, bool portable)
        : portable_(portable),
          downFirst_(1, weights.down[0].first.biases,
                     [&](int, int tap, int column) {
                         const Convolution& layer = weights.down[0].first;
                         return tap < 9 ? layer.weight(channelOfColumn(column), 0, tap) : 0;
                     }),
          downSecond_(weights.down[0].second),
          upFirst_(weights.up[0].first),
          upSecond_(weights.up[0].second),
          // Its inputs come straight from the lanes' sums, in the order of their columns.
          head_(1, weights.head.biases, [&](int, int row, int column) {
              return weights.head.weight(column / 8 * 2 + column % 2, channelOfColumn(row), 0);
          }) {}

    bool needsSpare() const override { return false; }

    void enter(const float* images, const Features& skip, const Features& /*spare*/,
               const Batch& batch) const override {
        const auto kernel = portable_ ? enterKernel<true> : enterKernel<false>;
        kernel<<<squares(skip.grid, batch.count), fusedThreads, 0, batch.stream>>>(
            images, downFirst_.view(), downSecond_.view(), skip);
        gpu::checkLaunch("running the network");
    }

    void leave(const Features& reduced, const Features& skip, const Features& /*spare*/,
               const Batch& batch, Shares* shares) const override {
        const auto kernel = portable_ ? leaveKernel<true> : leaveKernel<false>;
        kernel<<<squares(skip.grid, batch.keptEnd - batch.keptBegin), fusedThreads, 0,
                 batch.stream>>>(reduced, skip, upFirst_.view(), upSecond_.view(), head_.view(),
                                 batch.keptBegin, shares);
        gpu::checkLaunch("running the network");
    }

private:
    static int squares(const Grid& grid, int frames) {
        return frames * (grid.columns / innerSide) * (grid.rows / innerSide);
    }

    bool portable_;
    Fragments downFirst_;
    Fragments downSecond_;
    Fragments upFirst_;
    Fragments upSecond_;
    Fragments head_;
};

}  // namespace

std::unique_ptr<FinestLevel> fusedFinestLevel(const Weights& weights, bool portable) {
    return std::make_unique<FusedLevel>(weights, portable);
}

}  // namespace myofield::network::cuda
