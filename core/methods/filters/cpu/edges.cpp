#include <numeric>

#include "core/methods/filters/cpu/cpu_kernels.hpp"

namespace myofield::filters {
namespace {

/// Writes `convert` of the squared gradient at each pixel of a row.
template <class T, class Out, class Convert>
void sobelRow(ImageView<const T> image, int y, Out* __restrict out, Convert convert) {
    const T* above = image.row(mirrored(y - 1, image.rows));
    const T* row = image.row(y);
    const T* below = image.row(mirrored(y + 1, image.rows));
    const int last = image.columns - 1;
    for (int x = 1; x < last; ++x)
        out[x] = convert(sobel(above, row, below, x - 1, x, x + 1).squared());
    for (const int x : {0, last}) out[x] = convert(sobelAt(image, x, y).squared());
}

/// out[x] = the sum of taps[k] rows[k][x]. Four taps a pass save loads and stores of the sums.
template <class T>
void sumWeightedRows(const T* const* rows, std::span<const float> taps, int columns, float* out) {
    constexpr std::size_t together = 4;
    std::fill_n(out, columns, 0.0F);
    for (std::size_t first = 0; first < taps.size(); first += together) {
        const T* row[together];
        float tap[together];
        for (std::size_t k = 0; k < together; ++k) {
            const bool exists = first + k < taps.size();
            row[k] = rows[exists ? first + k : first];
            tap[k] = exists ? taps[first + k] : 0;
        }
#pragma omp simd
        for (int x = 0; x < columns; ++x) {
            out[x] = out[x] + tap[0] * row[0][x] + tap[1] * row[1][x] + tap[2] * row[2][x] +
                     tap[3] * row[3][x];
        }
    }
}

}  // namespace

float CpuKernels::steepest(Planes in) {
    // Floats that are not negative sort as their bits do, and a maximum of integers vectorises.
    std::vector<int> peaks(bandCount(in));
    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            std::vector<int> squares(in.columns);
            vectorised([&] {
                int peak = 0;
                for (int y = band.top; y < band.bottom; ++y) {
                    sobelRow(in.plane<const T>(band.plane), y, squares.data(),
                             [](float squared) { return std::bit_cast<int>(squared); });
                    for (const int square : squares) peak = std::max(peak, square);
                }
                peaks[band.index] = peak;
            });
        });
    });
    return std::sqrt(std::bit_cast<float>(*std::max_element(peaks.begin(), peaks.end())));
}

void CpuKernels::sobelMagnitude(Planes in, Planes out, float scale) {
    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            vectorised([&] {
                for (int y = band.top; y < band.bottom; ++y) {
                    sobelRow(
                        in.plane<const T>(band.plane), y, out.plane<T>(band.plane).row(y),
                        [scale](float squared) { return toSample<T>(scale * std::sqrt(squared)); });
                }
            });
        });
    });
}

void CpuKernels::blur(Planes in, Planes out, std::span<const float> tapsX,
                      std::span<const float> tapsY) {
    const int radiusX = static_cast<int>(tapsX.size()) / 2;
    const int radiusY = static_cast<int>(tapsY.size()) / 2;
    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            std::vector<float> line(in.columns + 2 * radiusX);
            float* const middle = line.data() + radiusX;
            std::vector<const T*> rows(tapsY.size());
            std::vector<const float*> shifted(tapsX.size());
            std::iota(shifted.begin(), shifted.end(), line.data());
            vectorised([&] {
                for (int y = band.top; y < band.bottom; ++y) {
                    for (int k = 0; k <= 2 * radiusY; ++k) {
                        rows[k] = &in.plane<T>(band.plane).clamped(0, y + k - radiusY);
                    }
                    sumWeightedRows(rows.data(), tapsY, in.columns, middle);
                    std::fill_n(line.data(), radiusX, middle[0]);
                    std::fill_n(middle + in.columns, radiusX, middle[in.columns - 1]);
                    sumWeightedRows(shifted.data(), tapsX, in.columns,
                                    out.plane<float>(band.plane).row(y));
                }
            });
        });
    });
}

}  // namespace myofield::filters
