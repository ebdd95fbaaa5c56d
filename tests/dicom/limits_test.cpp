#include "core/formats/files/limits.hpp"

#include <unistd.h>

#include <QDirIterator>
#include <QJsonArray>
#include <QRandomGenerator>
#include <QScopeGuard>
#include <QtEndian>

#include "core/formats/files/bytes.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/work/project/project.hpp"
#include "tests/dicom/series.hpp"
#include "tests/support/full_disk.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/project_bytes.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

/// Noise, so that a gzip of it is about that long.
std::string filler(std::size_t bytes) {
    std::string noise(bytes, '\0');
    QRandomGenerator random(1);
    for (char& byte : noise) byte = static_cast<char>(random.generate());
    return noise;
}

std::string niftiOf(std::array<std::int16_t, 4> sides, float offset = 352) {
    std::string bytes =
        io::encodeNifti(".nii", LabelVolume({2, 2, 2, 2}), Geometry::regular({}, 2));
    io::storeBytes(&bytes[42], sides);
    io::storeBytes(&bytes[108], offset);
    return bytes;
}

std::string pngOf(quint32 columns, quint32 rows) {
    std::string bytes = io::encodePicture(".png", test::pictureOf(Volume<std::uint8_t>({2, 2})));
    qToBigEndian(columns, &bytes[16]);
    qToBigEndian(rows, &bytes[20]);
    qToBigEndian(io::checksum(bytes.substr(12, 17)), &bytes[29]);
    return bytes;
}

/// Deflated pages that all point at the same few bytes.
std::string tiffOf(std::uint32_t side, int pages, std::uint32_t tile = 0) {
    std::map<std::uint16_t, std::uint32_t> tags{
        {256, side}, {257, side}, {258, 8}, {259, 8}, {262, 1}};
    if (tile > 0) tags.insert({{322, tile}, {323, tile}, {324, 8}, {325, 8}});
    if (tile == 0) tags.insert({{273, 8}, {279, 8}});
    std::string bytes("II*\0", 4);
    for (int page = 0; page < pages; ++page) {
        io::appendBytes<std::uint32_t>(bytes, bytes.size() + 4);
        io::appendBytes<std::uint16_t>(bytes, tags.size());
        for (const auto& [tag, value] : tags) {
            io::appendBytes(bytes, std::array<std::uint32_t, 3>{tag | 4U << 16, 1, value});
        }
    }
    return bytes + std::string(4, '\0');
}

/// A file of that many frames of one pixel.
Series tinyFrames(int frames) {
    Series series = withTags(makeCine(1, 1),
                             {{"Rows", "1"}, {"Columns", "1"}, {"NumberOfFrames", concat(frames)}});
    series[0].pixels.assign(frames, 1);
    return series;
}

