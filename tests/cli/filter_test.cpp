#include <QFile>
#include <QTemporaryDir>

#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/picture.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

namespace {

/// A ramp with a bright square.
template <class T>
Volume<T> rampAndSquare(Extent extent) {
    Volume<T> image(extent);
    for (std::size_t i = 0; i < image.size(); ++i) {
        const std::size_t x = i % extent.columns;
        const std::size_t y = i / extent.columns % extent.rows;
        image[i] = static_cast<T>(20 + x + (x > 10 && x < 30 && y > 10 && y < 30 ? 100 : 0));
    }
    return image;
}

}  // namespace

class FilterTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

    std::string path(const QString& name) const { return folder.filePath(name).toStdString(); }
    test::CliRun filter(const QString& name, const QString& input, const QString& output,
                        const QStringList& more = {}) const {
        return test::runCli(QStringList{"filter", name, QDir(folder.path()).filePath(input), "-o",
                                        folder.filePath(output), "--json", "--threads", "1"} +
                            more);
    }
    /// The first channel of a picture, whose samples must be of type `T`.
    template <class T>
    Volume<float> read(const QString& name) const {
        const Raster picture = io::readPicture(path(name));
        if (picture.type() != sampleTypeOf<T>) throw std::runtime_error("the type is wrong");
        return picture.toVolume();
    }

