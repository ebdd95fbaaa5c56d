#include <QDir>

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "tests/dicom/series.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

const std::map<std::string, std::string> syntaxes{
    {"implicit", "1.2.840.10008.1.2"},     {"explicit", "1.2.840.10008.1.2.1"},
    {"big endian", "1.2.840.10008.1.2.2"}, {"deflate", "1.2.840.10008.1.2.1.99"},
    {"RLE", "1.2.840.10008.1.2.5"},        {"JPEG", "1.2.840.10008.1.2.4.70"},
    {"JPEG-LS", "1.2.840.10008.1.2.4.80"}, {"JPEG 2000", "1.2.840.10008.1.2.4.90"}};

Series encoded(Series series, const std::string& syntax) {
    for (DicomFile& file : series) file.syntax = syntax;
    return series;
}

const std::string firstFile = "series1-0-0.dcm";

/// Overwrites the 16-bit value of a group 28 attribute in a little-endian file.
void patchSize(std::string& bytes, std::uint16_t element, std::uint16_t value) {
    std::string tag("\x28\0", 2);
    io::appendBytes(tag, element);
    io::storeBytes(bytes.data() + bytes.find(tag) + 8, value);
}

}  // namespace

class FilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void decodesEverySyntax() {
        for (const auto& [name, syntax] : syntaxes) {
            const Study study = Folder(encoded(makeCine(2, 2), syntax)).load();
            QVERIFY2(study.stacks.at(0)->pixels == cinePixels(2, 2), name.c_str());
        }
    }

    void extendsTheSignAndRescales() {
        Series series = withTags(makeCine(1, 1), {{"PixelRepresentation", "1"},
                                                  {"BitsStored", "12"},
                                                  {"HighBit", "11"},
                                                  {"RescaleSlope", "2.5"},
                                                  {"RescaleIntercept", "-10"},
                                                  {"PhotometricInterpretation", "MONOCHROME1"}});
        series[0].pixels[0] = 0x0ffe;
        series[0].pixels[1] = 0xa004;  // an overlay in the unused bits
        const Study study = Folder(series).load();
        QCOMPARE(study.stacks.at(0)->pixels[0], -15.0F);
        QCOMPARE(study.stacks[0]->pixels[1], 0.0F);
        QVERIFY(study.stacks[0]->inverted);
    }

    void refusesWhatHoldsNoImage() {
        const Folder folder;
        VERIFY_ERROR(folder.load(), "it is empty");
        VERIFY_ERROR(load::loadStudy(folder.path("absent")), "absent");
        folder.write("notes.txt", "hello");
        VERIFY_ERROR(folder.load(), "no DICOM image could be read (the first file: it is not a");
        VERIFY_ERROR(load::loadStudy(folder.path("notes.txt")), "notes.txt: it is not a DICOM");
    }

    void noticesACutAnywhere() {
        for (const auto& [name, syntax] : syntaxes) {
            const Folder folder(encoded(makeCine(1, 1), syntax));
            const std::string whole = folder.read(firstFile);
            // A deflated file's last bytes only close its stream.
            for (std::size_t kept = 1; kept + 4 < whole.size(); kept += 3) {
                folder.write(firstFile, whole.substr(0, kept));
                const QString said = errorOf([&] { load::loadStudy(folder.path(firstFile)); });
                QVERIFY2(said.contains("truncated"),
                         concat(name, " at ", kept, ": ", said.toStdString()).c_str());
            }
        }
    }

    void refusesHugeClaims() {
        for (const char* name : {"explicit", "RLE", "JPEG", "JPEG-LS", "JPEG 2000"}) {
            const Folder folder(encoded(makeCine(1, 1), syntaxes.at(name)));
            std::string bytes = folder.read(firstFile);
            for (const std::uint16_t side : {65535, 20000}) {
                patchSize(bytes, 0x10, side);
                patchSize(bytes, 0x11, side);
                folder.write(firstFile, bytes);
                VERIFY_ERROR(folder.load(), "too large");
            }
        }
        VERIFY_ERROR(Folder(withTags(makeCine(1, 1), {{"NumberOfFrames", "2000000000"}})).load(),
                     "too large");
    }

    void refusesPixelsThatContradictTheHeader() {
        for (const char* name : {"explicit", "RLE", "JPEG", "JPEG-LS", "JPEG 2000"}) {
            const Folder folder(encoded(makeCine(1, 1), syntaxes.at(name)));
            std::string bytes = folder.read(firstFile);
            patchSize(bytes, 0x10, 60);
            folder.write(firstFile, bytes);
            QVERIFY2(!errorOf([&] { folder.load(); }).isEmpty(), name);
        }
    }

    void refusesEndlessNesting() {
        const std::string level(
            "\x08\0\x40\x11SQ\0\0\xff\xff\xff\xff\xfe\xff\0\xe0\xff\xff\xff\xff", 20);
        std::string bytes("\x08\0\x05\0CS\0\0", 8);
        for (int i = 0; i < 100000; ++i) bytes += level;
        const Folder folder;
        folder.write("nested", bytes);
        VERIFY_ERROR(folder.load(), "nest too deeply");
    }

    void walksLoopsPipesAndDeepFoldersSafely() {
        const Folder folder(makeCine());
        std::string deep;
        for (int level = 0; level < 40; ++level) deep += "d/";
        folder.write(deep + "file", "");
        QCOMPARE(symlink("..", folder.path("d/loop").c_str()), 0);
        QCOMPARE(symlink("nowhere", folder.path("link").c_str()), 0);
        QCOMPARE(mkfifo(folder.path("pipe").c_str(), 0600), 0);
        const Study study = folder.load();
        QVERIFY(study.stacks.at(0)->pixels == cinePixels());
        QCOMPARE(study.skipped.size(), 3U);
        QCOMPARE(study.skipped[0].reason, "more than 32 folders deep");
        QCOMPARE(study.skipped[2].reason, "not a regular file");
    }

    void refusesBadZips() {
        const Folder folder(makeCine(1, 1));
        const std::string path = folder.zip({{"a.dcm", folder.read(firstFile)}});
        const std::string whole = folder.read("study.zip");
        const auto patched = [&](std::size_t offset, std::uint32_t value) {
            std::string bytes = whole;
            io::storeBytes(bytes.data() + bytes.rfind("PK\1\2") + offset, value);
            return bytes;
        };
        constexpr std::size_t checksumAt = 16;
        constexpr std::size_t sizeAt = 24;
        for (const auto& [bytes, cause] :
             {std::pair(whole.substr(0, whole.size() / 2), "truncated"),
              std::pair(patched(checksumAt, 1), "damaged"),
              std::pair(patched(sizeAt, 300), "damaged"),
              std::pair(patched(sizeAt, 1U << 30), "would expand to more than 128 MiB")}) {
            folder.write("study.zip", bytes);
            VERIFY_ERROR(load::loadStudy(path), cause);
        }
    }

    void reportsProgressAndCancels() {
        const Folder folder(makeCine());
        std::vector<double> shares;
        load::loadStudy(folder.path(), [&](double share) {
            shares.push_back(share);
            return true;
        });
        QVERIFY(shares.size() > 10 && std::is_sorted(shares.begin(), shares.end()));
        QCOMPARE(shares.back(), 1.0);
        VERIFY_ERROR(load::loadStudy(folder.path(), [](double share) { return share < 0.3; }),
                     "cancelled");
    }

    void writesACineThatReadsBack() {
        Stack stack =
            *Folder(withTags(makeCine(), {{"PixelSpacing", R"(2\1.25)"}})).load().stacks[0];
        stack.heartRateBpm = 72;
        stack.subject = {"Zoë", "7", "", "20240101", 171, 64.5};
        const Folder folder;
        dicom::writeCine(stack, folder.path());
        const Stack back = *folder.load().stacks.at(0);
        QVERIFY(back.pixels == stack.pixels);
        QCOMPARE(warningsOf(back), "");
        QCOMPARE(back.geometry.spacing.y, 2.0);
        VERIFY_NEAR(
            length(back.geometry.toPatient({7, 5}, 3) - stack.geometry.toPatient({7, 5}, 3)), 0,
            1e-6);
        QCOMPARE(back.phaseTimesMs, stack.phaseTimesMs);
        QCOMPARE(back.heartRateBpm, 72.0);
        QCOMPARE(back.subject.patientName, "Zoë");
        VERIFY_NEAR(back.subject.heightCm.value_or(0), 171, 1e-9);

        for (float& value : stack.pixels) value = value / 7 - 100;
        dicom::writeCine(stack, folder.path());
        VERIFY_NEAR(folder.load().stacks.at(0)->pixels(3, 2, 1, 4), stack.pixels(3, 2, 1, 4),
                    0.005);
        VERIFY_ERROR(dicom::writeCine(stack, folder.path("absent")), "cannot write");
    }

    void matchesPydicomOnEveryEncoding() {
        SKIP_WITHOUT_DATA("dicom-formats");
        int compared = 0;
        for (std::string line : split(io::readFile(dataPath("dicom-formats/expected.csv")), '\n')) {
            std::erase(line, '\r');
            const std::vector<std::string> cells = split(line, ',');
            if (!cells[0].ends_with(".dcm")) continue;
            const std::string path = dataPath("dicom-formats/" + cells[0]);
            if (cells[1] != "grey" && cells[1] != "colour") {
                VERIFY_ERROR(load::loadStudy(path), "not an image");
                continue;
            }
            Volume<float> pixels = load::loadStudy(path).stacks.at(0)->pixels;
            QCOMPARE(concat(cells[0], pixels.rows(), ',', pixels.columns(), ',',
                            pixels.slices() * pixels.phases()),
                     concat(cells[0], cells[2], ',', cells[3], ',', cells[4]));
            if (cells[1] == "colour") continue;
            // Decoders of lossy JPEG may differ in their rounding.
            const bool lossy = cells[0] == "JPGExtended.dcm";
            const double found[] = {quantile(pixels, 0), quantile(pixels, 1), mean(pixels)};
            for (int i = 0; i < 3; ++i) {
                QVERIFY2(std::abs(found[i] - parseNumber(cells[5 + i]).value_or(NAN)) <
                             (lossy ? 0.02 : 0.001),
                         concat(line, ": found ", found[i]).c_str());
            }
            ++compared;
        }
        QVERIFY(compared > 0);
    }

    void loadsRealStudies() {
        SKIP_WITHOUT_DATA("sunnybrook");
        SKIP_WITHOUT_DATA("siemens-study");
        const QDir sunnybrook(QString::fromStdString(dataPath("sunnybrook")));
        for (const QFileInfo& patient :
             sunnybrook.entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            const Study study = load::loadStudy(patient.filePath().toStdString());
            QCOMPARE(study.stacks.size(), 1U);
            const Stack& stack = *study.stacks[0];
            QCOMPARE(stack.view, CardiacView::ShortAxis);
            QCOMPARE(stack.phaseTimesMs.size(), 20U);
            QCOMPARE(std::ssize(stack.sources),
                     QDir(patient.filePath() + "/dicom").entryList(QDir::Files).size());
            VERIFY_BETWEEN(stack.geometry.spacing.z, 7.99, 10.01);
            VERIFY_BETWEEN(stack.heartRateBpm.value_or(0), 40, 120);
            QCOMPARE(warningsOf(stack), "");
        }
        const Study study = load::loadStudy(dataPath("siemens-study"));
        QCOMPARE(study.stacks.size(), 6U);
        QCOMPARE(study.stacks[0]->pixels.extent(), (Extent{256, 208, 6, 25}));
        VERIFY_NEAR(study.stacks[0]->geometry.spacing.z, 17.7, 0.01);
        for (const auto& stack : study.stacks) {
            QCOMPARE(stack->view,
                     stack == study.stacks[0] ? CardiacView::ShortAxis : CardiacView::LongAxis);
            QCOMPARE(warningsOf(*stack), "");
        }
    }

    void infoListsStacksAndSkippedFiles() {
        const Folder folder(withTags(makeCine(), {{"PixelSpacing", R"(2\1.25)"}}) +
                            makeCine(1, 1, 2));
        folder.write("notes.txt", "hello");
        const QString path = QString::fromStdString(folder.path());
        const CliRun run = runCli({"info", path, "--json"});
        QCOMPARE(run.err, "");
        const QJsonObject reply = run.json();
        const QJsonValue first = reply["stacks"][0];
        QCOMPARE(QList<int>({first["columns"].toInt(), first["rows"].toInt(),
                             first["slices"].toInt(), first["phases"].toInt()}),
                 QList<int>({8, 6, 4, 5}));
        QCOMPARE(first["spacing_mm"][0].toDouble(), 1.25);
        QCOMPARE(first["description"].toString(), "cine");
        QCOMPARE(reply["stacks"][1]["phases"].toInt(), 1);
        QCOMPARE(reply["skipped"][0]["file"].toString(), "notes.txt");
        QVERIFY(runCli({"info", path, "--stack", "1"})
                    .out.startsWith("Stack 1: cine\n  8 x 6 pixels, 1 slice,"));
    }

    void convertKeepsPixelsAndPlace() {
        const Folder folder(withTags(makeCine(), {{"PixelSpacing", R"(2\1.25)"}}) +
                            makeCine(1, 1, 2));
        const Folder results;
        const QString input = QString::fromStdString(folder.path());
        const QString output = QString::fromStdString(results.path("cœur.nii.gz"));
        QCOMPARE(runCli({"convert", input, "-o", output}).status, 0);
        const Stack back = *load::loadStudy(output.toStdString()).stacks.at(0);
        QVERIFY(back.pixels == cinePixels());
        const PatientPoint corner = folder.load().stacks[0]->geometry.toPatient({7, 5}, 3);
        VERIFY_NEAR(length(back.geometry.toPatient({7, 5}, 3) - corner), 0, 1e-3);
        QCOMPARE(runCli({"convert", input, "--stack", "1", "-o", output}).status, 0);
        QVERIFY(io::readNifti(output.toStdString()).pixels == cinePixels(1, 1));
    }

    void commandsFailInOneLineAndLeaveNothing() {
        const Folder folder(makeCine(1, 1));
        const Folder results;
        const QString input = QString::fromStdString(folder.path(firstFile));
        const QString empty = QString::fromStdString(results.path());
        const QString output = empty + "out.nii.gz";
        QVERIFY(runCli({"info", empty}).refused(1, "empty"));
        QVERIFY(runCli({"convert", input}).refused(2, "-o is required"));
        QVERIFY(runCli({"convert", input, "--stack", "-1", "-o", output}).refused(2, "--stack"));
        QVERIFY(runCli({"convert", input, "--stack", "1", "-o", output}).refused(1, "no stack 1"));
        QVERIFY(runCli({"convert", input, "-o", empty + "absent/out.nii"}).refused(1, "absent"));
        folder.write(firstFile, folder.read(firstFile).substr(0, 500));
        QVERIFY(runCli({"convert", input, "-o", output}).refused(1, "it is truncated"));
        QVERIFY(QDir(empty).isEmpty(QDir::Files | QDir::Hidden));
    }
};

QTEST_GUILESS_MAIN(FilesTest)
#include "files_test.moc"
