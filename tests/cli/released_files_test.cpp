// Files that users stored with release 0.1 must open whole. That release wrote everything in
// tests/data/release-0.1, both the stored files and what it read back from them, from a generated
// heart. None of them may ever change.
#include <QTemporaryDir>

#include "core/formats/files/bytes.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/methods/shape/library.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

namespace {

QString released(const QString& name) {
    return QFINDTESTDATA("../data/release-0.1/" + name);
}

/// The floats of a .nii file. Our reader takes images only, and a field has five dimensions.
std::vector<float> fieldIn(const QString& path) {
    constexpr std::size_t headerBytes = 352;
    const std::string bytes = io::readFile(path.toStdString());
    std::vector<float> values;
    for (std::size_t at = headerBytes; at + sizeof(float) <= bytes.size(); at += sizeof(float)) {
        values.push_back(io::loadBytes<float>(&bytes[at]));
    }
    return values;
}

}  // namespace

class ReleasedFilesTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

private Q_SLOTS:
    void latticesGiveTheirFields_data() {
        QTest::addColumn<QString>("lattice");
        QTest::addColumn<QString>("phase");
        QTest::addColumn<QString>("field");
        QTest::newRow("the last of a cycle of splines") << "cycle.lattice"
                                                        << "2"
                                                        << "cycle-phase-2.nii";
        QTest::newRow("a potential") << "pair.lattice"
                                     << "0"
                                     << "pair.nii";
    }

    void latticesGiveTheirFields() {
        QFETCH(QString, lattice);
        QFETCH(QString, phase);
        QFETCH(QString, field);
        const QString output = folder_.filePath(field);
        const test::CliRun run =
            test::runCli({"rebuild", released(lattice), released("cine.nii.gz"), "--phase", phase,
                          "-o", output});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        const std::vector<float> expected = fieldIn(released(field));
        const std::vector<float> rebuilt = fieldIn(output);
        QCOMPARE(expected.size(), 32U * 32 * 2 * 3);
        QCOMPARE(rebuilt.size(), expected.size());
        // The release wrote LPS components. Today's files hold RAS, which negates the first two.
        for (std::size_t i = 0; i < expected.size(); ++i)
            VERIFY_NEAR(rebuilt[i], i < expected.size() / 3 * 2 ? -expected[i] : expected[i], 1e-4);
    }

    void aShapeLibraryKeepsEveryOutline() {
        const std::string stored = io::readFile(released("wall.myoshapes").toStdString());
        const shape::Library library = shape::decodeLibrary(stored);
        QCOMPARE(library.size(), 3);
        QVERIFY(shape::encodeLibrary(library) == stored);
    }

    void aCodedCineKeepsItsPixelsAndPlace() {
        const QString output = folder_.filePath("cine.nii");
        QCOMPARE(test::runCli({"filter", "dct-decode", released("cine.dct"), "-o", output}).status,
                 0);
        const Stack expected = io::readNifti(released("cine-decoded.nii.gz").toStdString());
        const Stack decoded = io::readNifti(output.toStdString());
        QVERIFY(decoded.pixels.extent() == Extent({32, 32, 2, 3}));
        QVERIFY(decoded.pixels == expected.pixels);
        QVERIFY(decoded.geometry.nifti == expected.geometry.nifti);
        VERIFY_BETWEEN(io::phaseStepMs(expected), 1, 1000);
        VERIFY_NEAR(io::phaseStepMs(decoded), io::phaseStepMs(expected), 1e-3);
    }

    void aCodedPictureKeepsItsColoursAndAlpha() {
        const QString output = folder_.filePath("colour.png");
        QCOMPARE(
            test::runCli({"filter", "dct-decode", released("colour.dct"), "-o", output}).status, 0);
        const Raster decoded = io::readPicture(output.toStdString());
        QCOMPARE(decoded.channels(), 4);
        QVERIFY(test::samePicture(decoded,
                                  io::readPicture(released("colour-decoded.png").toStdString())));
    }
};

QTEST_GUILESS_MAIN(ReleasedFilesTest)
#include "released_files_test.moc"
