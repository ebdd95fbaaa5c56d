#include "core/base/raster.hpp"
#include "core/methods/filters/cpu/convolution.hpp"
#include "core/methods/filters/cpu/cpu_kernels.hpp"
#include "core/methods/filters/formulas/shading.hpp"

namespace myofield::filters {
namespace {

template <class T>
void sumIntoCells(ImageView<const T> image, int top, int bottom, const CellGrids& grids,
                  int plane) {
    const Homomorphic filter = grids.filter;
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
        for (std::ptrdiff_t left = 2 * std::ptrdiff_t{width}; left > 2 * std::ptrdiff_t{cells};
             left /= 2) {
            for (std::ptrdiff_t i = 0; i < left / 2; ++i) logs[i] = logs[2 * i] + logs[2 * i + 1];
        }
        const int gridY = cellTop / filter.cell + filter.margin;
        std::copy_n(logs, cells, &grids.grid(CellGrids::Logs, plane)(filter.margin, gridY));
        if (!filter.weighted()) continue;
        std::copy_n(logs + cells, cells,
                    &grids.grid(CellGrids::Weights, plane)(filter.margin, gridY));
    }
}

/// The machine that findShading() asks for.
struct CpuGridMachine {
    const Fourier& fourier;
    int threads;

    template <class Work>
    void forEachCell(Planes shape, const Work& work) const {
        parallelFor(shape.count * piecesOf(shape.rows, 64), threads, [&](int band) {
            vectorised([&] {
                const Work own = work;
                const int plane = band % shape.count;
                const int top = band / shape.count * 64;
                const int columns = shape.columns;
                for (int y = top; y < std::min(top + 64, shape.rows); ++y) {
#pragma omp simd
                    for (int x = 0; x < columns; ++x) own(plane, x, y);
                }
            });
        });
    }

    void sum(Planes grids, float* sums) const {
        parallelFor(grids.count, threads, [&](int index) {
            const float* cells = grids.plane<float>(index).data;
            double total = 0;
#pragma omp simd reduction(+ : total)
            for (std::size_t i = 0; i < grids.planeSize(); ++i) total += cells[i];
            sums[index] = static_cast<float>(total);
        });
    }

    void convolve(Planes grids, const Response& response, float* sums) const {
        convolveGrids(fourier, grids, response, sums, threads);
    }
};

/// One row of the grid at each of the image's columns.
void widenRow(const Homomorphic& filter, const float* cells, std::vector<float>& row) {
    const auto columns = static_cast<int>(row.size());
    float* levels = row.data();
    if (filter.cell == 1) {
        std::copy_n(cells + filter.margin, columns, levels);
        return;
    }
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
        const float u = filter.gridPosition(x);
        const int i = static_cast<int>(u);
        levels[x] = cells[i] + (u - static_cast<float>(i)) * (cells[i + 1] - cells[i]);
    }
}

template <class T>
void restoreRows(ImageView<const T> image, ImageView<T> out, int top, int bottom,
                 const CellGrids& grids, int plane) {
    const Homomorphic filter = grids.filter;
    const ImageView<float> levels = grids.grid(CellGrids::Logs, plane);
    const float meanLog = grids.meanLog(plane);
    std::vector<float> upperRow(image.columns);
    std::vector<float> lowerRow(image.columns);
    int gridY = static_cast<int>(filter.gridPosition(top)) - 1;
    widenRow(filter, levels.row(gridY + 1), lowerRow);
    for (int y = top; y < bottom; ++y) {
        const float v = filter.gridPosition(y);
        if (static_cast<int>(v) > gridY) {
            ++gridY;
            std::swap(upperRow, lowerRow);
            widenRow(filter, &levels.clamped(0, gridY + 1), lowerRow);
        }
        const float down = v - static_cast<float>(gridY);
        const float* upper = upperRow.data();
        const float* lower = lowerRow.data();
        const T* from = image.row(y);
        T* to = out.row(y);
#pragma omp simd
        for (int x = 0; x < image.columns; ++x) {
            to[x] = toSample<T>(
                filter.restore(from[x], upper[x] + down * (lower[x] - upper[x]), meanLog));
        }
    }
}

}  // namespace

void CpuKernels::flatten(Planes in, Planes out, const Homomorphic& filter) {
    static_assert(bandRows % Homomorphic::largestCell == 0);
    const Fourier fourier(filter.gridColumns, filter.gridRows);
    CellGrids grids{filter, in.count};
    const std::shared_ptr<void> memory = allocate(grids.cellCount() * sizeof(float));
    std::vector<float> sums(static_cast<std::size_t>(CellGrids::Kinds) * in.count);
    grids.cells = static_cast<float*>(memory.get());
    grids.sums = sums.data();
    if (filter.weighted()) {
        forEachRun(grids.all(CellGrids::Logs, 2).size(), [&](std::size_t first, int count) {
            std::fill_n(grids.cells + first, count, 0.0F);
        });
    }

    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            vectorised([&] {
                sumIntoCells(in.plane<const T>(band.plane), band.top, band.bottom, grids,
                             band.plane);
            });
        });
    });
    findShading(CpuGridMachine{fourier, threads_}, grids);
    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            vectorised([&] {
                restoreRows(in.plane<const T>(band.plane), out.plane<T>(band.plane), band.top,
                            band.bottom, grids, band.plane);
            });
        });
    });
}

}  // namespace myofield::filters
