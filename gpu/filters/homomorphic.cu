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
    sumIntoCellsKernel(Planes in, Planes grids, Homomorphic filter) {
    const Patch patch = ColumnPatches::mine(in);
    if (patch.plane >= in.count) return;  // a whole warp
    const ImageView<const T> image = in.plane<const T>(patch.plane);
    const int shift = __ffs(filter.cell) - 1;
    const int within = filter.cell - 1;
    const float share = patch.inside ? 1 / static_cast<float>(filter.cell * filter.cell) : 0;
    const bool writes = patch.inside && (patch.x & within) == 0;
    float* column = &grids.plane<float>(patch.plane * filter.gridsPerPlane())((patch.x >> shift) + filter.margin, filter.margin);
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
                float* cell = column + static_cast<std::size_t>(y >> shift) * grids.columns;
                cell[0] = logs;
                if (filter.weighted) cell[filter.gridSize()] = weights;
            }
            logs = weights = 0;
        }
    }
}

/// Multiplies each spectrum by the Gaussian's, and keeps its grid's sum. Most gains round to zero,
/// and those values need not be read.
__global__ void __launch_bounds__(SpectrumPatches::threads)
    lowPassKernel(Planes spectra, float* sums, Homomorphic filter) {
    const Patch patch = SpectrumPatches::mine(spectra);
    if (!patch.inside) return;
    const ImageView<float2> spectrum = spectra.plane<float2>(patch.plane);
    if (patch.x == 0 && patch.y == 0) sums[patch.plane] = spectrum(0, 0).x;
    const float columnGain = Homomorphic::transfer(patch.x, filter.gridColumns, filter.sigmaX);
    for (int y = patch.y; y < min(patch.y + rowsInFlight, spectrum.rows); ++y) {
        float2 value{0, 0};
        if (columnGain > 0) {
            const float gain = columnGain * Homomorphic::transfer(y, filter.gridRows, filter.sigmaY);
            if (gain > 0) value = {gain * spectrum(patch.x, y).x, gain * spectrum(patch.x, y).y};
        }
        spectrum(patch.x, y) = value;
    }
}

__device__ float meanLogOf(const Homomorphic& filter, const float* sums, int plane) {
    const int first = plane * filter.gridsPerPlane();
    return filter.meanLog(sums[first], sums[first + filter.gridsPerPlane() - 1]);
}

/// A weighted filter's first grid already holds the shading. An unweighted one has a cell a pixel.
template <class T>
__global__ void __launch_bounds__(RestorePatches::threads)
    restoreKernel(Planes in, Planes out, Planes grids, const float* sums, Homomorphic filter) {
    const Patch patch = RestorePatches::mine(in);
    if (!patch.inside) return;
    const float meanLog = meanLogOf(filter, sums, patch.plane);
    const ImageView<const float> grid = grids.plane<const float>(patch.plane * filter.gridsPerPlane());
    Pack<T, 4> rows[4];
    Pack<float, 4> shading[4];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        const int y = min(patch.y + j, in.rows - 1);
        rows[j] = loadPack<4>(in.plane<const T>(patch.plane).row(y), patch.x, in.columns);
        if (!filter.weighted) shading[j] = loadPack<4>(grid.row(y), patch.x, in.columns);
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const float here = filter.weighted ? sampleLinear(grid, filter.gridPosition(patch.x + i),
                                                              filter.gridPosition(patch.y + j))
                                               : filter.shading(shading[j].at[i], 1, meanLog);
            rows[j].at[i] = toSample<T>(filter.restore(rows[j].at[i], here, meanLog));
        }
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
        if (patch.y + j < in.rows) storePack(rows[j], out.plane<T>(patch.plane).row(patch.y + j), patch.x, in.columns);
    }
}

void divideByWeights(Planes grids, const float* sums, Homomorphic filter) {
    Planes planes = grids;
    planes.count /= 2;
    forEachPixel(planes, "finding the shading", [=] __device__(int plane, int x, int y) {
        float& cell = grids.plane<float>(2 * plane)(x, y);
        cell = filter.shading(cell, grids.plane<float>(2 * plane + 1)(x, y), meanLogOf(filter, sums, plane));
    });
}

}  // namespace

void GpuKernels::flatten(Planes in, Planes out, const Homomorphic& filter) {
    const int count = in.count * filter.gridsPerPlane();
    const GpuFourier fourier(filter.gridColumns, filter.gridRows, count);
    gpu::DeviceBuffer<float> cells(filter.gridSize() * count);
    const gpu::DeviceBuffer<float2> frequencies(filter.spectrumSize() * count);
    const gpu::DeviceBuffer<float> sums(count);
    const Planes grids{cells.data(), SampleType::Float32, filter.gridColumns, filter.gridRows, count};
    const Planes spectra{frequencies.data(), SampleType::Float32, filter.spectrumColumns(), filter.gridRows, count};

    if (filter.weighted) cells.zero();
    withSample(in.type, [&]<class T>(T) {
        sumIntoCellsKernel<T><<<ColumnPatches::blocks(in), ColumnPatches::threads>>>(in, grids, filter);
    });
    gpu::checkLaunch("taking logarithms");
    fourier.forward(cells.data(), frequencies.data());
    lowPassKernel<<<SpectrumPatches::blocks(spectra), SpectrumPatches::threads>>>(spectra, sums.data(), filter);
    fourier.inverse(frequencies.data(), cells.data());
    if (filter.weighted) divideByWeights(grids, sums.data(), filter);
    withSample(in.type, [&]<class T>(T) {
        restoreKernel<T><<<RestorePatches::blocks(in), RestorePatches::threads>>>(in, out, grids, sums.data(), filter);
    });
    gpu::checkLaunch("flattening");
}

}  // namespace myofield::filters
