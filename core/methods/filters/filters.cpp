#include "core/methods/filters/filters.hpp"

#include <cstring>

#include "core/compute/host_memory.hpp"
#include "core/compute/run_control.hpp"
#include "core/methods/filters/colour.hpp"
#include "core/methods/filters/passes.hpp"
#include "core/methods/filters/resident.hpp"

namespace myofield::filters {
namespace {

using Pass = std::function<void(Kernels&, Planes in, Planes out)>;

void runPass(const Backend& backend, Planes in, Planes out, const Pass& pass) {
    const auto kernels = backend.kernels<Kernels>();
    kernels->useHostThreads(backend.threads());
    const Resident source = Resident::input(*kernels, in);
    if (!kernels->usesHostMemory()) touchPages(out.data, out.bytes(), backend.threads());
    const Resident target = Resident::output(*kernels, out);
    pass(*kernels, source, target);
    target.deliver(*kernels);
}

/// For the filters that change tones, and whose result has the input's channels.
Raster retone(const Raster& image, Colour colour, Recolouring recolouring, const Backend& backend,
              const Pass& pass) {
    Raster result(image.type(), image.extent(), image.channels());
    if (image.colours() > 1 && colour == Colour::Brightness) {
        const Raster before = brightnessOf(image);
        const Raster after(image.type(), image.extent());
        runPass(backend, before.planes(), after.planes(), pass);
        recolour(image, before, after, recolouring, result);
    } else {
        for (int channel = 0; channel < image.colours(); ++channel) {
            runPass(backend, image.channelPlanes(channel), result.channelPlanes(channel), pass);
        }
    }
    if (image.hasAlpha()) {
        const Planes alpha = image.channelPlanes(image.colours());
        std::memcpy(result.channelPlanes(image.colours()).data, alpha.data, alpha.bytes());
    }
    return result;
}

template <class Work>
Filtered timed(const Backend& backend, const Work& work) {
    const RunControl control;
    const RunTimer timer(backend, control);
    Filtered result;
    work(result);
    result.summary.steps = 1;
    timer.stamp(result.summary);
    return result;
}

}  // namespace

Filtered equalise(const Raster& image, const EqualiseOptions& options, const Backend& backend) {
    equaliseParameters().validate(options);
    return timed(backend, [&](Filtered& result) {
        result.image = retone(image, options.colour, Recolouring::Shift, backend,
                              [&](Kernels& kernels, Planes in, Planes out) {
                                  equalisePlanes(kernels, in, out, options);
                              });
    });
}

Filtered flatten(const Raster& image, std::optional<Spacing> spacing,
                 const HomomorphicOptions& options, const Backend& backend) {
    homomorphicParameters().validate(options);
    return timed(backend, [&](Filtered& result) {
        result.image = retone(image, options.colour, Recolouring::Scale, backend,
                              [&](Kernels& kernels, Planes in, Planes out) {
                                  flattenPlanes(kernels, in, out, spacing, options);
                              });
    });
}

Filtered findEdges(const Raster& image, Spacing spacing, const EdgeOptions& options,
                   const Backend& backend) {
    edgeParameters().validate(options);
    const bool canny = options.method == EdgeOptions::Method::Canny;
    return timed(backend, [&](Filtered& result) {
        const bool toGrey = image.colours() > 1 && options.colour == Colour::Brightness;
        const Raster source = toGrey ? brightnessOf(image) : image;
        result.image =
            Raster(canny ? SampleType::UInt8 : image.type(), image.extent(), source.colours());
        runPass(backend, source.channelPlanes(0, source.colours()), result.image.planes(),
                [&](Kernels& kernels, Planes in, Planes out) {
                    if (in.type == SampleType::Float32) checkedLevels(kernels, in);
                    if (canny) return cannyPlanes(kernels, in, out, spacing, options);
                    result.scale = sobelPlanes(kernels, in, out);
                });
    });
}

}  // namespace myofield::filters
