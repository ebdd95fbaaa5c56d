#include <QDir>
#include <QTemporaryDir>

#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/project/project.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::project;

namespace {

/// What tests/data/version-1.myofield holds. Neither may ever change.
Project storedWork() {
    Stack stack{Volume<float>({5, 3, 2, 3})};
    for (std::size_t i = 0; i < stack.pixels.size(); ++i) stack.pixels[i] = static_cast<float>(i);
    Project work{.images = referTo(stack, "/scans/cine.nii.gz")};
    work.marks = {{Mark::Kind::Seed, 1, 2, {{1.5, 2}}},
                  {Mark::Kind::KeepOut, 0, 0, {{0, 0}, {-1, 0.1}}, 2.5}};
    work.mask = work.labels = LabelVolume(stack.pixels.extent());
    work.mask(4, 2, 1, 2) = 1;
    work.labels(1, 1, 0, 1) = LvCavity;
    work.lv = {{2, 1}, 1};
    work.strokes = {{RvCavity, {Mark::Kind::Grow, 1, 0, {{3, 1}}, 4}}};
    work.corrected = {{0, 1}};
    work.doubts = {{{1, 2}, {"the area jumps"}}};
    work.settings = {
        .esPhase = 2, .baseSlice = 1, .papillary = study::Papillary::Myocardium, .heightCm = 171.5};
    work.parameters["motion"] = Json::object({{"levels", 3}});
    work.view["zoom"] = 2.5;
    return work;
}

bool sameWork(const Project& a, const Project& b) {
    return a.images.extent == b.images.extent && a.images.pixelDigest == b.images.pixelDigest &&
           a.images.input == b.images.input && a.marks == b.marks && a.mask == b.mask &&
           a.labels == b.labels && a.lv == b.lv && a.rv == b.rv && a.strokes == b.strokes &&
           a.corrected == b.corrected && a.doubts == b.doubts && a.settings == b.settings &&
           jsonText(a.parameters) == jsonText(b.parameters) && jsonText(a.view) == jsonText(b.view);
}

}  // namespace

class ProjectTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;
    const study::Phantom phantom_ = study::makePhantom({.size = 32, .slices = 3, .phases = 2});

    /// The folders on the way are made.
    std::string at(const QString& name) const {
        const QString path = QDir(folder_->path()).canonicalPath() + "/a/b/" + name;
        QDir().mkpath(QFileInfo(path).path());
        return path.toStdString();
    }
    void move(const QString& from, const QString& to) const {
        QVERIFY(std::rename(at(from).c_str(), at(to).c_str()) == 0);
    }
    void saveProjectOn(const QString& input) const {
        writeProject(at("work/p.myofield"),
                     {referTo(*load::loadStudy(at(input)).stacks[0], at(input))});
    }
    std::string foundInput(const QString& project = "work/p.myofield") const {
        const auto found = findImages(readProject(at(project)).images, at(project));
        return found ? found->input : "nothing";
    }
    Project readBytes(const std::string& bytes) const {
        test::overwrite(at("p"), bytes);
        return readProject(at("p"));
    }

private Q_SLOTS:
    void init() { folder_ = std::make_unique<QTemporaryDir>(); }

    void everythingComesBack() {
        writeProject(at("p"), storedWork());
        QVERIFY(sameWork(readProject(at("p")), storedWork()));
        QVERIFY(holdsReadersWork(at("p")));
        writeProject(at("p"), {storedWork().images});
        QVERIFY(readProject(at("p")).labels.empty());
        QVERIFY(!holdsReadersWork(at("p")));
    }

    void versionOneStillOpens() {
        QVERIFY(sameWork(readProject(QFINDTESTDATA("../data/version-1.myofield").toStdString()),
                         storedWork()));
    }

    void aNewerProjectIsLeftAlone() {
        std::string bytes = encodeProject(at("p"), storedWork());
        bytes[8] = formatVersion + 1;
        VERIFY_ERROR(readBytes(bytes), "newer Myofield");
        VERIFY_ERROR(writeProject(at("p"), storedWork()), "newer Myofield");
        QCOMPARE(io::readFile(at("p")), bytes);
    }

    void workThatCouldNotBeReadIsNotWritten() {
        Project work = storedWork();
        work.marks[0].points[0].x = NAN;
        VERIFY_ERROR(writeProject(at("p"), work), "marks");
    }

    void everyFlippedBitAndCutIsRefused() {
        const std::string good = encodeProject(at("p"), storedWork());
        for (std::size_t i = 0; i < good.size(); ++i) {
            std::string bytes = good;
            bytes[i] = static_cast<char>(bytes[i] ^ 1 << i % 8);
            VERIFY_ERROR(readBytes(bytes), i / 4 == 2 && i != 8 ? "newer" : "damaged");
            VERIFY_ERROR(readBytes(good.substr(0, i)), "damaged");
        }
    }

    void damageUnderAGoodChecksumGivesOnlyErrors() {
        const int refused =
            test::refusals(encodeProject(at("p"), storedWork()), 4000, [&](std::string bytes) {
                io::storeBytes(&bytes[12], io::checksum(bytes.substr(16)));
                const Project work = readBytes(bytes);
                for (const Mark& mark : work.marks)
                    QVERIFY(mark.slice >= 0 && mark.slice < work.images.extent.slices);
                QVERIFY(work.labels.empty() || work.labels.extent() == work.images.extent);
            });
        VERIFY_BETWEEN(refused, 3000, 3999);
    }

    void aMovedFileIsFoundByItsContent() {
        const Stack& stack = *phantom_.stack;
        io::writeNifti(at("in/cine.nii"), stack.pixels, stack.geometry);
        saveProjectOn("in/cine.nii");
        QCOMPARE(foundInput(), at("in/cine.nii"));
        move("in/cine.nii", "archive/2024/renamed.nii");
        io::writeNifti(at("in/cine.nii"), Volume<float>(stack.pixels.extent()), stack.geometry);
        QCOMPARE(foundInput(), at("archive/2024/renamed.nii"));
        QVERIFY(QFile::remove(at("archive/2024/renamed.nii").c_str()));
        QCOMPARE(foundInput(), "nothing");
    }

    void aMovedFolderIsFoundByUidAndNamesNobody() {
        Stack stack = *phantom_.stack;
        stack.subject = {.patientName = "Testname^Example", .patientId = "ID4711"};
        dicom::writeCine(stack, at("scans/TESTNAME_E/id4711/"));
        saveProjectOn("scans/TESTNAME_E/id4711");
        const std::string bytes = lowerCase(io::readFile(at("work/p.myofield")));
        QVERIFY(bytes.find("testname") == std::string::npos &&
                bytes.find("id4711") == std::string::npos);
        QCOMPARE(foundInput(), at("scans/TESTNAME_E/id4711"));

        move("scans/TESTNAME_E", "elsewhere/old/case");
        QCOMPARE(foundInput(), at("elsewhere/old/case/id4711"));
        stack.pixels[0] += 1;
        QVERIFY(!sameImages(readProject(at("work/p.myofield")).images, stack));
        VERIFY_ERROR(findImages(readProject(at("work/p.myofield")).images, at("work/p.myofield"),
                                [](double) { return false; }),
                     "cancelled");
    }
};

QTEST_GUILESS_MAIN(ProjectTest)
#include "project_test.moc"
