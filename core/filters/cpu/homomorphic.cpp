#include "core/filters/cpu/cpu_kernels.hpp"
#include "core/filters/cpu/fourier.hpp"
#include "core/filters/raster.hpp"

namespace myofield::filters {
namespace {

/// One plane's cells: the weighted logarithms, which become the shading, and the weights.
struct CellGrids {
    ImageView<float> logs;
    ImageView<float> weights;  ///< the same as `logs` where the filter has no weights
    float meanLog = 0;
};

template <class T>
void sumIntoCells(ImageView<const T> image, int top, int bottom, Homomorphic filter, const CellGrids& grids) {
    const int cells = piecesOf(image.columns, filter.cell);
    const int width = cells * filter.cell;
    const float share = 1 / static_cast<float>(filter.cell * filter.cell);
    std::vector<float> columnSums(2 * static_cast<std::size_t>(width));
    float* logs = columnSums.data();
    float* weights = logs + width;
    for (int cellTop = top; cellTop < bottom; cellTop += filter.cell) {
        std::fill(columnSums.begin(), columnSums.end(), 0.0F);
        for (int y = cellTop; y < std::min(cellTop + filter.cell, bottom); ++y) {
            const T* row = image.row(y);
#pragma omp simd
            for (int x = 0; x < image.columns; ++x) {
                const float brightness = filter.brightness(row[x]);
                const float weight = filter.weight(brightness) * share;
                logs[x] += weight * Homomorphic::logOf(brightness);
                weights[x] += weight;
            }
        }
        for (std::ptrdiff_t left = 2 * std::ptrdiff_t{width}; left > 2 * std::ptrdiff_t{cells}; left /= 2) {
            for (std::ptrdiff_t i = 0; i < left / 2; ++i) logs[i] = logs[2 * i] + logs[2 * i + 1];
        }
        const int gridY = cellTop / filter.cell + filter.margin;
        std::copy_n(logs, cells, &grids.logs(filter.margin, gridY));
        if (filter.weighted) std::copy_n(logs + cells, cells, &grids.weights(filter.margin, gridY));
    }
}

/// Returns the sum of the grid.
float blurGrid(const Fourier& fourier, const Homomorphic& filter, float* grid) {
    const std::shared_ptr<void> memory = allocateOnHost(2 * filter.spectrumSize() * sizeof(float));
    const ImageView<float> spectrum{static_cast<float*>(memory.get()), 2 * filter.spectrumColumns(), filter.gridRows};
    fourier.forward(grid, spectrum.data);
    const float sum = spectrum(0, 0);
    // Gains this small change nothing, and would leave denormal numbers to slow the transform.
    const auto gain = [](int index, int length, float sigma) {
        const float value = Homomorphic::transfer(index, length, sigma);
        return value > 1e-14F ? value : 0;
    };
    std::vector<float> gains(spectrum.columns);
    for (int x = 0; x < spectrum.columns; ++x) gains[x] = gain(x / 2, filter.gridColumns, filter.sigmaX);
    for (int y = 0; y < spectrum.rows; ++y) {
        const float rowGain = gain(y, filter.gridRows, filter.sigmaY);
        float* row = spectrum.row(y);
        for (int x = 0; x < spectrum.columns; ++x) row[x] *= rowGain * gains[x];
    }
    fourier.inverse(spectrum.data, grid);
    return sum;
}

template <class T>
void restoreRows(ImageView<const T> image, ImageView<T> out, int top, int bottom, Homomorphic filter,
                 const CellGrids& grids) {
    const float meanLog = grids.meanLog;
    std::vector<float> line(filter.gridColumns + 1);
    float* shading = line.data();
    for (int y = top; y < bottom; ++y) {
        const float v = filter.gridPosition(y);
        const int gridY = static_cast<int>(v);
        const float down = v - static_cast<float>(gridY);
        const float* upper = grids.logs.row(gridY);
        const float* lower = &grids.logs.clamped(0, gridY + 1);
        for (int i = 0; i < filter.gridColumns; ++i) shading[i] = upper[i] + down * (lower[i] - upper[i]);
        const T* from = image.row(y);
        T* to = out.row(y);
#pragma omp simd
        for (int x = 0; x < image.columns; ++x) {
            const float u = filter.gridPosition(x);
            const int i = static_cast<int>(u);
            const float here = shading[i] + (u - static_cast<float>(i)) * (shading[i + 1] - shading[i]);
            to[x] = toSample<T>(filter.restore(from[x], here, meanLog));
        }
    }
}

}  // namespace

void CpuKernels::flatten(Planes in, Planes out, const Homomorphic& filter) {
    static_assert(bandRows % Homomorphic::largestCell == 0);
    const Fourier fourier(filter.gridColumns, filter.gridRows);
    const int perPlane = filter.gridsPerPlane();
    const int gridCount = perPlane * in.count;
    std::vector<std::shared_ptr<void>> memory(gridCount);
    const auto grid = [&](int index) {
        return ImageView<float>{static_cast<float*>(memory[index].get()), filter.gridColumns, filter.gridRows};
    };
    parallelFor(gridCount, threads_, [&](int index) {
        memory[index] = allocateOnHost(filter.gridSize() * sizeof(float));
        if (filter.weighted) std::fill_n(grid(index).data, filter.gridSize(), 0.0F);
    });
    std::vector<CellGrids> planes(in.count);
    for (int i = 0; i < in.count; ++i) planes[i] = {grid(i * perPlane), grid((i + 1) * perPlane - 1)};

    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            vectorised([&] {
                sumIntoCells(in.plane<const T>(band.plane), band.top, band.bottom, filter, planes[band.plane]);
            });
        });
    });
    std::vector<float> sums(gridCount);
    parallelFor(gridCount, threads_, [&](int index) { sums[index] = blurGrid(fourier, filter, grid(index).data); });
    parallelFor(in.count, threads_, [&](int plane) {
        const Homomorphic own = filter;
        const int first = plane * perPlane;
        const float meanLog = planes[plane].meanLog = own.meanLog(sums[first], sums[first + perPlane - 1]);
        const float* weight = planes[plane].weights.data;
        for (float& cell : planes[plane].logs) cell = own.shading(cell, *weight++, meanLog);
    });
    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            vectorised([&] {
                restoreRows(in.plane<const T>(band.plane), out.plane<T>(band.plane), band.top,
                            band.bottom, filter, planes[band.plane]);
            });
        });
    });
}

}  // namespace myofield::filters