std::map<QString, std::string> contentsOf(const std::string& folder) {
    std::map<QString, std::string> files;
    for (QDirIterator all(folder.c_str(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
         all.hasNext();) {
        const QString path = all.next();
        files[path] = io::readFile(path.toStdString());
    }
    return files;
}

}  // namespace

class LimitsTest : public QObject {
    Q_OBJECT

    Folder scratch_;

    void open(const std::string& name, const std::string& bytes) const {
        scratch_.write(name, bytes);
        load::loadStudy(scratch_.path(name));
    }
    QString at(const std::string& name) const {
        return QString::fromStdString(scratch_.path(name));
    }

private Q_SLOTS:
    void nifti() {
        VERIFY_ERROR(open("a.nii", niftiOf({2, 2, 300, 300})), "65536 frames");
        VERIFY_ERROR(open("a.nii", niftiOf({2048, 2048, 257, 1})), "too large");
        VERIFY_ERROR(open("a.nii.gz", io::gzipped(niftiOf({1024, 1024, 257, 1}) + filler(300000))),
                     "would expand to 1024 x 1024 x 257");
        VERIFY_ERROR(open("a.nii", niftiOf({2, 2, 2, 2}, 2e7F)), "the limit is 16777216");
        VERIFY_ERROR(
            open("a.nii.gz", io::gzipped(niftiOf({2, 2, 2, 2}) + std::string(17 << 20, 0))),
            "more than its header says");
        open("a.nii.gz", io::gzipped(niftiOf({2, 2, 2, 2}) + "padding"));
    }

    void whatWeWriteStaysWithinTheExpansionLimit() {
        const std::string blank(io::samplesOfAnyFile + 1, 0);
        QVERIFY(blank.size() < io::maxSamplesPerByte * io::deflated(blank).size());
    }

    void pictures() {
        VERIFY_ERROR(open("a.png", pngOf(32769, 1)), "32768 pixels a side");
        VERIFY_ERROR(open("a.png", pngOf(20000, 20000)), "too short");
        VERIFY_ERROR(open("a.png", pngOf(20000, 20000) + filler(400000)), "would expand");
        VERIFY_ERROR(open("a.tif", tiffOf(32769, 1)), "32768 pixels a side");
        VERIFY_ERROR(open("a.tif", tiffOf(20000, 1)), "would expand");
        VERIFY_ERROR(open("a.tif", tiffOf(4096, 17)), "would expand to 4096 x 4096 x 17");
        VERIFY_ERROR(open("a.tif", tiffOf(1, 65537)), "65536 frames");
        VERIFY_ERROR(open("a.tif", tiffOf(16, 1, 32768)), "tiles are too large");
    }

    void projects() {
        const std::string path = scratch_.path("p.myofield");
        const work::Exam exam{{{.images = project::referTo({Volume<float>({5, 3, 2, 3})})}}};
        const std::string json = parseJson(manifestOf(project::encodeProject(path, exam))).dump();
        const auto read = [&](const std::string& from, const std::string& to,
                              const std::string& mask = "") {
            std::string changed = json;
            changed.replace(changed.find(from), from.size(), to);
            scratch_.write("p.myofield", projectOf(changed, mask, ""));
            project::readProject(path);
        };
        read("[5,3,2,3]", "[5, 3, 2, 4]");
        VERIFY_ERROR(read("[5,3,2,3]", "[32769, 3, 2, 3]"), "too large");
        VERIFY_ERROR(read("[5,3,2,3]", "[5, 3, 300, 300]"), "65536 frames");
        VERIFY_ERROR(read("[5,3,2,3]", "[1024, 1024, 257, 1]", filler(300000)), "would expand");
        VERIFY_ERROR(read("null", std::string(2000001, '[')), "more than 2000000 values");
        VERIFY_ERROR(read("null", std::string(40, '[') + std::string(40, ']')),
                     "nested too deeply");
        std::string members = "{";
        for (int i = 0; i < 1001; ++i) members += concat('"', i, "\": 0,");
        VERIFY_ERROR(read("{", members), "more than 1000 members");
        QVERIFY(QFile::resize(path.c_str(), qint64{257} << 20));
        VERIFY_ERROR(project::readProject(path), "larger than 256 MiB");
        QFile::remove(path.c_str());
    }

    void dicomFramesAndBytes() {
        VERIFY_ERROR(Folder(tinyFrames(65537)).load(), "65536 frames");
        const Folder many(tinyFrames(63000));
        const std::string first = makeCine(1, 1)[0].name;
        for (const char* copy : {"b", "c", "d"}) many.write(copy, many.read(first));
        VERIFY_ERROR(many.load(), "more than 250000 frames");
        // Below the limit, what was only counted at first is read as well.
        const Folder large(tinyFrames(32000) + withTags(makeCine(4, 5, 2), {{"PatientID", "B"}}));
        const Study study = load::loadStudy(large.path(), {}, 1);
        QVERIFY(study.stacks.at(0)->pixels == cinePixels());
        QCOMPARE(study.stacks.at(1)->pixels.size(), 32000U);
        QVERIFY(QFile::resize(many.path("b").c_str(), (qint64{2} << 30) + 1));
        VERIFY_ERROR(load::loadStudy(many.path("b")), "larger than 2 GiB");
    }

    void dicomPixelsInAll() {
        // Each claims 2^27 pixels in a few bytes, which is just within the limit for one file.
        Series series = makeCine(9, 1);
        for (DicomFile& file : series) file.syntax = "1.2.840.10008.1.2.4.90";
        const Folder folder(series);
        for (const DicomFile& file : series) {
            std::string bytes = folder.read(file.name);
            for (const auto& [element, value] : std::map<std::uint16_t, std::uint16_t>{
                     {0x10, 8192}, {0x11, 16384}, {0x100, 8}, {0x101, 8}}) {
                std::string tag("\x28\0", 2);
                io::appendBytes(tag, element);
                io::storeBytes(&bytes[bytes.find(tag) + 8], value);
            }
            folder.write(file.name, bytes);
        }
        VERIFY_ERROR(folder.load(), "more than 1073741824 pixels");
    }

    void dicomStacks() {
        const Folder folder(withTags(makeCine(1, 1), {{"PatientID", "P0000"}}));
        const std::string one = folder.read(makeCine(1, 1)[0].name);
        std::map<std::string, std::string> files;
        for (int i = 1000; i < 1000 + 4097; ++i) {
            (files[concat(i)] = one).replace(one.find("P0000") + 1, 4, concat(i));
        }
        VERIFY_ERROR(load::loadStudy(folder.zip(files)), "more than 4096 stacks");
    }

    void filesAndDepth() {
        const Folder folder(makeCine(1, 1));
        const std::string image = folder.read(makeCine(1, 1)[0].name);
        std::string deepest;
        for (int level = 0; level < 32; ++level) deepest += "d/";
        const Study study =
            load::loadStudy(folder.zip({{deepest + "a", image}, {deepest + "d/b", image}}));
        QCOMPARE(study.skipped.size(), 1U);
        QCOMPARE(study.skipped[0].reason, "more than 32 folders deep");

        std::map<std::string, std::string> files;
        for (int i = 0; i <= 100000; ++i) files[concat(i, '/')];
        VERIFY_ERROR(load::loadStudy(folder.zip(files)), "more than 100000 files and folders");
    }

    void linksThatLoop() {
        const Folder cohort(withTags(makeCine(5, 5, 2), {{"PatientID", "another"}}));
        const Folder own(makeCine());
        for (const DicomFile& file : makeCine())
            cohort.write("a/b/" + file.name, own.read(file.name));
        QCOMPARE(symlink("../..", cohort.path("a/b/up").c_str()), 0);
        QCOMPARE(symlink("self", cohort.path("a/b/self").c_str()), 0);
        const Study study = load::loadStudy(cohort.path("a/b"));
        QCOMPARE(study.stacks.size(), 1U);
        QVERIFY(study.stacks[0]->pixels == cinePixels());
        VERIFY_ERROR(load::loadStudy(cohort.path("a/b/self")), "symbolic links");
        VERIFY_ERROR(project::writeProject(cohort.path("a/b/self"), {}), "symbolic links");
    }

    void manyDamagedFilesGiveFewWarnings() {
        const Folder folder(makeCine());
        for (int i = 0; i < 50; ++i) folder.write(concat(i, ".dcm"), "");
        const Study study = folder.load();
        QCOMPARE(study.skipped.size(), 50U);
        QCOMPARE(study.stacks[0]->warnings.size(), 1U);
        QCOMPARE(study.stacks[0]->warnings.back(),
                 "Skipped 50 damaged files, which the list of skipped files names.");
    }

    void aZipWritesNothing() {
        const Folder source(makeCine(1, 1));
        const Folder around;
        const std::string image = source.read(makeCine(1, 1)[0].name);
        around.write("victim", "precious");
        around.write("in/study.zip", io::readFile(source.zip({{"../victim", image},
                                                              {"..\\victim", image},
                                                              {around.path("absolute"), image}})));
        const auto before = contentsOf(around.path());
        QCOMPARE(runCli({"convert", around.path("in/study.zip").c_str(), "-o", at("z.nii")}).status,
                 0);
        QVERIFY(contentsOf(around.path()) == before);
    }

    void textStaysTextOnTheTerminal() {
        const Folder folder(
            withTags(makeCine(), {{"SpecificCharacterSet", "ISO_IR 192"},
                                  {"SeriesDescription", "é\x1b[2J\u009b\u202e\a"}}));
        folder.write("a\x1b]0;x\a\nStack 9: forged\r.dcm", "");
        const std::string notUtf8 = folder.path("not\xffutf8");
        QCOMPARE(symlink("nowhere", notUtf8.c_str()), 0);
        const auto beyondQt = qScopeGuard([&] { unlink(notUtf8.c_str()); });
        const QString input = folder.path().c_str();
        const QRegularExpression unsafe(
            "[\\x00-\\x09\\x0b-\\x1f\\x7f-\\x9f\\x{202e}\\x{fffd}]|^Stack 9",
            QRegularExpression::MultilineOption);
        for (const QStringList& words : {QStringList{"info", input},
                                         {"info", input, "--json"},
                                         {"convert", input, "-o", at("\x1b[31m.nii")},
                                         {"info", at("\x1b[31m\nStack 9")}}) {
            const CliRun run = runCli(words);
            QString said = run.out + run.err;
            // JSON has U+FFFD for a byte that is not UTF-8. The byte itself would not parse below.
            if (words.contains("--json")) said.remove(QChar::ReplacementCharacter);
            QVERIFY2(!said.isEmpty() && !said.contains(unsafe), qPrintable(said));
        }
        const QJsonObject listed = runCli({"info", input, "--json"}).json();
        QCOMPARE(listed["stacks"][0]["description"].toString(), "é?[2J???");
        QCOMPARE(listed["skipped"][1]["file"].toString(), "a\x1b]0;x\a\nStack 9: forged\r.dcm");

        Series wordy = withTags(makeCine(1, 1), {{"SeriesDescription", std::string(100000, 'x')}});
        wordy[0].syntax = "1.2.840.10008.1.2";
        QCOMPARE(Folder(wordy).load().stacks[0]->description, std::string(1024, 'x'));
    }

    void aFullDiskLosesNoEarlierWork() {
        const Folder work;
        const auto in = [&](const std::string& name) {
            return QString::fromStdString(work.path(name));
        };
        const QStringList phantom{"phantom",    "--size=64", "--slices=6",
                                  "--phases=3", "-o",        in("p")};
        std::vector<QStringList> commands{phantom,
                                          {"analyze", in("p/dicom"), "-o", in("r"), "--model=none"},
                                          {"convert", in("p/dicom"), "-o", in("c.nii.gz")}};
        for (const std::string name :
             {"nifti.nii", "seg.dcm", "rtstruct.dcm", "stl.stl", "csv.csv"}) {
            commands.push_back({"export", in("r/study.myofield"), "--format",
                                name.substr(0, name.find('.')).c_str(), "-o", in(name)});
        }
        for (const QStringList& command : commands) QCOMPARE(runCli(command).status, 0);
        const auto before = contentsOf(work.path());
        const auto refusedWithin = [&](std::size_t bytes, const QStringList& command) {
            const FullDisk full(bytes);
            return runCli(command);
        };
        for (const QStringList& command : commands) {
            QVERIFY2(refusedWithin(200, command).refused(1, "File too large"),
                     qPrintable(command.join(' ')));
        }
        // Here only the largest file finds no room.
        QVERIFY(refusedWithin(work.read("r/report.pdf").size() * 3 / 4,
                              commands[1] + QStringList{"--height=190", "--weight=90"})
                    .refused(1, "File too large"));
        QVERIFY(contentsOf(work.path()) == before);
    }
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "limits_test.moc"
