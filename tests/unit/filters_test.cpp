#include <cstring>
#include <numeric>
#include <random>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/filters/catalogue.hpp"
#include "core/methods/filters/dct_file.hpp"
#include "core/methods/filters/deflate.hpp"
#include "core/methods/filters/formulas/logarithm.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::filters;

namespace {

const Backend cpu = Backend::cpu(1);

Raster noiseRaster(SampleType type, Extent extent, int channels = 1) {
    Raster image(SampleType::Float32, extent, channels);
    std::mt19937 random(7);
    std::generate_n(image.planes().samples<float>(), image.planes().size(),
                    [&] { return random() % 256; });
    return image.converted(type);
}

DctEncoding encoded(const Raster& image, DctOptions options = {}) {
    RunControl control;
    return encodeDct(image, options, cpu, control);
}

Raster decodedFile(std::string_view bytes) {
    RunControl control;
    return decodeDct(parseDctFile(bytes, 1).image, cpu, control).image;
}

bool sameSamples(const Raster& a, const Raster& b) {
    return a.type() == b.type() && a.extent() == b.extent() && a.channels() == b.channels() &&
           std::memcmp(a.planes().data, b.planes().data, a.planes().bytes()) == 0;
}

/// With a checksum that fits, so that the parser reads on.
std::string resealed(std::string bytes) {
    if (bytes.size() < 4) return bytes;
    const std::uint32_t sum = checksum(std::string_view(bytes).substr(0, bytes.size() - 4));
    std::memcpy(&bytes[bytes.size() - 4], &sum, 4);
    return bytes;
}

std::string mutated(std::string bytes, std::mt19937& random) {
    constexpr std::array<std::uint32_t, 8> extremes{0,          1,          32768,      65536,
                                                    0x7FFFFFFF, 0xFFFFFFFF, 0x7F800000, 0x7F7FFFFF};
    // Half of the changes go to the header.
    const std::size_t at =
        random() % std::min<std::size_t>(bytes.size() - 4, random() % 2 == 0 ? 48 : 1 << 20);
    switch (random() % 5) {
        case 0:
            bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
            break;
        case 1:
            std::memcpy(&bytes[at], &extremes[random() % extremes.size()], 4);
            break;
        case 2:
            bytes.resize(at);
            break;
        case 3:
            bytes.erase(at, 1 + random() % 16);
            break;
        default:
            bytes.insert(at, 1 + random() % 16, static_cast<char>(random()));
    }
    return bytes;
}

/// The spread of log(image / truth) within each frame, where `counts` holds.
double unevenness(const Volume<float>& image, const Volume<float>& truth,
                  const std::function<bool(std::size_t)>& counts) {
    std::vector<double> spreads;
    const std::size_t area = image.frame(0).size();
    for (std::size_t first = 0; first < image.size(); first += area) {
        std::vector<double> gains;
        for (std::size_t i = first; i < first + area; ++i) {
            if (counts(i)) gains.push_back(std::log(image[i] / truth[i]));
        }
        if (!gains.empty()) spreads.push_back(standardDeviation(gains));
    }
    return mean(spreads);
}

}  // namespace

class FiltersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void quickLogarithmsAreAccurate() {
        for (float power = -59; power < 59; power += 0.0137F) {
            VERIFY_NEAR(quickExp2(power) / std::exp2(double{power}), 1, 1e-6);
            VERIFY_NEAR(quickLog2(std::exp2(power)), power, 5e-6);
        }
    }

    void halvesThePhantomsShading() {
        const study::Phantom shaded = study::makePhantom({.phases = 1}, 1);
        const Volume<float> truth =
            study::makePhantom({.phases = 1, .noise = 0, .shading = 0}, 1).stack->pixels;
        Volume<float> after = study::makePhantom({.phases = 1, .noise = 0}, 1).stack->pixels;
        const Volume<float> before = after;
        // The gain comes from the noisy images, and is judged on the clean ones.
        const Volume<float>& noisy = shaded.stack->pixels;
        const Volume<float> flat =
            flatten(Raster(noisy), shaded.stack->geometry.spacing, {}, cpu).image.toVolume();
        for (std::size_t i = 0; i < after.size(); ++i)
            after[i] *= noisy[i] > 0 ? flat[i] / noisy[i] : 1;

        const auto left = [&](const std::function<bool(std::size_t)>& counts) {
            return unevenness(after, truth, counts) / unevenness(before, truth, counts);
        };
        const double body = left([&](std::size_t i) { return truth[i] > 40; });
        const double heart = left([&](std::size_t i) { return shaded.labels[i] != Background; });
        qInfo("shading left: %.2f in the body, %.2f in the heart", body, heart);
        VERIFY_BETWEEN(body, 0, 0.5);
        VERIFY_BETWEEN(heart, 0, 0.5);
    }

    void flatteningDoesNotDependOnTheUnit() {
        const Raster image = noiseRaster(SampleType::Float32, {90, 70});
        const Volume<float> plain = flatten(image, Spacing(), {}, cpu).image.toVolume();
        for (const float unit : {1e-12F, 1e12F}) {
            const Volume<float> scaled =
                flatten(image.converted(image.type(), 0, unit), Spacing(), {}, cpu)
                    .image.toVolume();
            for (std::size_t i = 0; i < plain.size(); ++i)
                VERIFY_NEAR(scaled[i] / unit, plain[i], 0.01);
        }
    }

    void colourKeepsItsHueAndAlpha() {
        const Raster image = noiseRaster(SampleType::Float32, {40, 30}, 4);
        const Raster flat = flatten(image, {}, {.scaleMm = 4}, cpu).image;
        QVERIFY(flat.toVolume(0) != image.toVolume(0));
        QVERIFY(flat.toVolume(3) == image.toVolume(3));
        const std::array rgb{image.toVolume(0), image.toVolume(2), flat.toVolume(0),
                             flat.toVolume(2)};
        for (std::size_t i = 0; i < rgb[0].size(); ++i)
            VERIFY_NEAR(rgb[2][i] * rgb[1][i], rgb[3][i] * rgb[0][i], 0.1);

        const Raster each = equalise(image, {.colour = Colour::Channels}, cpu).image;
        QVERIFY(each.toVolume(1) == equalise(Raster(image.toVolume(1)), {}, cpu).image.toVolume());
        QCOMPARE(findEdges(image, {}, {}, cpu).image.channels(), 1);
        QCOMPARE(findEdges(image, {}, {.colour = Colour::Channels}, cpu).image.channels(), 3);
    }

    void equalisesFramesTogetherOrApart() {
        Volume<float> cine({2, 1, 1, 2});
        std::iota(cine.begin(), cine.end(), 10.0F);
        const auto levels = [&](EqualiseOptions::Scope scope) {
            const auto result =
                equalise(Raster(cine, SampleType::UInt8), {.scope = scope}, cpu).image.toVolume();
            return std::vector(result.begin(), result.end());
        };
        QCOMPARE(levels(EqualiseOptions::Scope::Stack), (std::vector<float>{0, 85, 170, 255}));
        QCOMPARE(levels(EqualiseOptions::Scope::Frame), (std::vector<float>{0, 255, 0, 255}));
    }

    void noFilterChangesItsInputOrTakesANan() {
        for (const Filter& filter : catalogue()) {
            RunControl control;
            const Raster image = noiseRaster(SampleType::Float32, {33, 17, 2});
            filter.run({image}, filter.defaults, cpu, control);
            QVERIFY(sameSamples(image, noiseRaster(SampleType::Float32, {33, 17, 2})));
            for (const float bad : {NAN, INFINITY, -3e38F}) {
                image.planes().samples<float>()[1121] = bad;
                VERIFY_ERROR(filter.run({image}, filter.defaults, cpu, control), "not finite");
            }
        }
    }

    void evenNoiseTakesUnderHalfItsBytes() {
        const Raster image = noiseRaster(SampleType::UInt8, {256, 256});
        const DctEncoding encoding = encoded(image);
        VERIFY_BETWEEN(encoding.psnr, 32, 33);
        VERIFY_BETWEEN(packDctFile({encoding.coded}, 1).size(), 1, image.planes().bytes() / 2.0);
    }

    void reachesThePsnrAskedFor() {
        for (const double least : {15, 30, 45, 55, 62, 70}) {
            const DctEncoding encoding = encoded(noiseRaster(SampleType::UInt8, {37, 53}), {least});
            QVERIFY(encoding.psnr >= least);
            QCOMPARE(encoding.summary.outcome, Outcome::Converged);
        }
    }

    void aFileKeepsSamplesAndPlacement() {
        Placement placement{Geometry::regular({1.5, 1.25, 8}, 3), 40};
        placement.geometry.nifti = NiftiGeometry{.pixdim = {1, 2, 3, 4, 5}, .sformCode = 2};
        for (const SampleType type : {SampleType::UInt8, SampleType::UInt16, SampleType::Float32}) {
            // Several chunks, and coefficients too large for one byte.
            const DctEncoding encoding = encoded(noiseRaster(type, {150, 131, 3, 2}, 3), {70});
            const std::string bytes = packDctFile({encoding.coded, placement}, 2);
            QVERIFY(sameSamples(decodedFile(bytes), encoding.decoded));
            const Placement read = parseDctFile(bytes, 2).placement.value();
            QVERIFY(read.geometry.spacing == placement.geometry.spacing);
            QVERIFY(read.geometry.origins == placement.geometry.origins);
            QVERIFY(read.geometry.nifti == placement.geometry.nifti);
            QCOMPARE(read.phaseStepMs, 40);
        }
    }

    void readsVersionOneForGood() {
        const QByteArray bytes = QByteArray::fromHex(
            "4d594f464443540a0100000100090000000200000001000000010000000000000000005243285e383f3300"
            "000078013bf8ff10e7ff8f2c0caaaa0c40a0acdccc0002f2f20c50202dadce0003a2a20c48809f9f930119"
            "b0b333900900210b068d928c14a6");
        const Volume<float> image = decodedFile(bytes.toStdString()).toVolume();
        QVERIFY(image.extent() == (Extent{9, 2}));
        for (int x = 0; x < 9; ++x) QCOMPARE(image(x, 1, 0), 25.0F * x + 10);
    }

    void damageIsNamed() {
        const std::string sound =
            packDctFile({encoded(noiseRaster(SampleType::UInt8, {20, 12})).coded}, 1);
        const auto with = [&](std::size_t at, std::string_view bytes) {
            return resealed(std::string(sound).replace(at, bytes.size(), bytes));
        };
        VERIFY_ERROR(decodedFile(""), "not a Myofield DCT file");
        VERIFY_ERROR(decodedFile(sound.substr(0, 10)), "ends too early");
        VERIFY_ERROR(decodedFile(sound.substr(0, 60)), "cut short");
        VERIFY_ERROR(decodedFile(with(8, "\x02")), "version 2");
        VERIFY_ERROR(decodedFile(with(10, "\x03")), "sample type");
        VERIFY_ERROR(decodedFile(with(11, "\x05")), "5 channels");
        VERIFY_ERROR(decodedFile(with(13, "\x40")), "too few coefficients");
        VERIFY_ERROR(decodedFile(with(13, "\x10")), "too many coefficients");
        VERIFY_ERROR(decodedFile(with(14, "\x7F")), "too short for");
        VERIFY_ERROR(decodedFile(with(39, "\xC0\x7F")), "range or step");
        VERIFY_ERROR(decodedFile(with(60, "\xAA\xAA")), "do not decompress");
        VERIFY_ERROR(decodedFile(resealed(sound + "more")), "after its last chunk");
    }

    /// A changed file is always refused. With its checksum mended it is refused with an Error, or
    /// decodes to finite samples; anything else escapes, and fails the test.
    void fuzzTheParser() {
        const Placement placement{Geometry::regular({}, 2)};
        const std::array files{
            packDctFile({encoded(noiseRaster(SampleType::UInt8, {20, 12}, 3)).coded}, 1),
            packDctFile(
                {encoded(noiseRaster(SampleType::Float32, {9, 9, 2, 2}), {70}).coded, placement},
                1)};
        std::mt19937 random(2024);
        int decoded = 0;
        constexpr int trials = 20000;
        for (int trial = 0; trial < trials; ++trial) {
            const std::string& sound = files[trial % files.size()];
            const std::string bytes = mutated(sound, random);
            if (bytes != sound) VERIFY_ERROR(decodedFile(bytes), "DCT file");
            try {
                QVERIFY(std::isfinite(mean(decodedFile(resealed(bytes)).toVolume())));
                ++decoded;
            } catch (const Error& error) {
                QVERIFY2(QString(error.what()).contains("DCT file"), error.what());
            }
        }
        VERIFY_BETWEEN(decoded, 100, trials / 2.0);
    }
};

QTEST_APPLESS_MAIN(FiltersTest)
#include "filters_test.moc"
