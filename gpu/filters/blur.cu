#include "gpu/filters/access.cuh"
#include "gpu/filters/gpu_kernels.cuh"

// A block smooths down its tile's columns into shared memory, and then along the rows.
namespace myofield::filters {
namespace {

constexpr int blurThreads = 256;
constexpr int blurColumns = 224;  // leaves the usual radius's borders a thread each
constexpr int blurRows = 12;      // the widest Gaussian's tile still fits in shared memory
using BlurTiles = Tiles<blurColumns, blurRows>;

/// Padded with zeros to whole fours.
struct Taps {
    const Pack<float, 4>* fours;
    int count;
    int radius;
};

/// sums[j] = the sum of tap k times value j + k. `read(i)` gives the four values from i on.
template <int N, class Read>
__device__ __forceinline__ void convolveRun(Taps taps, Read read, float (&sums)[N]) {
    Pack<float, 4> window[N / 4 + 1];
#pragma unroll
    for (int i = 0; i < N / 4; ++i) window[i + 1] = read(4 * i);
#pragma unroll 1
    for (int four = 0; four < taps.count; ++four) {
#pragma unroll
        for (int i = 0; i < N / 4; ++i) window[i] = window[i + 1];
        window[N / 4] = read(N + 4 * four);
        const Pack<float, 4> weights = taps.fours[four];
#pragma unroll
        for (int k = 0; k < 4; ++k) {
#pragma unroll
            for (int j = 0; j < N; ++j)
                sums[j] += weights.at[k] * window[(j + k) / 4].at[(j + k) % 4];
        }
    }
}

__host__ __device__ int borderedColumns(Taps across) {
    return blurColumns + 4 * across.count;
}

template <class T>
__global__ void __launch_bounds__(blurThreads, gpu::blocksThatFit(blurThreads, 5))
    blurKernel(Planes in, Planes out, Taps across, Taps down) {
    extern __shared__ float4 blurMemory[];
    const ImageView<float> between{reinterpret_cast<float*>(blurMemory), borderedColumns(across),
                                   blurRows};
    const Patch tile = BlurTiles::mine(in);
    const ImageView<const T> image = in.plane<const T>(tile.plane);
    const int top = tile.y - down.radius;
    for (int i = threadIdx.x; i < between.columns; i += blurThreads) {
        const T* column = &image.clamped(tile.x + i - across.radius, 0);
        float sums[blurRows] = {};
        const auto convolveRows = [&](auto rowAt) {
            const auto read = [&](int first) {
                Pack<float, 4> values;
#pragma unroll
                for (int k = 0; k < 4; ++k)
                    values.at[k] = __ldg(column + rowAt(top + first + k) * image.columns);
                return values;
            };
            convolveRun(down, read, sums);
        };
        if (top >= 0 && top + blurRows + 4 * down.count <= image.rows) {
            convolveRows([](int y) { return y; });
        } else {
            convolveRows([&](int y) { return min(max(y, 0), image.rows - 1); });
        }
#pragma unroll
        for (int j = 0; j < blurRows; ++j) between.data[j * between.columns + i] = sums[j];
    }
    __syncthreads();
    for (int i = threadIdx.x; i < blurRows * blurColumns / 4; i += blurThreads) {
        const int x = 4 * i % blurColumns;
        const int y = 4 * i / blurColumns;
        if (!image.contains(tile.x + x, tile.y + y)) continue;
        const float* row = between.data + y * between.columns + x;
        Pack<float, 4> sums{};
        convolveRun(
            across, [row](int first) { return packAt<4>(row + first); }, sums.at);
        storePack(sums, out.plane<float>(tile.plane).row(tile.y + y), tile.x + x, out.columns);
    }
}

}  // namespace

void GpuKernels::blur(Planes in, Planes out, std::span<const float> tapsX,
                      std::span<const float> tapsY) {
    const auto lengthX = static_cast<int>(tapsX.size());
    const auto lengthY = static_cast<int>(tapsY.size());
    const int foursX = piecesOf(lengthX, 4);
    const int foursY = piecesOf(lengthY, 4);
    std::vector<float> padded(4 * (foursX + foursY));
    std::copy(tapsX.begin(), tapsX.end(), padded.begin());
    std::copy(tapsY.begin(), tapsY.end(), padded.begin() + 4 * foursX);
    const gpu::DeviceBuffer<float> taps(padded);
    const auto* fours = reinterpret_cast<const Pack<float, 4>*>(taps.data());
    const Taps across{fours, foursX, lengthX / 2};
    const Taps down{fours + foursX, foursY, lengthY / 2};
    const std::size_t sharedBytes = sizeof(float) * blurRows * borderedColumns(across);
    withSample(in.type, [&]<class T>(T) {
        blurKernel<T><<<BlurTiles::blocks(in), blurThreads, sharedBytes>>>(in, out, across, down);
    });
    gpu::checkLaunch("smoothing");
}

}  // namespace myofield::filters
