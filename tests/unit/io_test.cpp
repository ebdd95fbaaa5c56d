#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QDir>
#include <QScopeGuard>
#include <QTemporaryDir>

#include <csignal>

#include "core/base/contours.hpp"
#include "core/base/outlines.hpp"
#include "core/formats/csv/csv.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/interruption.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/nifti/nifti_geometry.hpp"
#include "core/formats/nifti/nifti_header.hpp"
#include "core/formats/pictures/overlay.hpp"
#include "core/formats/pictures/picture.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::io;

namespace {

template <class T>
Volume<T> ramp(Extent extent) {
    Volume<T> volume(extent);
    for (std::size_t i = 0; i < volume.size(); ++i) volume[i] = static_cast<T>(i * 259 % 60001);
    return volume;
}

Geometry obliqueGeometry(const std::vector<double>& positions, double shear = 0) {
    Geometry geometry{.spacing = {1.25, 1.5, 8}, .oriented = true};
    geometry.xDirection = normalised({0.6, 0.65, 0.1});
    geometry.yDirection = normalised(cross({-0.6, 0.6, 0.45}, geometry.xDirection));
    for (const double at : positions) {
        geometry.origins.push_back(PatientPoint{-30, 12, 70} + at * geometry.normal() +
                                   at * shear * geometry.xDirection);
    }
    return geometry;
}

}  // namespace

class IoTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;

    std::string at(const char* name) const { return folder_->filePath(name).toStdString(); }
    QStringList listing() const {
        return QDir(folder_->path())
            .entryList(QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot);
    }
    std::string saved(const char* name, const std::string& bytes) const {
        test::overwrite(at(name), bytes);
        return at(name);
    }

