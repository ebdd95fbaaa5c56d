#include "core/filters/formulas/shading.hpp"
#include "gpu/filters/access.cuh"
#include "gpu/filters/fourier.cuh"
#include "gpu/filters/gpu_kernels.cuh"

namespace myofield::filters {
namespace {

constexpr int rowsInFlight = 8;
using ColumnPatches = Patches<1, Homomorphic::largestCell>;
using SpectrumPatches = Patches<1, rowsInFlight>;
using RestorePatches = Patches<4, 4>;

/// A thread sums its column over the height of a cell, and the lanes of a cell add their sums.
template <class T>
__global__ void __launch_bounds__(ColumnPatches::threads)
    sumIntoCellsKernel(Planes in, CellGrids grids) {
    const Homomorphic& filter = grids.filter;
    const Patch patch = ColumnPatches::mine(in);
    if (patch.plane >= in.count) return;  // a whole warp
    const ImageView<const T> image = in.plane<const T>(patch.plane);
    const int shift = __ffs(filter.cell) - 1;
    const int within = filter.cell - 1;
    const float share = patch.inside ? 1 / static_cast<float>(filter.cell * filter.cell) : 0;
    const bool writes = patch.inside && (patch.x & within) == 0;
    float* column = &grids.grid(CellGrids::Logs, patch.plane)((patch.x >> shift) + filter.margin,
                                                              filter.margin);
    float logs = 0;
    float weights = 0;
    for (int top = patch.y; top < patch.y + Homomorphic::largestCell; top += rowsInFlight) {
        float values[rowsInFlight];
#pragma unroll
        for (int j = 0; j < rowsInFlight; ++j) {
            values[j] = image(min(patch.x, image.columns - 1), min(top + j, image.rows - 1));
        }
#pragma unroll
        for (int j = 0; j < rowsInFlight; ++j) {
            const int y = top + j;
            const float brightness = filter.brightness(values[j]);
            const float weight = y < image.rows ? filter.weight(brightness) * share : 0;
            logs += weight * Homomorphic::logOf(brightness);
            weights += weight;
            if ((y & within) != within) continue;
            for (int lanes = 1; lanes < filter.cell; lanes *= 2) {
                logs += __shfl_xor_sync(0xFFFFFFFFU, logs, lanes);
                weights += __shfl_xor_sync(0xFFFFFFFFU, weights, lanes);
            }
            if (writes && y - within < image.rows) {
                float* cell = column + static_cast<std::size_t>(y >> shift) * filter.gridColumns;
                cell[0] = logs;
                if (filter.weighted()) cell[filter.gridSize() * grids.planes] = weights;
            }
            logs = weights = 0;
        }
    }
}

/// Most of a Gaussian's gains are zero, and those values need not be read.
__global__ void __launch_bounds__(SpectrumPatches::threads)
    respondKernel(Planes spectra, Response response, float* sums) {
    const Patch patch = SpectrumPatches::mine(spectra);
    if (!patch.inside) return;
    const ImageView<float2> spectrum = spectra.plane<float2>(patch.plane);
    if (sums != nullptr && patch.x == 0 && patch.y == 0) sums[patch.plane] = spectrum(0, 0).x;
    for (int y = patch.y; y < min(patch.y + rowsInFlight, spectrum.rows); ++y) {
        const float gain = response(patch.x, y);
        const float2 value = gain != 0 ? spectrum(patch.x, y) : float2{0, 0};
        spectrum(patch.x, y) = {gain * value.x, gain * value.y};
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
        const GpuFourier fourier(grids.columns, grids.rows, grids.count);
        const gpu::DeviceBuffer<float2> values(response.filter.spectrumSize() * grids.count);
        const Planes spectra{values.data(), grids.type, response.filter.spectrumColumns(),
                             grids.rows, grids.count};
        fourier.forward(grids.samples<float>(), values.data());
        respondKernel<<<SpectrumPatches::blocks(spectra), SpectrumPatches::threads>>>(
            spectra, response, sums);
        gpu::checkLaunch("filtering a spectrum");
        fourier.inverse(values.data(), grids.samples<float>());
    }
};

/// The grid's values at a patch of 4 x 4 pixels. With cells of 4 pixels or more, 3 x 3 of them
/// surround it, and are read once.
__device__ __forceinline__ void levelsOfPatch(const Homomorphic& filter,
                                              ImageView<const float> grid, Patch patch,
                                              Pack<float, 4> (&levels)[4]) {
    if (!filter.weighted()) {
#pragma unroll
        for (int j = 0; j < 4; ++j) {
            levels[j] =
                loadPack<4>(grid.row(min(patch.y + j, grid.rows - 1)), patch.x, grid.columns);
        }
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

#pragma unroll
    for (int j = 0; j < 4; ++j) {
        const int y = min(patch.y + j, in.rows - 1);
        rows[j] = loadPack<4>(in.plane<const T>(patch.plane).row(y), patch.x, in.columns);
    }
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
