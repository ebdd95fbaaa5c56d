#include <cooperative_groups.h>

#include "gpu/filters/access.cuh"
#include "gpu/filters/gpu_kernels.cuh"

namespace myofield::filters {
namespace {

constexpr unsigned everyLane = 0xFFFFFFFFU;
constexpr int ridgeThreads = 256;
constexpr int ridgeColumns = ridgeThreads - 32;  // the last warp measures the two borders
constexpr int ridgeRows = 16;
constexpr int followThreads = 1024;
using RidgeTiles = Tiles<ridgeColumns, ridgeRows>;

/// A bit for each pixel, 32 of a row to a word. Words follow each other down the image, so a warp
/// reads a square of pixels in one load.
struct LineBits {
    int words;  ///< in a row
    int rows;
    int planes;
    unsigned* ridges;
    unsigned* lines;
    int* lastGrowth;  ///< the last round in which a line grew

    __device__ unsigned index(int plane, int word, int y) const {
        return (plane * words + word) * rows + y;
    }
    /// Past the L1 cache, since other blocks write them meanwhile.
    __device__ unsigned linesAt(int plane, int word, int y) const {
        const bool inside = word >= 0 && word < words && y >= 0 && y < rows;
        return inside ? __ldcg(&lines[index(plane, word, y)]) : 0;
    }
};

__global__ void __launch_bounds__(ridgeThreads) ridgeKernel(Planes in, Canny canny, LineBits bits) {
    __shared__ float squares[ridgeRows + 2][ridgeColumns + 2];
    const Patch tile = RidgeTiles::mine(in);
    const ImageView<const float> image = in.plane<const float>(tile.plane);
    const int own = threadIdx.x == ridgeColumns + 1 ? -1 : static_cast<int>(threadIdx.x);
    const int x = tile.x + own;
    unsigned directions = 0;
    if (own <= ridgeColumns) {
        const bool inside = x >= 0 && x < image.columns;
        const int middle = inside ? x : 0;
        const float* columns[] = {image.data + mirrored(middle - 1, image.columns),
                                  image.data + middle,
                                  image.data + mirrored(middle + 1, image.columns)};
        const int above = mirrored(-1, image.rows);
        const int below = mirrored(image.rows, image.rows);
        float window[ridgeRows + 4][3];
#pragma unroll
        for (int j = 0; j < ridgeRows + 4; ++j) {
            const int y = tile.y + j - 2;
            const int start = (y < 0 ? above : (y < image.rows ? y : below)) * image.columns;
#pragma unroll
            for (int i = 0; i < 3; ++i) window[j][i] = columns[i][start];
        }
#pragma unroll
        for (int j = 0; j < ridgeRows + 2; ++j) {
            const Gradient gradient = sobel(window[j], window[j + 1], window[j + 2], 0, 1, 2);
            squares[j][own + 1] =
                inside && image.contains(0, tile.y + j - 1) ? gradient.squared() : 0;
            if (j > 0 && j <= ridgeRows)
                directions |= unsigned(Canny::directionOf(gradient)) << 2 * (j - 1);
        }
    }
    __syncthreads();
    const int lane = threadIdx.x % 32;
    if (threadIdx.x >= ridgeColumns || x - lane >= image.columns) return;  // whole warps
    unsigned ridges = 0;
    unsigned starts = 0;
#pragma unroll
    for (int j = 0; j < ridgeRows; ++j) {
        const float ridge = Canny::ridge(&squares[j][own + 1], &squares[j + 1][own + 1],
                                         &squares[j + 2][own + 1], directions >> 2 * j & 3);
        const unsigned continuing = __ballot_sync(everyLane, canny.continuesLine(ridge));
        const unsigned starting = __ballot_sync(everyLane, canny.startsLine(ridge));
        if (lane == j) ridges = continuing, starts = starting;
    }
    if (lane >= ridgeRows || tile.y + lane >= image.rows) return;
    const unsigned word = bits.index(tile.plane, x / 32, tile.y + lane);
    bits.ridges[word] = ridges;
    bits.lines[word] = starts;
}

/// A warp follows the lines within 32 x 32 pixels, a row to a lane. Returns whether its row grew.
__device__ bool followInSquare(const LineBits& bits, int plane, int word, int top) {
    const int lane = threadIdx.x % 32;
    const int y = top + lane;
    const unsigned ridges = y < bits.rows ? bits.ridges[bits.index(plane, word, y)] : 0;
    const unsigned before = bits.linesAt(plane, word, y);
    const unsigned beside =
        Canny::widened(bits.linesAt(plane, word - 1, y), 0U, bits.linesAt(plane, word + 1, y));
    const int outerY = lane == 0 ? y - 1 : (lane == 31 ? y + 1 : -1);
    const unsigned outer =
        Canny::widened(bits.linesAt(plane, word - 1, outerY), bits.linesAt(plane, word, outerY),
                       bits.linesAt(plane, word + 1, outerY));
    unsigned lines = before;
    for (bool growing = true; growing;) {
        const unsigned wide = Canny::widened(0U, lines, 0U) | beside;
        const unsigned reached = __shfl_up_sync(everyLane, wide, 1) | wide |
                                 __shfl_down_sync(everyLane, wide, 1) | outer;
        growing = __any_sync(everyLane, (reached & ridges & ~lines) != 0);
        lines |= reached & ridges;
    }
    if (lines != before) bits.lines[bits.index(plane, word, y)] = lines;
    return lines != before;
}

/// Lines only grow, so the order in which the squares see each other's does not change the result.
__global__ void __launch_bounds__(followThreads) followKernel(LineBits bits) {
    const unsigned down = piecesOf(bits.rows, 32);
    const unsigned squares = down * bits.words * bits.planes;
    for (int round = 1;; ++round) {
        bool grew = false;
        for (unsigned square = (blockIdx.x * followThreads + threadIdx.x) / 32; square < squares;
             square += gridDim.x * followThreads / 32) {
            const unsigned column = square / down;
            grew |=
                followInSquare(bits, column / bits.words, column % bits.words, square % down * 32);
        }
        if (__syncthreads_or(grew) && threadIdx.x == 0) *bits.lastGrowth = round;
        cooperative_groups::this_grid().sync();
        if (__ldcg(bits.lastGrowth) < round) return;
    }
}

using DrawPatches = Patches<16, 4>;

__global__ void __launch_bounds__(DrawPatches::threads) drawLinesKernel(LineBits bits, Planes out) {
    const Patch patch = DrawPatches::mine(out);
    if (!patch.inside) return;
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        if (patch.y + j >= out.rows) return;
        const unsigned lines =
            __ldg(&bits.lines[bits.index(patch.plane, patch.x / 32, patch.y + j)]) >> patch.x % 32;
        unsigned fours[4];
#pragma unroll
        for (int i = 0; i < 4; ++i)
            fours[i] = ((lines >> 4 * i & 15) * 0x00204081U & 0x01010101U) * 255;
        Pack<std::uint8_t, 16> pixels;
        memcpy(&pixels, fours, sizeof pixels);
        storePack(pixels, out.plane<std::uint8_t>(patch.plane).row(patch.y + j), patch.x,
                  out.columns);
    }
}

}  // namespace

void GpuKernels::traceEdges(Planes in, Planes out, const Canny& canny) {
    const char* doing = "tracing edges";
    const int words = piecesOf(in.columns, 32);
    const std::size_t size = static_cast<std::size_t>(words) * in.rows * in.count;
    const gpu::DeviceBuffer<unsigned> memory(2 * size);
    gpu::DeviceBuffer<int> lastGrowth(1);
    lastGrowth.zero();
    const LineBits bits{
        words, in.rows, in.count, memory.data(), memory.data() + size, lastGrowth.data()};
    ridgeKernel<<<RidgeTiles::blocks(in), ridgeThreads>>>(in, canny, bits);
    gpu::checkLaunch(doing);
    const unsigned resident = gpu::residentBlocks(followKernel, followThreads);
    gpu::launchCooperative(followKernel, std::min(resident, gpu::blocksFor(size, followThreads)),
                           followThreads, 0, bits, doing);
    drawLinesKernel<<<DrawPatches::blocks(out), DrawPatches::threads>>>(bits, out);
    gpu::checkLaunch(doing);
}

}  // namespace myofield::filters
