#include "checks/conformance/conformance.hpp"
#include "checks/conformance/filters_reference.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/filters/dct_coder.hpp"
#include "core/methods/filters/resident.hpp"

namespace myofield::conformance {
namespace {

constexpr std::array sampleTypes{SampleType::UInt8, SampleType::UInt16, SampleType::Float32};

/// The awkward sizes, single lines, a cine of odd frames, and one that wide loads fit.
void forEachTestImage(const std::function<void(const Raster&)>& check) {
    std::vector<Extent> extents(awkwardSizes.begin(), awkwardSizes.end());
    extents.insert(extents.end(), {{1, 9}, {9, 1}, {2, 2}, {21, 13, 3, 2}, {64, 40}});
    for (const Extent& extent : extents) {
        for (const SampleType type : sampleTypes) {
            withContext(concat(toText(extent), ", ", 8 * sampleBytes(type), " bits"),
                        [&] { check(filterTestImage(type, extent)); });
        }
    }
}

bool holdsFloats(const Raster& image) {
    return image.type() == SampleType::Float32;
}

template <class T>
double largestOf(const Volume<T>& volume) {
    return *std::max_element(volume.begin(), volume.end());
}

void checkEqualised(const Raster& image, const Backend& backend) {
    const Volume<float> before = image.toVolume();
    const bool real = holdsFloats(image);
    const double black = real ? *std::min_element(before.begin(), before.end()) : 0;
    const double white = real ? largestOf(before) : whiteOf(image.type());
    // A few floats share each bin, and with it the highest of their ranks.
    const double tolerance =
        real ? (white - black) * (1e-3 + 3.0 / static_cast<double>(before.size())) : 0.51;
    expectAllNear(filters::equalise(image, {}, backend).image.toVolume(),
                  referenceEqualised(before, black, white), tolerance, "the level");
}

const Add filtersEqualise({"filters/equalise", [](const Backend& backend) {
                               forEachTestImage(
                                   [&](const Raster& image) { checkEqualised(image, backend); });
                           }});

void checkAdaptive(const Raster& image, const Backend& backend) {
    if (image.type() != SampleType::UInt8 || image.extent().size() == 1) return;
    for (const int tiles : {1, 2, 8}) {
        const filters::EqualiseOptions options{.method = filters::EqualiseOptions::Method::Adaptive,
                                               .tiles = tiles};
        const Volume<double> expected =
            referenceAdaptive(image.toVolume(), tiles, options.clipLimit);
        expectAllNear(filters::equalise(image, options, backend).image.toVolume(), expected, 0.51,
                      "the level");
        // Finer samples are checked against the CPU, whose formula the 8-bit case has tested.
        for (const SampleType type : {SampleType::UInt16, SampleType::Float32}) {
            const Raster fine = image.converted(type, 0, 7);
            expectAllNear(filters::equalise(fine, options, backend).image.toVolume(),
                          filters::equalise(fine, options, Backend::cpu(1)).image.toVolume(), 1,
                          "the fine level");
        }
    }
}

const Add filtersAdaptive({"filters/equalise-adaptive", [](const Backend& backend) {
                               forEachTestImage(
                                   [&](const Raster& image) { checkAdaptive(image, backend); });
                           }});

void checkSobel(const Raster& image, const Backend& backend) {
    Volume<double> expected = referenceSobel(image.toVolume());
    const double peak = largestOf(expected);
    const double scale = holdsFloats(image) || peak == 0 ? 1 : whiteOf(image.type()) / peak;
    for (double& magnitude : expected) magnitude *= scale;
    const filters::Filtered edges = filters::findEdges(image, {}, {}, backend);
    expectNear(edges.scale, scale, 1e-5 * scale, "the scale");
    expectAllNear(edges.image.toVolume(), expected, holdsFloats(image) ? 0.01 : 0.52,
                  "the magnitude");
}

const Add filtersSobel({"filters/sobel", [](const Backend& backend) {
                            forEachTestImage(
                                [&](const Raster& image) { checkSobel(image, backend); });
                        }});

/// A step that fades from strong to weak along its length, beside one that is weak throughout.
void checkCanny(const Backend& backend) {
    const Extent extent{67, 301, 2};
    Volume<float> steps(extent);
    for (int y = 0; y < 2 * extent.rows; ++y) {
        const float height = 20 + 2000.0F / static_cast<float>(10 + y % extent.rows);
        for (int x = 0; x < extent.columns; ++x) {
            const auto rise = [x](int at) { return x > at ? 1.0F : (x == at ? 0.5F : 0.0F); };
            steps[static_cast<std::size_t>(y) * extent.columns + x] =
                height * rise(20) + 25 * rise(50);
        }
    }
    for (const SampleType type : sampleTypes) {
        const filters::EdgeOptions options{
            .method = filters::EdgeOptions::Method::Canny, .weak = 0.08, .strong = 0.6};
        const Volume<float> lines =
            filters::findEdges(Raster(steps, type), {}, options, backend).image.toVolume();
        for (std::size_t i = 0; i < lines.size(); ++i) {
            const std::size_t x = i % extent.columns;
            const bool steepStart = i / extent.columns % extent.rows < 12 && x > 20;
            expect(steepStart || lines[i] == (x == 20 ? 255.0F : 0.0F), "pixel ", i, " is ",
                   lines[i]);
        }
    }
}

const Add filtersCanny({"filters/canny", checkCanny});

/// Noise with low thresholds is one thicket of weak lines.
void checkCannyOnNoise(const Raster& image, const Backend& backend) {
    const filters::EdgeOptions options{.method = filters::EdgeOptions::Method::Canny,
                                       .smoothingMm = 0,
                                       .weak = 0.001,
                                       .strong = 0.8};
    if (image.type() != SampleType::UInt8) return;  // whole numbers leave no room for rounding
    expectAllNear(filters::findEdges(image, {}, options, backend).image.toVolume(),
                  referenceCanny(image.toVolume(), options.weak, options.strong), 0, "the line");
}

const Add filtersCannyNoise({"filters/canny-on-noise", [](const Backend& backend) {
                                 forEachTestImage([&](const Raster& image) {
                                     checkCannyOnNoise(image, backend);
                                 });
                             }});

void checkBlur(const Backend& backend) {
    const Raster image = filterTestImage(SampleType::UInt16, {231, 29, 2});
    const Volume<float> before = image.toVolume();
    const Raster after(SampleType::Float32, image.extent());
    const auto kernels = backend.kernels<filters::Kernels>();
    const auto in = filters::Resident::input(*kernels, image.planes());
    const auto out = filters::Resident::output(*kernels, after.planes());
    for (const auto& [sigmaX, sigmaY] : {std::pair{1.5, 0.6}, {0, 4}, {100, 100}}) {
        kernels->blur(in, out, gaussianTaps(sigmaX), gaussianTaps(sigmaY));
        out.deliver(*kernels);
        Volume<float> expected(image.extent());
        for (const int slice : {0, 1})
            expected.setFrame(slice, 0, gaussianBlur(before.frame(slice), sigmaX, sigmaY));
        expectAllNear(after.toVolume(), expected, 1e-5 * largestOf(before), "the smoothed value");
    }
}

const Add filtersBlur({"filters/blur", checkBlur});

void checkHomomorphic(const Raster& image, const filters::HomomorphicOptions& options, double share,
                      const Backend& backend) {
    const Spacing spacing{1, 1.2};
    const Volume<double> expected = referenceHomomorphic(image.toVolume(), spacing, options);
    const Volume<float> actual =
        filters::flatten(image, spacing, options, backend).image.toVolume();
    for (std::size_t i = 0; i < actual.size(); ++i) {
        const bool real = holdsFloats(image);
        expectNear(actual[i],
                   real ? expected[i] : std::min<double>(expected[i], whiteOf(image.type())),
                   share * expected[i] + (real ? 0 : 0.5), "the flattened value");
    }
}

void checkHomomorphicForms(const Backend& backend) {
    using Form = filters::HomomorphicOptions::Form;
    forEachTestImage([&](const Raster& image) {
        // Each size costs a plan on the GPU, so the forms share the sample types out.
        if (image.type() != SampleType::UInt16)
            checkHomomorphic(image, {.form = Form::Veil, .scaleMm = 40}, 0.01, backend);
        if (image.type() != SampleType::UInt8) {
            checkHomomorphic(image, {.form = Form::Published, .scaleMm = 6, .highGain = 1.3}, 1e-4,
                             backend);
        }
    });
    const Raster wide = filterTestImage(SampleType::Float32, {150, 141});
    for (const double scale : {5, 20, 100, 400})
        checkHomomorphic(wide, {.form = Form::Veil, .scaleMm = scale}, 0.01, backend);
}

const Add filtersHomomorphic({"filters/homomorphic", checkHomomorphicForms});

/// A chequered tissue under a bent slope: the slope must go, and the tissue stay.
void checkShadingRemoval(const Backend& backend) {
    Volume<float> tissue({131, 117, 2});
    Volume<float> shaded = tissue;
    for (std::size_t i = 0; i < tissue.size(); ++i) {
        const auto x = static_cast<double>(i % 131);
        const auto y = static_cast<double>(i / 131 % 117);
        tissue[i] = (x < 70) == (y < 40) ? 400 : 150;
        shaded[i] =
            static_cast<float>(tissue[i] * std::exp(0.005 * x - 2e-5 * (y - 20) * (y - 20)));
    }
    const auto unevenness = [&](const Volume<float>& image) {
        std::vector<double> gains(image.size());
        for (std::size_t i = 0; i < gains.size(); ++i) gains[i] = std::log(image[i] / tissue[i]);
        return standardDeviation(gains);
    };
    const Volume<float> flat =
        filters::flatten(Raster(shaded), Spacing(), {.lowGain = 0}, backend).image.toVolume();
    expectAtMost(unevenness(flat), 0.25 * unevenness(shaded), "the shading left");

    for (const Extent& extent : {Extent{1, 9}, Extent{37, 53}}) {
        const Raster image = filterTestImage(SampleType::Float32, extent);
        expectAllNear(filters::flatten(image, Spacing(), {}, backend).image.toVolume(),
                      filters::flatten(image, Spacing(), {}, Backend::cpu(1)).image.toVolume(), 1,
                      "the flattened value");
    }
}

const Add filtersShading({"filters/homomorphic-shading", checkShadingRemoval});

void checkDct(const Raster& image, const Backend& backend) {
    RunControl control;
    const filters::DctEncoding encoding =
        filters::encodeDct(image, {.minPsnr = 70}, backend, control);
    const filters::Quantiser quantiser = encoding.coded.quantiser;
    const Planes coefficients = encoding.coded.coefficients.planes();
    const Volume<float> before = image.toVolume();
    const std::size_t stride = coefficients.size() > 10000 ? 13 : 1;
    for (std::size_t i = 0; i < coefficients.size(); i += stride) {
        const int row = static_cast<int>(i / coefficients.columns);
        expectNear(
            quantiser.restore(coefficients.samples<std::int16_t>()[i]),
            referenceDct(before.frame(row / coefficients.rows), quantiser.centre(),
                         static_cast<int>(i % coefficients.columns), row % coefficients.rows),
            0.51 * quantiser.step, "the coefficient");
    }
    expectAtLeast(encoding.psnr, 70, "the PSNR");
    const Volume<float> after =
        filters::decodeDct(encoding.coded, backend, control).image.toVolume();
    expect(after == encoding.decoded.toVolume(), "the decoder disagrees with the encoder");
    expectAllNear(after, before, 2 * quantiser.step, "the decoded value");
}

const Add filtersDct({"filters/dct", [](const Backend& backend) {
                          forEachTestImage([&](const Raster& image) { checkDct(image, backend); });
                      }});

void checkConstantImages(const Backend& backend) {
    using Equalise = filters::EqualiseOptions;
    for (const SampleType type : sampleTypes) {
        for (const float value : {0.0F, 77.0F}) {
            const Volume<float> flat({37, 53}, value);
            const Raster image(flat, type);
            RunControl control;
            std::vector<Raster> same{filters::encodeDct(image, {}, backend, control).decoded,
                                     filters::flatten(image, {}, {}, backend).image};
            for (const auto method : {Equalise::Method::Global, Equalise::Method::Adaptive}) {
                same.push_back(filters::equalise(image, {.method = method}, backend).image);
            }
            for (const Raster& result : same)
                expectAllNear(result.toVolume(), flat, 0, "the value");
            for (const auto method :
                 {filters::EdgeOptions::Method::Sobel, filters::EdgeOptions::Method::Canny}) {
                expectNear(largestOf(filters::findEdges(image, {}, {.method = method}, backend)
                                         .image.toVolume()),
                           0, 0, "the strongest edge");
            }
        }
    }
}

const Add filtersConstant({"filters/constant-images", checkConstantImages});

/// Large enough for the GPU's unrolled loops, and for two DCT tiles.
void checkLargeImage(const Backend& backend) {
    const Raster image = filterTestImage(SampleType::UInt8, {4099, 2203});
    const auto bytes = [](const Raster& raster) {
        return std::span(raster.planes().samples<std::uint8_t>(), raster.planes().size());
    };
    expectAllNear(bytes(filters::equalise(image, {}, backend).image),
                  bytes(filters::equalise(image, {}, Backend::cpu(1)).image), 0, "the level");
    const filters::EqualiseOptions adaptive{.method = filters::EqualiseOptions::Method::Adaptive};
    expectAllNear(bytes(filters::equalise(image, adaptive, backend).image),
                  bytes(filters::equalise(image, adaptive, Backend::cpu(1)).image), 1,
                  "the adaptive level");
    RunControl control;
    expectAllNear(bytes(filters::encodeDct(image, {.minPsnr = 55}, backend, control).decoded),
                  bytes(image), 3, "the decoded value");
}

const Add filtersLarge({"filters/large-image", checkLargeImage});

}  // namespace
}  // namespace myofield::conformance
