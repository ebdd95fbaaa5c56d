#include "core/methods/filters/formulas/shading.hpp"
#include "gpu/filters/access.cuh"
#include "gpu/filters/convolution.cuh"
#include "gpu/filters/gpu_kernels.cuh"

namespace myofield::filters {
namespace {

constexpr int rowsInFlight = 8;
using ColumnPatches = Patches<4, Homomorphic::largestCell>;
using RestorePatches = Patches<4, 4>;

/// Leaves the sums of the cells that start among a thread's four columns, from the first place on.
__device__ __forceinline__ void sumAcrossCells(Pack<float, 4>& sums, int cell) {
    if (cell >= 2) sums = {{sums.at[0] + sums.at[1], sums.at[2] + sums.at[3]}};
    if (cell >= 4) sums.at[0] += sums.at[1];
    for (int lanes = 1; 4 * lanes < cell; lanes *= 2)
        sums.at[0] += __shfl_xor_sync(0xFFFFFFFFU, sums.at[0], lanes);
}

/// A thread sums four columns over the height of a cell, and the lanes of a cell add their sums.
template <class T>
__global__ void __launch_bounds__(ColumnPatches::threads)
    sumIntoCellsKernel(Planes in, CellGrids grids) {
    const Homomorphic& filter = grids.filter;
    const Patch patch = ColumnPatches::mine(in);
    if (patch.plane >= in.count) return;  // a whole warp
    const ImageView<const T> image = in.plane<const T>(patch.plane);
    const int shift = __ffs(filter.cell) - 1;
    const int within = filter.cell - 1;
    const float share = 1 / static_cast<float>(filter.cell * filter.cell);
    Pack<float, 4> logs{};
    Pack<float, 4> weights{};
    for (int top = patch.y; top < patch.y + Homomorphic::largestCell; top += rowsInFlight) {
        Pack<T, 4> values[rowsInFlight];
        loadRows(image, patch.x, top, values);
#pragma unroll
        for (int j = 0; j < rowsInFlight; ++j) {
            const int y = top + j;
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                const float brightness = filter.brightness(values[j].at[i]);
                const bool inside = patch.x + i < image.columns && y < image.rows;
                const float weight = inside ? filter.weight(brightness) * share : 0;
                logs.at[i] += weight * Homomorphic::logOf(brightness);
                weights.at[i] += weight;
            }
            if ((y & within) != within) continue;
            const auto keep = [&](CellGrids::Kind kind, Pack<float, 4>& sums) {
                sumAcrossCells(sums, filter.cell);
                if (y - within < image.rows && (patch.x & within) == 0) {
                    float* row =
                        &grids.grid(kind, patch.plane)(filter.margin, (y >> shift) + filter.margin);
                    const int first = patch.x >> shift;
                    const int end = min(((patch.x + 3) >> shift), (image.columns - 1) >> shift) + 1;
                    if (patch.inside) storePack(sums, row, first, end);
                }
                sums = {};
            };
            keep(CellGrids::Logs, logs);
            if (filter.weighted()) keep(CellGrids::Weights, weights);
        }
    }
}

/// A block for each row.
__global__ void sumRowsKernel(const float* values, int columns, float* sums) {
    const float* row = values + std::size_t{blockIdx.x} * columns;
    float sum = 0;
    for (int x = threadIdx.x; x < columns; x += blockDim.x) sum += row[x];
    sum = gpu::blockReduce(sum);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

/// The machine that findShading() asks for.
struct GpuGridMachine {
    template <class Work>
    void forEachCell(Planes shape, const Work& work) const {
        forEachPixel(shape, "finding the shading", work);
    }

    void sum(Planes grids, float* sums) const {
        const gpu::DeviceBuffer<float> rowSums(static_cast<std::size_t>(grids.rows) * grids.count);
        sumRowsKernel<<<rowSums.size(), 128>>>(grids.samples<float>(), grids.columns,
                                               rowSums.data());
        sumRowsKernel<<<grids.count, 256>>>(rowSums.data(), grids.rows, sums);
        gpu::checkLaunch("summing cells");
    }

    void convolve(Planes grids, const Response& response, float* sums) const {
        convolveOnDevice(grids, response, sums);
    }
};

/// The grid's values at a patch of 4 x 4 pixels. With cells of 4 pixels or more, 3 x 3 of them
/// surround it, and are read once.
__device__ __forceinline__ void levelsOfPatch(const Homomorphic& filter,
                                              ImageView<const float> grid, Patch patch,
                                              Pack<float, 4> (&levels)[4]) {
    if (!filter.weighted()) {
        loadRows(grid, patch.x, patch.y, levels);
    } else if (filter.cell < 4) {
#pragma unroll
        for (int i = 0; i < 16; ++i) {
            levels[i / 4].at[i % 4] = sampleLinear(grid, filter.gridPosition(patch.x + i % 4),
                                                   filter.gridPosition(patch.y + i / 4));
        }
    } else {
        const int left = patch.x / filter.cell;  // with the margin, the cell before the patch's own
        const int top = patch.y / filter.cell;
        const auto between = [](float first, float middle, float last, float fromMiddle) {
            return middle + fabsf(fromMiddle) * ((fromMiddle < 0 ? first : last) - middle);
        };
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const float u = filter.gridPosition(patch.x + i) - static_cast<float>(left + 1);
            float column[3];
#pragma unroll
            for (int j = 0; j < 3; ++j) {
                const float* cells = &grid(left, top + j);
                column[j] = between(cells[0], cells[1], cells[2], u);
            }
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                levels[j].at[i] =
                    between(column[0], column[1], column[2],
                            filter.gridPosition(patch.y + j) - static_cast<float>(top + 1));
            }
        }
    }
}

