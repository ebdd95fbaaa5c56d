#pragma once

#include <bit>

#include "gpu/network/instructions.cuh"

namespace myofield::network::cuda {

/// Divides numbers from 0 to 2^31 by a constant of at least 2, with one multiplication.
class Divider {
public:
    Divider() = default;
    explicit Divider(unsigned divisor)
        : shift_(std::bit_width(divisor - 1) - 1),
          factor_(((std::uint64_t{1} << (32 + shift_)) + divisor - 1) / divisor) {}

    __device__ int operator()(int number) const { return __umulhi(number, factor_) >> shift_; }

private:
    int shift_ = 0;
    unsigned factor_ = 0;
};

struct Place {
    int x;
    int y;
    int frame;
};

/// Numbers the pixels of a batch of frames in one run of positions. Each row ends with one more
/// position, and each frame with one more row, and those gaps hold zeros. So a tap of a convolution
/// lies the same count of positions from every pixel, and a tile of positions may span frames.
struct Grid {
    Grid() = default;
    Grid(int columnCount, int rowCount, int frames)
        : columns(columnCount),
          rows(rowCount),
          positions(frames * (rows + 1) * (columns + 1)),
          byPitch(columns + 1),
          byRows(rows + 1) {}

    __host__ __device__ int pitch() const { return columns + 1; }
    __device__ int position(int x, int y, int frame) const {
        return (frame * (rows + 1) + y) * pitch() + x;
    }
    __device__ Place place(int position) const {
        const int row = byPitch(position);
        const int frame = byRows(row);
        return {position - row * pitch(), row - frame * (rows + 1), frame};
    }
    __device__ bool contains(int x, int y) const {
        return x >= 0 && x < columns && y >= 0 && y < rows;
    }
    /// In an array of images without gaps.
    __device__ std::size_t pixel(int x, int y, int frame) const {
        return (static_cast<std::size_t>(frame) * rows + y) * columns + x;
    }
    /// The octets in a plane of features. Each plane starts on a line of the cache.
    __host__ __device__ std::size_t planeSize() const { return (positions + 7) / 8 * 8; }

    int columns = 0;
    int rows = 0;
    int positions = 0;
    Divider byPitch;
    Divider byRows;
};

/// One layer's values, as a plane of positions for each eight channels. The tensor cores read eight
/// neighbouring positions of a plane at once, at any shift and without bank conflicts.
struct Features {
    Octet* octets = nullptr;
    Grid grid;
    int planes = 0;

    __device__ Octet* plane(int index) const { return octets + index * grid.planeSize(); }
};

/// The output channel in a column of a weight matrix. In this order, the sums that a lane holds of
/// each 16 columns are four neighbouring channels, which it stores at once.
constexpr int channelOfColumn(int column) {
    return column / 16 * 16 + column % 8 / 2 * 4 + column % 16 / 8 * 2 + column % 2;
}

/// Starts a lane's eight sums of a 16 x 16 product from the biases of those 16 channels.
__device__ inline void startSums(float* sums, const float* biases) {
    const float4 bias = __ldg(reinterpret_cast<const float4*>(biases) + threadIdx.x % 4);
    sums[0] = sums[2] = bias.x;
    sums[1] = sums[3] = bias.y;
    sums[4] = sums[6] = bias.z;
    sums[5] = sums[7] = bias.w;
}

__device__ inline unsigned bitsOf(__half2 pair) {
    return *reinterpret_cast<const unsigned*>(&pair);
}

/// Two values in half precision, each at least `least`.
__device__ inline unsigned halves(float first, float second, float least = 0) {
    return bitsOf(__floats2half2_rn(fmaxf(first, least), fmaxf(second, least)));
}

/// A lane's four channels of the pixel in row `lane / 4` of a product (`half` 0) or 8 rows on (1).
__device__ inline uint2 channelsOf(const float* sums, int half, float least = 0) {
    return {halves(sums[2 * half], sums[2 * half + 1], least),
            halves(sums[2 * half + 4], sums[2 * half + 5], least)};
}

/// Where those four channels belong, given the first of their two planes.
__device__ inline uint2& laneChannels(Octet* planes, std::size_t planeSize, int position) {
    return reinterpret_cast<uint2*>(planes + threadIdx.x / 2 % 2 * planeSize +
                                    position)[threadIdx.x % 2];
}

__device__ inline Octet sumOf(const Octet& a, const Octet& b) {
    const auto add = [](const unsigned& first, const unsigned& second) {
        return bitsOf(__hadd2(reinterpret_cast<const __half2&>(first),
                              reinterpret_cast<const __half2&>(second)));
    };
    return {add(a.x, b.x), add(a.y, b.y), add(a.z, b.z), add(a.w, b.w)};
}

/// The frames of a batch, which count through the slices of each phase in turn.
struct Batch {
    int first = 0;
    int count = 0;
    int slices = 0;
    /// The frames that get a result, from the batch's first. Any others are only their neighbours.
    int keptBegin = 0;
    int keptEnd = 0;
    cudaStream_t stream = nullptr;  ///< where its kernels run
};

}  // namespace myofield::network::cuda