private Q_SLOTS:
    void initTestCase() {
        io::writePicture(path("grey.png"), test::pictureOf(rampAndSquare<std::uint8_t>({61, 47})));
        io::writePicture(path("colour.png"),
                         test::pictureOf(rampAndSquare<std::uint16_t>({61, 47, 1, 4})));
        io::writePicture(path("pages.tif"), test::pictureOf(rampAndSquare<float>({61, 47, 3})));
        io::writePicture(path("dot.png"), test::pictureOf(rampAndSquare<std::uint8_t>({1, 1})));
        Volume<float> cine = rampAndSquare<float>({61, 47, 2, 3});
        for (float& value : cine) value *= 5;
        io::writeNifti(path("cine.nii.gz"), cine, Geometry::regular({1.5, 1.25, 8}, 2), 40);
    }

    void picturesKeepTheirShapeAndType() {
        for (const QString input : {"grey.png", "colour.png", "pages.tif", "dot.png"}) {
            const Raster before = io::readPicture(path(input));
            QCOMPARE(filter("dct-encode", input, "coded").status, 0);
            for (const QString name : {"equalize", "homomorphic", "edges", "dct-decode"}) {
                const test::CliRun run =
                    filter(name, name == "dct-decode" ? "coded" : input, "out-" + input);
                QVERIFY2(run.status == 0, qPrintable(run.err));
                QVERIFY(run.json().contains("backend") && run.json().contains("seconds"));
                const Raster after = io::readPicture(path("out-" + input));
                QVERIFY(after.type() == before.type() && after.extent() == before.extent());
                QCOMPARE(after.channels(), name == "edges" ? 1 : before.channels());
            }
        }
    }

    void aCineKeepsItsGeometry() {
        const Stack before = io::readNifti(path("cine.nii.gz"));
        QCOMPARE(filter("dct-encode", "cine.nii.gz", "cine.dct").status, 0);
        for (const QString name : {"equalize", "homomorphic", "edges", "dct-decode"}) {
            QCOMPARE(
                filter(name, name == "dct-decode" ? "cine.dct" : "cine.nii.gz", "out.nii").status,
                0);
            const Stack after = io::readNifti(path("out.nii"));
            QVERIFY(after.pixels.extent() == before.pixels.extent());
            QVERIFY(after.geometry.nifti == before.geometry.nifti);
        }
    }

    void sobelFillsAnIntegerOutputOnly() {
        const double scale = filter("edges", "grey.png", "edges.png").json()["scale"].toDouble();
        const auto edges = read<std::uint8_t>("edges.png");
        QCOMPARE(*std::max_element(edges.begin(), edges.end()), 255.0F);
        VERIFY_NEAR(edges(11, 20, 0), 408 * scale, 0.51);
        QCOMPARE(filter("edges", "grey.png", "edges.tif", {"--float"}).json()["scale"].toDouble(),
                 1);
        QCOMPARE(read<float>("edges.tif")(11, 20, 0), 408.0F);
        QVERIFY(filter("edges", "grey.png", "edges.png", {"--float"})
                    .err.contains("scaled to 16 bits"));
    }

    void theCoderReportsWhatItWrote() {
        const QJsonObject report = filter("dct-encode", "grey.png", "grey.dct").json();
        QCOMPARE(report["bytes"].toInteger(), QFile(folder.filePath("grey.dct")).size());
        QVERIFY(2 * report["bytes"].toInt() < 61 * 47);
        QCOMPARE(filter("dct-decode", "grey.dct", "back.png").status, 0);
        const auto before = read<std::uint8_t>("grey.png");
        const auto after = read<std::uint8_t>("back.png");
        double squares = 0;
        for (std::size_t i = 0; i < before.size(); ++i)
            squares += std::pow(before[i] - after[i], 2);
        const double psnr = 20 * std::log10(129 / std::sqrt(squares / (61 * 47)));
        VERIFY_NEAR(report["psnr_db"].toDouble(), psnr, 0.01);
        QVERIFY(psnr >= 32);
    }

    void flagsAreReadAsUsersWriteThem() {
        const QString grey = folder.filePath("grey.png");
        const QString out = folder.filePath("[a,b].png");
        QCOMPARE(test::runCli(
                     {"filter", "--threads=9", "-o" + out, "edges", "--threads", "1", "--", grey})
                     .status,
                 0);
        QVERIFY(QFile::exists(out));
        QVERIFY(test::runCli({"filter", "-h"}).out.contains("Usage: myofield-cli filter"));
        const auto refused = [&](const QStringList& flags, const char* cause) {
            return test::runCli(QStringList{"filter", "edges", grey} + flags).refused(2, cause);
        };
        QVERIFY(refused({"--colur", "each"}, "filter has no option --colur"));
        QVERIFY(refused({"-x"}, "filter has no option -x"));
        QVERIFY(refused({"-o"}, "-o needs a value"));
        QVERIFY(refused({"--output=", "--json"}, "-o is required"));
        QVERIFY(refused({"--float=no"}, "--float takes no value"));
        QVERIFY(refused({"--threads", "-2"}, "--threads must be from 1"));
        QVERIFY(refused({"--", "--json"}, "unexpected argument '--json'"));
        QVERIFY(refused({"[a,b]"}, "unexpected argument '[a,b]'"));
        QVERIFY(test::runCli({"filter", "edges"}).refused(2, "filter needs INPUT"));
    }

    void refusalsLeaveNothing() {
        QCOMPARE(filter("dct-encode", "grey.png", "whole.dct").status, 0);
        io::writeFile(path("cut.dct"), io::readFile(path("whole.dct"), 70));
        const std::string original = io::readFile(path("grey.png"));
        QVERIFY(filter("dct-decode", "cut.dct", "no.png")
                    .refused(1, "cut.dct: the DCT file is damaged"));
        QVERIFY(filter("dct-decode", "grey.png", "no.png").refused(1, "not a Myofield DCT file"));
        QVERIFY(filter("edges", "absent.png", "no.png").refused(1, "absent.png"));
        QVERIFY(filter("edges", "cine.nii.gz", "no.png").refused(1, "a PNG holds one image"));
        QVERIFY(filter("equalize", "colour.png", "no.nii").refused(1, "NIfTI takes grey"));
        QVERIFY(filter("edges", "grey.png", "no.jpg").refused(1, "must end in"));
        QVERIFY(filter("edges", "grey.png", "./grey.png").refused(1, "it is the input"));
        QVERIFY(filter("sharpen", "grey.png", "no.png").refused(2, "not 'sharpen'"));
        QVERIFY(
            filter("edges", "grey.png", "no.png", {"--tiles", "4"}).refused(2, "does not apply"));
        QVERIFY(filter("edges", "grey.png", "no.png", {"--method", "adaptive"})
                    .refused(2, "sobel or canny"));
        QVERIFY(filter("dct-encode", "grey.png", "no.dct", {"--min-psnr", "nan"})
                    .refused(2, "min-psnr"));
        QCOMPARE(QDir(folder.path()).entryList({"*no.*"}, QDir::Files | QDir::Hidden),
                 QStringList());
        QVERIFY(io::readFile(path("grey.png")) == original);
    }

    void everyFilterTakesTheCommonForms() {
        for (const QString form : {"default", "published"}) {
            QCOMPARE(filter("dct-encode", "grey.png", "form.dct", {"--form", form}).status, 0);
            for (const QString name : {"equalize", "homomorphic", "edges", "dct-decode"}) {
                const QString input = name == "dct-decode" ? "form.dct" : "grey.png";
                QCOMPARE(filter(name, input, "form.png", {"--form", form}).status, 0);
            }
        }
        QVERIFY(filter("edges", "grey.png", "no.png", {"--form", "veil"}).refused(2, "--form"));
    }

    void takesDicom() {
        SKIP_WITHOUT_DATA("dicom-formats/MR_small.dcm");
        const QString input = QString::fromStdString(test::dataPath("dicom-formats/MR_small.dcm"));
        QCOMPARE(filter("equalize", input, "dicom.png").status, 0);
        const auto image = read<std::uint16_t>("dicom.png");
        QCOMPARE(*std::max_element(image.begin(), image.end()), 65535);
    }
};

QTEST_GUILESS_MAIN(FilterTest)
#include "filter_test.moc"
