#include "checks/bench/bench.hpp"
#include "core/methods/filters/catalogue.hpp"
#include "core/methods/filters/dct_coder.hpp"
#include "core/methods/filters/deflate.hpp"
#include "core/methods/filters/passes.hpp"
#include "core/methods/filters/resident.hpp"

namespace myofield::bench {
namespace {

using filters::Kernels;
using filters::Resident;
using FilterPass = std::function<void(Kernels&, Planes in, Planes out)>;

/// Noise over a ramp, from 20 to 220.
Raster noisyRamp(SampleType type, Extent extent) {
    Raster image(type, extent);
    withSample(type, [&]<class T>(T) {
        const ImageView<T> rows{image.planes().samples<T>(), extent.columns,
                                extent.rows * image.frames()};
        const float slope = 140.0F / static_cast<float>(extent.columns);
        std::uint32_t state = 1;
        for (int y = 0; y < rows.rows; ++y) {
            for (int x = 0; x < rows.columns; ++x) {
                state = state * 1664525U + 1013904223U;
                rows(x, y) = static_cast<T>(20 + slope * static_cast<float>(x) +
                                            60 * 0x1p-32F * static_cast<float>(state));
            }
        }
    });
    return image;
}

std::string sizeLabel(const Raster& image) {
    const Extent& extent = image.extent();
    return concat(extent.columns, 'x', extent.rows,
                  image.frames() > 1 ? concat('x', image.frames()) : "");
}

/// Times passes over data that stays in the back end's memory. On a GPU they take turns among
/// several images, so that none is still in the cache.
class ResidentTimer {
public:
    ResidentTimer(const Run& run, const Raster& image)
        : run_(run), kernels_(run.backend().kernels<Kernels>()), image_(image) {
        const int images = kernels_->usesHostMemory() ? 1 : 8;
        for (int i = 0; i < images; ++i) {
            inputs_.push_back(Resident::input(*kernels_, image.planes()));
            outputs_.push_back(Resident::scratch(*kernels_, image.planes()));
        }
    }

    /// Records a copy that reads and writes `share` of the image's bytes, for record() to compare
    /// with.
    void recordCopy(double share = 1, const std::string& name = "copy") {
        copySeconds_ = time([share](Kernels& kernels, Planes in, Planes out) {
            in.rows = static_cast<int>(share * in.rows);
            kernels.copy(in, out.data, Kernels::Direction::Within);
        });
        run_.record(name + "-resident", sizeLabel(image_), copySeconds_);
    }

    void record(const std::string& variant, const FilterPass& pass) const {
        const double seconds = time(pass);
        run_.record(variant + "-resident", sizeLabel(image_), seconds,
                    Json::object({{"over_copy", seconds / copySeconds_}}));
    }

private:
    double time(const FilterPass& pass) const {
        const std::size_t passes = inputs_.size() > 1 ? 5 * inputs_.size() : 1;
        const double seconds = run_.time([&] {
            for (std::size_t i = 0; i < passes; ++i) {
                pass(*kernels_, inputs_[i % inputs_.size()], outputs_[i % inputs_.size()]);
            }
            kernels_->finish();
        });
        return seconds / static_cast<double>(passes);
    }