template <class T>
__global__ void __launch_bounds__(RestorePatches::threads)
    restoreKernel(Planes in, Planes out, CellGrids grids) {
    const Patch patch = RestorePatches::mine(in);
    if (!patch.inside) return;
    Pack<T, 4> rows[4];
    loadRows(in.plane<const T>(patch.plane), patch.x, patch.y, rows);
    Pack<float, 4> levels[4];
    levelsOfPatch(grids.filter, grids.grid(CellGrids::Logs, patch.plane), patch, levels);
    const float meanLog = grids.meanLog(patch.plane);
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        T& sample = rows[i / 4].at[i % 4];
        sample = toSample<T>(grids.filter.restore(sample, levels[i / 4].at[i % 4], meanLog));
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        if (patch.y + j < in.rows)
            storePack(rows[j], out.plane<T>(patch.plane).row(patch.y + j), patch.x, in.columns);
    }
}

}  // namespace

void GpuKernels::flatten(Planes in, Planes out, const Homomorphic& filter) {
    CellGrids grids{filter, in.count};
    const gpu::DeviceBuffer<float> cells(grids.cellCount());
    const gpu::DeviceBuffer<float> sums(CellGrids::Kinds * in.count);
    grids.cells = cells.data();
    grids.sums = sums.data();
    if (filter.weighted()) {
        gpu::check(cudaMemsetAsync(grids.cells, 0, grids.all(CellGrids::Logs, 2).bytes()),
                   "clearing cells");
    }

    withSample(in.type, [&]<class T>(T) {
        sumIntoCellsKernel<T><<<ColumnPatches::blocks(in), ColumnPatches::threads>>>(in, grids);
    });
    gpu::checkLaunch("taking logarithms");
    findShading(GpuGridMachine(), grids);
    withSample(in.type, [&]<class T>(T) {
        restoreKernel<T><<<RestorePatches::blocks(in), RestorePatches::threads>>>(in, out, grids);
    });
    gpu::checkLaunch("flattening");
}

}  // namespace myofield::filters