private Q_SLOTS:
    void init() { folder_ = std::make_unique<QTemporaryDir>(); }

    void replacingKeepsLinksAndPermissions() {
        writeFile(at("real"), "old");
        ::chmod(at("real").c_str(), 0600);
        QVERIFY(QFile::link("real", folder_->filePath("link")));
        writeFile(at("link"), "new");
        QCOMPARE(readFile(at("real")), "new");
        QVERIFY(!QFile::permissions(folder_->filePath("real")).testFlag(QFile::ReadOther));
        QCOMPARE(listing(), QStringList({"link", "real"}));
    }

    void unwritablePlacesAreNamed() {
        writeFile(at("file"), "");
        QCOMPARE(::mkfifo(at("pipe").c_str(), 0600), 0);
        VERIFY_ERROR(checkWritable(at("absent/x")), "folder does not exist");
        VERIFY_ERROR(checkWritable(at("")), "it is a folder");
        VERIFY_ERROR(writeFile(at("pipe"), "x"), "not a regular file");
        VERIFY_ERROR(readFile(at("pipe")), "not a regular file");
        VERIFY_ERROR(checkFolderWritable(at("file/below")), "is not a folder");
        VERIFY_ERROR(checkNiftiOutput(at("mask.txt")), ".nii.gz");
        checkFolderWritable(at("new/deep"));
        QCOMPARE(listing(), QStringList({"file", "pipe"}));
    }

    void aWriteThatRunsOutOfRoomKeepsTheOldFile() {
        writeFile(at("kept"), "old");
        rlimit before{};
        ::getrlimit(RLIMIT_FSIZE, &before);
        QString said;
        {
            const auto restore = qScopeGuard([&] { ::setrlimit(RLIMIT_FSIZE, &before); });
            const rlimit small{100, before.rlim_max};
            ::setrlimit(RLIMIT_FSIZE, &small);
            said = test::errorOf([&] { writeFile(at("kept"), std::string(1000, 'x')); });
        }
        QVERIFY(said.startsWith("cannot write"));
        QCOMPARE(readFile(at("kept")), "old");
        QCOMPARE(listing(), QStringList{"kept"});
    }

    void aSetThatFailsHalfWayIsUndone() {
        writeFile(at("first"), "old");
        {
            OutputSet output;
            output.add(at("first"), "new");
            output.add(at("second"), "new");
            output.add(at("blocked"), "new");
            writeFile(output.stageFolder(at("made/below")) + "/inner", "new");
            QDir(folder_->path()).mkdir("blocked");
            VERIFY_ERROR(output.commit(), "blocked");
        }
        QCOMPARE(readFile(at("first")), "old");
        QCOMPARE(listing(), QStringList({"blocked", "first"}));
    }

    void niftiKeepsEveryVoxelInPlace() {
        const Volume<float> volume = ramp<float>({7, 5, 4, 3});
        for (const Geometry& geometry :
             {obliqueGeometry({0, 8, 16, 24}), obliqueGeometry({0, -8, -16, -24}),
              obliqueGeometry({0, 8, 16, 24}, 0.2), obliqueGeometry({0, 8, 24, 32})}) {
            writeNifti(at("a.nii.gz"), volume, geometry, 40);
            const Stack stack = readNifti(at("a.nii.gz"));
            QVERIFY(stack.pixels == volume);
            QCOMPARE(stack.phaseTimesMs, std::vector<double>({0, 40, 80}));
            for (int slice = 0; slice < 4; ++slice) {
                VERIFY_NEAR(length(stack.geometry.toPatient({6, 4}, slice) -
                                   geometry.toPatient({6, 4}, slice)),
                            0, 1e-3);
                VERIFY_NEAR(stack.geometry.voxelMl(slice), geometry.voxelMl(slice), 1e-6);
            }
            writeNifti(at("b.nii"), ramp<std::uint8_t>({7, 5, 4}), stack.geometry);
            QVERIFY(readNifti(at("b.nii")).geometry.nifti == stack.geometry.nifti);
            QVERIFY(readNiftiLabels(at("b.nii")) == ramp<std::uint8_t>({7, 5, 4}));
        }
    }

    void displacementsAreInPatientMillimetres() {
        const Geometry geometry = obliqueGeometry({0, 8});
        const Extent extent{3, 2, 2};
        const std::string bytes =
            encodeDisplacement(".nii", Volume<float>(extent, 2), Volume<float>(extent, -1),
                               Volume<float>(extent, 1), geometry);
        using Dim = std::array<std::int16_t, 6>;
        QVERIFY(loadBytes<Dim>(&bytes[40]) == Dim({5, 3, 2, 2, 1, 3}));
        QCOMPARE(loadBytes<std::int16_t>(&bytes[68]), 1006);
        const auto component = [&](std::size_t axis) {
            return loadBytes<float>(&bytes[352 + 4 * axis * extent.size()]);
        };
        const PatientPoint moved =
            geometry.origins[0] + Vector3{-component(0), -component(1), component(2)};  // from RAS
        VERIFY_NEAR(length(moved - geometry.toPatient({2, -1}, 1)), 0, 1e-5);
    }

    void displacementsHaveBothForms() {
        const Volume<float> zero({3, 2, 2});
        for (const double depth : {8.0, -8.0}) {
            Geometry geometry = obliqueGeometry({0, depth});
            const NiftiGeometry both = toNiftiGeometry(geometry, 0);
            NiftiGeometry sformOnly = both;
            sformOnly.qformCode = 0;
            sformOnly.pixdim[0] = 1;
            sformOnly.quaternion = sformOnly.qoffset = {};
            NiftiGeometry qformOnly = both;
            qformOnly.sformCode = 0;
            qformOnly.sform = {};
            for (const NiftiGeometry& given : {sformOnly, qformOnly}) {
                geometry.nifti = given;
                const NiftiGeometry found =
                    parseNiftiHeader(encodeDisplacement(".nii", zero, zero, zero, geometry))
                        .geometry;
                QVERIFY(found.qformCode == 1 && found.sformCode == 1);
                QVERIFY(found.pixdim == both.pixdim && found.qoffset == both.qoffset);
                for (int i = 0; i < 3; ++i)
                    VERIFY_NEAR(found.quaternion[i], both.quaternion[i], 1e-5);
                for (int i = 0; i < 12; ++i) VERIFY_NEAR(found.sform[i], both.sform[i], 1e-4);
            }
        }
    }

    void anInterruptLeavesNothing() {
        const QTemporaryDir empty;
        const std::string out = empty.filePath("out").toStdString();
        const pid_t child = ::fork();
        if (child == 0) {
            std::signal(SIGTERM, SIG_DFL);
            deferInterruptsWhileWriting();
            try {
                OutputSet outputs;
                outputs.addFolder(out);
                outputs.add(out + "/first", "1");
                std::raise(SIGTERM);
                outputs.add(out + "/second", "2");
                outputs.commit();
            } catch (const Error&) {
                ::_exit(1);
            }
            ::_exit(0);
        }
        int status = 0;
        QCOMPARE(::waitpid(child, &status, 0), child);
        QVERIFY(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
        QVERIFY(!QFile::exists(empty.filePath("out")));
    }

    void brokenNiftiIsRefused() {
        const Volume<float> volume = ramp<float>({9, 8, 2});
        const std::string good = encodeNifti(".nii", volume, Geometry::regular({}, 2));
        const auto changed = [&](std::size_t offset, auto value) {
            std::string bytes = good;
            storeBytes(&bytes[offset], value);
            return bytes;
        };
        const std::string packed = gzipped(good);
        VERIFY_ERROR(readNifti(saved("a.nii", "")), "empty");
        VERIFY_ERROR(readNifti(saved("a.nii", good.substr(0, 200))), "truncated");
        VERIFY_ERROR(readNifti(saved("a.nii", good.substr(0, good.size() - 1))), "truncated");
        VERIFY_ERROR(readNifti(saved("a.nii.gz", packed.substr(0, packed.size() - 3))),
                     "truncated");
        using Sides = std::array<std::int16_t, 3>;
        VERIFY_ERROR(readNifti(saved("a.nii", changed(42, Sides{32000, 32000, 32000}))),
                     "too large");
        VERIFY_ERROR(readNifti(saved("a.nii.gz", gzipped(changed(42, Sides{1000, 1000, 1000})))),
                     "too short");
        VERIFY_ERROR(readNifti(saved("a.nii", changed(70, std::int16_t{32}))), "datatype 32");
        VERIFY_ERROR(readNifti(saved("a.nii", changed(80, NAN))), "voxel size");
        VERIFY_ERROR(readNifti(saved("a.nii", changed(352 + 4 * (72 + 11), NAN))),
                     "pixel 2,1 of frame 1 is NaN");
        VERIFY_ERROR(readNiftiLabels(saved("a.nii", good)), "whole numbers");
    }

    void picturesKeepTheirSamples() {
        for (int channels = 1; channels <= 4; ++channels) {
            const Extent page{37, 71, 1, channels};
            for (const Raster& picture : {test::pictureOf(ramp<std::uint8_t>(page)),
                                          test::pictureOf(ramp<std::uint16_t>(page))}) {
                for (const char* name : {"a.png", "a.TIF"}) {
                    writePicture(at(name), picture);
                    QVERIFY(test::samePicture(readPicture(at(name)), picture));
                }
            }
        }
        const Volume<float> pages = ramp<float>({11, 7, 3});
        writePicture(at("a.tiff"), test::pictureOf(pages));
        QVERIFY(readPictureStack(at("a.tiff")).pixels == pages);
        VERIFY_ERROR(writePicture(at("b.png"), test::pictureOf(pages)), "use TIFF");
    }

    void everyTruncatedPictureIsRefused() {
        for (const auto& [name, pages] : {std::pair{"a.png", 1}, {"a.tif", 2}}) {
            const std::string bytes =
                encodePicture(name, test::pictureOf(ramp<std::uint8_t>({6, 5, pages})));
            for (std::size_t size = 0; size < bytes.size(); ++size) {
                const std::string path = saved(name, bytes.substr(0, size));
                QVERIFY2(!test::errorOf([&] { readPicture(path); }).isEmpty(),
                         qPrintable(QString("%1 at %2").arg(name).arg(size)));
            }
        }
    }

    void damagedFilesGiveOnlyErrors() {
        const Raster picture = test::pictureOf(ramp<std::uint16_t>({9, 8, 1, 3}));
        const std::string nifti =
            encodeNifti(".nii", ramp<std::uint8_t>({4, 3, 3}), obliqueGeometry({0, 8, 24}));
        QVERIFY(test::refusals(nifti, 600,
                               [&](const auto& bytes) { readNifti(saved("a", bytes)); }) > 0);
        for (const char* name : {".png", ".tif"}) {
            QVERIFY(test::refusals(encodePicture(name, picture), 600,
                                   [&](const auto& bytes) { readPicture(saved("a", bytes)); }) > 0);
        }
    }

    void landsatLoads() {
        SKIP_WITHOUT_DATA("landsat");
        const Raster scene = readPicture(test::dataPath("landsat/clouds.tif"));
        QVERIFY(scene.extent() == Extent({791, 718}) && scene.channels() == 3);
    }

    void overlaysKeepTheShapeOfPixels() {
        const Image<float> image(20, 20, 50);
        Mask labels(20, 20);
        fillPolygon({{1.5, 1.5}, {9.5, 1.5}, {9.5, 9.5}, {1.5, 9.5}}, LvCavity, labels);
        const Overlay overlay{
            .image = image, .spacing = {2, 1}, .range = GreyRange{0, 250}, .labels = labels};
        const Image<Rgb> picture = renderOverlay(overlay, 200);
        QCOMPARE(picture.columns(), 200);
        QCOMPARE(picture.rows(), 100);
        QVERIFY(picture(150, 80) == Rgb({51, 51, 51}));
        QCOMPARE(picture(60, 30).red, 102);
        QVERIFY(picture(99, 30).red > 150);
        QCOMPARE(renderContactSheet(std::vector(3, overlay), 200, 2).rows(), 204);
    }

    void smoothOutlinesHoldExactlyTheMask() {
        Mask mask(30, 30);
        paintStroke({{{4, 5}, {20, 9}, {29, 29}}}, 3, {}, 1, mask);
        mask(2, 25) = 1;
        Mask filled(30, 30);
        for (const Contour& outline : smoothOutlines(mask)) fillPolygon(outline, 1, filled);
        QVERIFY(filled == mask);
    }

    void csvIsSafeAndPlaced() {
        QCOMPARE(csvLine({"=1+1", "-2.5", "a,\"b\"", " @x", "-inf"}),
                 "'=1+1,-2.5,\"a,\"\"b\"\"\",' @x,'-inf\r\n");
        const std::vector<FrameContours> frames{{"+lv", 1, 0, {{{2, 3}}}}};
        QVERIFY(contoursCsv(frames, Geometry::regular({2, 1.5, 8}, 2))
                    .ends_with("\n'+lv,0,1,0,0,2.000,3.000,4.000,4.500,8.000\r\n"));
        LabelVolume labels({9, 9, 2});
        labels(4, 4, 1) = LvCavity;
        QCOMPARE(heartContours(labels).size(), 2U);
        QCOMPARE(maskContours(labels).at(0).slice, 1);
    }
};

QTEST_GUILESS_MAIN(IoTest)
#include "io_test.moc"
