#include "core/filters/cpu/cpu_kernels.hpp"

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

template <class T>
void addWeightedRow(float* __restrict sums, const T* row, int count, float weight) {
    for (int x = 0; x < count; ++x) sums[x] += weight * row[x];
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
            for (int y = band.top; y < band.bottom; ++y) {
                std::fill(line.begin(), line.end(), 0.0F);
                for (int k = 0; k <= 2 * radiusY; ++k) {
                    const T* row = &in.plane<T>(band.plane).clamped(0, y + k - radiusY);
                    addWeightedRow(middle, row, in.columns, tapsY[k]);
                }
                std::fill_n(line.data(), radiusX, middle[0]);
                std::fill_n(middle + in.columns, radiusX, middle[in.columns - 1]);
                float* to = out.plane<float>(band.plane).row(y);
                std::fill_n(to, in.columns, 0.0F);
                for (int k = 0; k <= 2 * radiusX; ++k)
                    addWeightedRow(to, &line[k], in.columns, tapsX[k]);
            }
        });
    });
}

void CpuKernels::traceEdges(Planes in, Planes out, const Canny& canny) {
    forEachBand(in, [&](Band band) {
        const ImageView<const float> image = in.plane<const float>(band.plane);
        const float weakSquared = canny.weak * canny.weak;
        for (int y = band.top; y < band.bottom; ++y) {
            std::uint8_t* marks = out.plane<std::uint8_t>(band.plane).row(y);
            // Most pixels are flat, and a vectorised pass rules them out.
            vectorised([&] {
                sobelRow(image, y, marks,
                         [weakSquared](float squared) { return squared > weakSquared; });
            });
            for (int x = 0; x < image.columns; ++x) {
                if (marks[x] != 0) marks[x] = canny.classify(image, x, y);
            }
        }
    });
    parallelFor(out.count, threads_, [&](int plane) {
        const ImageView<std::uint8_t> marks = out.plane<std::uint8_t>(plane);
        for (bool unfinished = true; unfinished;) {
            unfinished = false;
            for (int y = 0; y < marks.rows; ++y) {
                for (int x = 0; x < marks.columns; ++x) {
                    if (marks(x, y) == Canny::Strong && Canny::follow(marks, x, y))
                        unfinished = true;
                }
            }
        }
        for (std::uint8_t& mark : marks) mark = mark == Canny::Edge ? Canny::Edge : Canny::None;
    });
}

}  // namespace myofield::filters
