#include "core/methods/filters/cpu/convolution.hpp"

#include "core/base/vectorised.hpp"
#include "core/compute/host_memory.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::filters {
namespace {

using Complex = Fourier::Complex;
constexpr int linesTogether = 16;  // two cache lines of each line across them

/// Lines of complex values. Their stride keeps them aligned, and off each other's cache sets.
class ComplexLines {
public:
    ComplexLines(int length, std::size_t count)
        : stride_(std::size_t{8} * (piecesOf(length, 8) | 1)),
          memory_(allocateOnHost(stride_ * count * sizeof(Complex))) {}

    Complex* operator[](std::size_t line) const {
        return static_cast<Complex*>(memory_.get()) + line * stride_;
    }

private:
    std::size_t stride_;
    std::shared_ptr<void> memory_;
};

/// Calls `work(plane, first, count)` for groups that cover the `lines` of each plane.
template <class Work>
void forEachGroup(int planes, int lines, int threads, const Work& work) {
    const int groups = piecesOf(lines, linesTogether);
    parallelFor(planes * groups, threads, [&](int group) {
        const int first = group % groups * linesTogether;
        work(group / groups, first, std::min(linesTogether, lines - first));
    });
}

void applyResponse(const Response response, int x, int rows, Complex* spectrum) {
#pragma omp simd
    for (int y = 0; y < rows; ++y) {
        const float gain = response(x, y);
        spectrum[y][0] *= gain;
        spectrum[y][1] *= gain;
    }
}

}  // namespace

void convolveGrids(const Fourier& fourier, Planes grids, const Response& response, float* sums,
                   int threads) {
    const int width = response.filter.spectrumColumns();
    const int kept = response.columnsInUse();
    const ComplexLines columns(grids.rows, static_cast<std::size_t>(kept) * grids.count);
    const auto column = [&](int plane, int x) {
        return columns[static_cast<std::size_t>(plane) * kept + x];
    };

    forEachGroup(grids.count, grids.rows, threads, [&](int plane, int top, int count) {
        const ComplexLines rows(width, count);
        for (int j = 0; j < count; ++j)
            fourier.forwardRow(grids.plane<float>(plane).row(top + j), rows[j]);
        for (int x = 0; x < kept; ++x) {
            Complex* to = column(plane, x) + top;
            for (int j = 0; j < count; ++j) to[j] = rows[j][x];
        }
    });
    forEachGroup(grids.count, kept, threads, [&](int plane, int left, int count) {
        const ComplexLines spectrum(grids.rows, 1);
        for (int x = left; x < left + count; ++x) {
            fourier.forwardColumn(column(plane, x), spectrum[0]);
            if (sums != nullptr && x == 0) sums[plane] = spectrum[0][0][0];
            vectorised([&] { applyResponse(response, x, grids.rows, spectrum[0]); });
            fourier.inverseColumn(spectrum[0], column(plane, x));
        }
    });
    forEachGroup(grids.count, grids.rows, threads, [&](int plane, int top, int count) {
        const ComplexLines rows(width, count);
        for (int x = 0; x < kept; ++x) {
            const Complex* from = column(plane, x) + top;
            for (int j = 0; j < count; ++j) rows[j][x] = from[j];
        }
        for (int j = 0; j < count; ++j) {
            std::fill(rows[j] + kept, rows[j] + width, Complex{});
            fourier.inverseRow(rows[j], grids.plane<float>(plane).row(top + j));
        }
    });
}

}  // namespace myofield::filters
