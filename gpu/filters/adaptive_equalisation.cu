#include "gpu/filters/access.cuh"
#include "gpu/filters/gpu_kernels.cuh"

namespace myofield::filters {
namespace {

using Plan = AdaptiveEqualisation;
constexpr int tileThreads = Plan::bins;
constexpr int tileWarps = tileThreads / 32;
constexpr int packRows = 8;
constexpr int stripRows = tileWarps * packRows;

/// A block counts a strip of one tile: blockIdx.x is the tile, and blockIdx.y the strip.
template <class T>
__global__ void __launch_bounds__(tileThreads)
    countTileKernel(Planes in, int* tileCounts, Plan plan) {
    __shared__ int counts[Plan::bins];
    counts[threadIdx.x] = 0;
    __syncthreads();
    const auto count = [&](int bin) { atomicAdd(&counts[bin], 1); };
    const ImageView<const T> image = in.plane<const T>(blockIdx.x / plan.tilesPerPlane());
    const int tile = blockIdx.x % plan.tilesPerPlane();
    const int left = tile % plan.tiles * plan.tileColumns;
    const int top = tile / plan.tiles * plan.tileRows;
    const int lane = threadIdx.x % 32;
    const int firstRow = blockIdx.y * stripRows + threadIdx.x / 32 * packRows;
    const int rows = min(plan.tileRows - firstRow, packRows);

    const bool inside = rows == packRows && top + firstRow + rows <= image.rows;
    const int packed = inside ? max(min(plan.tileColumns, image.columns - left), 0) / 4 * 4 : 0;
    for (int x = 4 * lane; x < packed; x += 4 * 32) {
        Pack<T, 4> packs[packRows];
        loadRows(image, left + x, top + firstRow, packs);
#pragma unroll
        for (int i = 0; i < 4 * packRows; ++i) count(plan.binning.bin(packs[i / 4].at[i % 4]));
    }
    for (int j = 0; j < rows && packed < plan.tileColumns; ++j) {
        plan.countRow(image, tile, packed + lane, firstRow + j, 32, count);
    }
    __syncthreads();
    if (counts[threadIdx.x] > 0)
        atomicAdd(&tileCounts[blockIdx.x * Plan::bins + threadIdx.x], counts[threadIdx.x]);
}

/// A block for each tile, and a thread for each bin.
__global__ void __launch_bounds__(tileThreads)
    tileCurveKernel(const int* tileCounts, float* curves, Plan plan) {
    __shared__ int warpSums[tileWarps];
    const int bin = threadIdx.x;
    const int count = tileCounts[blockIdx.x * Plan::bins + bin];
    int sum = warpPrefixSum(plan.clipped(count, bin, gpu::blockReduce(plan.excessOf(count))));
    if (bin % 32 == 31) warpSums[bin / 32] = sum;
    __syncthreads();
    for (int warp = 0; warp < bin / 32; ++warp) sum += warpSums[warp];
    float* curve = curves + blockIdx.x * Plan::curveSize;
    if (bin == 0) curve[0] = 0;
    curve[bin + 1] = plan.shareOfTile(sum);
}

/// The pixels between the centres of tiles `index` - 1 and `index`, along one axis.
struct Span {
    __device__ Span(const Plan& plan, int index, int tileLength, int length)
        : begin(max(index * tileLength - tileLength / 2, 0)),
          end(min((index + 1) * tileLength - tileLength / 2, length)),
          tiles{max(index - 1, 0), min(index, plan.tiles - 1)},
          perPixel(1 / static_cast<float>(tileLength)),
          origin((static_cast<float>(index) - 0.5F) * static_cast<float>(tileLength)) {}

    __device__ Plan::Between at(int pixel) const {
        return {0, 1, (static_cast<float>(pixel) - origin) * perPixel};
    }

    int begin;
    int end;
    int tiles[2];
    float perPixel;
    float origin;
};

/// A block blends a strip of the pixels between four centres, whose curves it keeps close.
template <class T>
__global__ void __launch_bounds__(tileThreads)
    blendTilesKernel(Planes in, Planes out, const float* curves, Plan plan) {
    __shared__ float corners[4 * Plan::curveSize];
    const int spans = plan.tiles + 1;
    const int plane = blockIdx.x / (spans * spans);
    const Span across(plan, blockIdx.x % spans, plan.tileColumns, in.columns);
    const Span down(plan, blockIdx.x / spans % spans, plan.tileRows, in.rows);
    const int stripTop = down.begin + blockIdx.y * stripRows;
    if (stripTop >= down.end) return;
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
        const float* curve = plan.curve(curves + plane * plan.tilesPerPlane() * Plan::curveSize,
                                        across.tiles[corner % 2], down.tiles[corner / 2]);
        corners[corner * Plan::curveSize + threadIdx.x + 1] = curve[threadIdx.x + 1];
        if (threadIdx.x == 0) corners[corner * Plan::curveSize] = 0;
    }
    __syncthreads();
    plan.tiles = 2;
    const int top = stripTop + threadIdx.x / 32 * packRows;
    if (top >= down.end) return;
    for (int x = across.begin + threadIdx.x % 32 * 4; x < across.end; x += 4 * 32) {
        Pack<T, 4> packs[packRows];
        loadRows(in.plane<const T>(plane), x, top, packs);
#pragma unroll
        for (int j = 0; j < packRows; ++j) {
            if (top + j >= down.end) break;
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                packs[j].at[i] = plan(corners, across.at(x + i), down.at(top + j), packs[j].at[i]);
            }
            storePack(packs[j], out.plane<T>(plane).row(top + j), x, across.end);
        }
    }
}

}  // namespace

void GpuKernels::equaliseTiles(Planes in, Planes out, const AdaptiveEqualisation& equalisation) {
    const unsigned tiles = equalisation.tilesPerPlane() * in.count;
    const unsigned spans = (equalisation.tiles + 1) * (equalisation.tiles + 1) * in.count;
    const unsigned strips = piecesOf(equalisation.tileRows, stripRows);
    gpu::DeviceBuffer<int> counts(tiles * Plan::bins);
    const gpu::DeviceBuffer<float> curves(tiles * Plan::curveSize);
    counts.zero();
    withSample(in.type, [&]<class T>(T) {
        countTileKernel<T><<<dim3(tiles, strips), tileThreads>>>(in, counts.data(), equalisation);
        tileCurveKernel<<<tiles, tileThreads>>>(counts.data(), curves.data(), equalisation);
        blendTilesKernel<T>
            <<<dim3(spans, strips), tileThreads>>>(in, out, curves.data(), equalisation);
    });
    gpu::checkLaunch("equalising tiles");
}

}  // namespace myofield::filters
