#include "core/methods/filters/cpu/cpu_kernels.hpp"

namespace myofield::filters {
namespace {

/// Eight rows of a few blocks, which stay in the first cache. Vectors run across the blocks.
struct BlockStrip {
    static constexpr int width = 256;

    alignas(32) float values[dctSide * width];

    float* row(int y) { return values + static_cast<std::ptrdiff_t>(y) * width; }

    void forward() {
        for (int x = 0; x < width; ++x) Dct8::forward<width>(values + x);
        for (int i = 0; i < dctSide * width; i += dctSide) Dct8::forward<1>(values + i);
    }
    void inverse() {
        for (int x = 0; x < width; ++x) Dct8::inverse<width>(values + x);
        for (int i = 0; i < dctSide * width; i += dctSide) Dct8::inverse<1>(values + i);
    }
};

template <class T>
void encodeStrip(ImageView<const T> image, ImageView<std::int16_t> coefficients, int top,
                 Quantiser quantiser) {
    BlockStrip strip;
    const float centre = quantiser.centre();
    for (int left = 0; left < image.columns; left += BlockStrip::width) {
        const int inside = std::min(BlockStrip::width, image.columns - left);
        for (int y = 0; y < dctSide; ++y) {
            const T* from = &image.clamped(left, top + y);
            float* row = strip.row(y);
            for (int x = 0; x < inside; ++x) row[x] = from[x] - centre;
            std::fill(row + inside, row + BlockStrip::width, row[inside - 1]);
        }
        strip.forward();
        const int padded = std::min(BlockStrip::width, coefficients.columns - left);
        for (int y = 0; y < dctSide; ++y) {
            std::int16_t* to = &coefficients(left, top + y);
            for (int x = 0; x < padded; ++x) to[x] = quantiser.quantise(strip.row(y)[x]);
        }
    }
}

template <class T>
void decodeStrip(ImageView<const std::int16_t> coefficients, ImageView<T> image, int top,
                 Quantiser quantiser) {
    BlockStrip strip;
    for (int left = 0; left < image.columns; left += BlockStrip::width) {
        const int padded = std::min(BlockStrip::width, coefficients.columns - left);
        for (int y = 0; y < dctSide; ++y) {
            const std::int16_t* from = &coefficients(left, top + y);
            float* row = strip.row(y);
            for (int x = 0; x < padded; ++x) row[x] = quantiser.restore(from[x]);
            std::fill(row + padded, row + BlockStrip::width, 0.0F);
        }
        strip.inverse();
        const int inside = std::min(BlockStrip::width, image.columns - left);
        for (int y = 0; y < std::min(dctSide, image.rows - top); ++y) {
            T* to = &image(left, top + y);
            for (int x = 0; x < inside; ++x) to[x] = quantiser.sample<T>(strip.row(y)[x]);
        }
    }
}

}  // namespace

void CpuKernels::forwardDct(Planes in, Planes coefficients, const Quantiser& quantiser) {
    static_assert(bandRows % dctSide == 0);
    withSample(in.type, [&]<class T>(T) {
        forEachBand(in, [&](Band band) {
            vectorised([&] {
                for (int top = band.top; top < band.bottom; top += dctSide) {
                    encodeStrip(in.plane<const T>(band.plane),
                                coefficients.plane<std::int16_t>(band.plane), top, quantiser);
                }
            });
        });
    });
}

void CpuKernels::inverseDct(Planes coefficients, Planes out, const Quantiser& quantiser) {
    withSample(out.type, [&]<class T>(T) {
        forEachBand(out, [&](Band band) {
            vectorised([&] {
                for (int top = band.top; top < band.bottom; top += dctSide) {
                    decodeStrip(coefficients.plane<const std::int16_t>(band.plane),
                                out.plane<T>(band.plane), top, quantiser);
                }
            });
        });
    });
}

}  // namespace myofield::filters
