#include "core/methods/filters/colour.hpp"

namespace myofield::filters {

Raster brightnessOf(const Raster& image) {
    Raster grey(image.type(), image.extent());
    const std::size_t size = image.extent().size();
    withSample(image.type(), [&]<class T>(T) {
        const T* rgb = image.planes().samples<T>();
        T* out = grey.planes().samples<T>();
#pragma omp simd
        for (std::size_t i = 0; i < size; ++i) {
            out[i] =
                toSample<T>(0.299F * rgb[i] + 0.587F * rgb[size + i] + 0.114F * rgb[2 * size + i]);
        }
    });
    return grey;
}

void recolour(const Raster& image, const Raster& before, const Raster& after,
              Recolouring recolouring, Raster& result) {
    const std::size_t size = image.extent().size();
    withSample(image.type(), [&]<class T>(T) {
        const T* from = before.planes().samples<T>();
        const T* to = after.planes().samples<T>();
        for (int channel = 0; channel < image.colours(); ++channel) {
            const T* in = image.channelPlanes(channel).samples<T>();
            T* out = result.channelPlanes(channel).samples<T>();
            for (std::size_t i = 0; i < size; ++i) {
                const float value = in[i];
                const bool byRatio = recolouring == Recolouring::Scale && from[i] > 0 && to[i] >= 0;
                out[i] = toSample<T>(byRatio ? value / from[i] * to[i] : value - from[i] + to[i]);
            }
        }
    });
}

}  // namespace myofield::filters