    const Run& run_;
    std::unique_ptr<Kernels> kernels_;
    Raster image_;
    std::vector<Resident> inputs_;
    std::vector<Resident> outputs_;
    double copySeconds_ = 1;
};

/// From host memory to newly allocated host memory.
void recordWhole(const Run& run, const std::string& variant, const Raster& image,
                 const std::function<void()>& work) {
    run.record(variant, sizeLabel(image), run.time(work));
}

void benchEqualise(const Run& run) {
    for (const int side : run.sizes({512, 4096})) {
        const Raster image = noisyRamp(SampleType::UInt8, {side, side});
        ResidentTimer timer(run, image);
        timer.recordCopy();
        for (const bool adaptive : {false, true}) {
            using Method = filters::EqualiseOptions::Method;
            const filters::EqualiseOptions options{.method = adaptive ? Method::Adaptive
                                                                      : Method::Global};
            const char* variant = adaptive ? "adaptive" : "global";
            timer.record(variant, [&](Kernels& kernels, Planes in, Planes out) {
                filters::equalisePlanes(kernels, in, out, options);
            });
            recordWhole(run, variant, image,
                        [&] { filters::equalise(image, options, run.backend()); });
        }
    }
}

void benchEdges(const Run& run) {
    for (const int side : run.sizes({512, 4096})) {
        const Raster image = noisyRamp(SampleType::Float32, {side, side});
        ResidentTimer timer(run, image);
        timer.recordCopy();
        timer.record("sobel", filters::sobelPlanes);
        recordWhole(run, "sobel", image, [&] { filters::findEdges(image, {}, {}, run.backend()); });

        const filters::EdgeOptions canny{.method = filters::EdgeOptions::Method::Canny};
        timer.record("canny", [&](Kernels& kernels, Planes in, Planes out) {
            out.type = SampleType::UInt8;
            filters::cannyPlanes(kernels, in, out, {}, canny);
        });
        recordWhole(run, "canny", image,
                    [&] { filters::findEdges(image, {}, canny, run.backend()); });

        ResidentTimer bytes(run, image.converted(SampleType::UInt8));
        bytes.recordCopy(1, "copy8");
        bytes.record("sobel8", filters::sobelPlanes);
    }
}

void benchHomomorphic(const Run& run) {
    for (const int side : run.sizes({512, 4096})) {
        const Raster image = noisyRamp(SampleType::Float32, {side, side});
        ResidentTimer timer(run, image);
        timer.recordCopy();
        for (const char* variant : {"shading", "veil", "published"}) {
            ParameterSet values = filters::homomorphicParameters().defaults();
            values.setFromText("form", variant);
            const auto options = filters::homomorphicParameters().toOptions(values);
            timer.record(variant, [&](Kernels& kernels, Planes in, Planes out) {
                filters::flattenPlanes(kernels, in, out, {}, options);
            });
            recordWhole(run, variant, image,
                        [&] { filters::flatten(image, {}, options, run.backend()); });
        }
    }
}

/// Encoding includes the decoding that measures its PSNR.
void recordWholeDct(const Run& run, const Raster& image) {
    GpuDevice* gpu = run.backend().gpu();
    if (gpu != nullptr) gpu->takePeakBytes();
    RunControl control;
    filters::DctEncoding encoding;
    const auto record = [&](const char* variant, const std::function<void()>& work) {
        const double seconds = run.time(work);
        Json extra = Json::object({{"psnr_db", encoding.psnr}});
        if (gpu != nullptr) extra["peak_gpu_mb"] = static_cast<double>(gpu->takePeakBytes()) / 1e6;
        run.record(variant, sizeLabel(image), seconds, extra);
    };
    record("encode", [&] {
        encoding = {};
        encoding = filters::encodeDct(image, {}, run.backend(), control);
    });
    encoding.decoded = {};
    record("decode", [&] { filters::decodeDct(encoding.coded, run.backend(), control); });
}

void benchDct(const Run& run) {
    for (const int side : run.sizes({512, 4096})) {
        const Raster image = noisyRamp(SampleType::Float32, {side, side});
        recordWholeDct(run, image);
        ResidentTimer timer(run, image);
        timer.recordCopy(0.75);  // either direction moves 4 + 2 bytes a pixel, where a copy moves 8
        const filters::Quantiser quantiser{20, 220, 4};
        timer.record("forward", [&](Kernels& kernels, Planes in, Planes out) {
            kernels.forwardDct(in, filters::coefficientPlanes(in, out.data), quantiser);
        });
        // The image's own bytes stand in for coefficients: the time does not depend on their
        // values.
        timer.record("inverse", [&](Kernels& kernels, Planes in, Planes out) {
            kernels.inverseDct(filters::coefficientPlanes(out, in.data), out, quantiser);
        });
    }
}

void benchTiledDct(const Run& run) {
    for (const int side : run.sizes({2048, 16384}))
        recordWholeDct(run, noisyRamp(SampleType::Float32, {side, side}));
}

void benchFilteredCine(const Run& run) {
    for (const int side : run.sizes({64, 256})) {
        const filters::Source cine{noisyRamp(SampleType::UInt16, {side, side, 12, 25}),
                                   filters::Placement{Geometry::regular({1.4, 1.4, 8}, 12)}};
        for (const filters::Filter& filter : filters::catalogue()) {
            RunControl control;
            recordWhole(run, filter.name, cine.image,
                        [&] { filter.run(cine, filter.defaults, run.backend(), control); });
        }
    }
}

const Add equaliseBench({"filters-equalise", "Equalisation of an 8-bit image", benchEqualise,
                         true});
const Add edgesBench({"filters-edges", "Sobel and Canny on a float image", benchEdges, true});
const Add homomorphicBench({"filters-homomorphic", "The homomorphic filter on a float image",
                            benchHomomorphic, true});
const Add dctBench({"filters-dct", "The block DCT of a float image", benchDct, true});
const Add tiledDctBench({"filters-tiled-dct",
                         "The DCT of a very large image, with its peak GPU memory", benchTiledDct});
const Add cineBench({"filters-cine", "Each filter on 300 frames of 16 bits", benchFilteredCine});

}  // namespace
}  // namespace myofield::bench
