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
#include "core/work/report/report.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::project;

namespace {

using work::Exam;
using work::Maker;

/// What tests/data/version-1.myofield holds. Neither may ever change.
Exam storedWork() {
    Stack stack{Volume<float>({5, 3, 2, 3})};
    for (std::size_t i = 0; i < stack.pixels.size(); ++i) stack.pixels[i] = static_cast<float>(i);
    work::Work work{.images = referTo(stack), .savedByPerson = true};
    work.marks = {{Mark::Kind::Seed, 1, 2, {{1.5, 2}}},
                  {Mark::Kind::KeepOut, 0, 0, {{0, 0}, {-1, 0.1}}, 2.5}};
    work.mask = work.labels = LabelVolume(stack.pixels.extent());
    work.mask(4, 2, 1, 2) = 1;
    work.labels(1, 1, 0, 1) = LvCavity;
    work.lv = {{2, 1}, 1};
    work.strokes = {{RvCavity, {Mark::Kind::Grow, 1, 0, {{3, 1}}, 4}}};
    work.makers = {{{Structure::Lv, {0, 1}}, Maker::Person},
                   {{Structure::Rv, {0, 1}}, Maker::Person}};
    work.doubts = {{Structure::Lv, {1, 2}, 0, {"the area jumps"}}};
    work.settings = {
        .esPhase = 2, .baseSlice = 1, .papillary = study::Papillary::Myocardium, .heightCm = 171.5};
    work.parameters["motion"] = Json::object({{"levels", 3}});
    return {.stacks = {work}, .view = Json::object({{"zoom", 2.5}})};
}

std::string fixture(const char* name) {
    return QFINDTESTDATA("../data/").toStdString() + name;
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
        Exam exam;
        attachImages(exam, load::loadStudy(at(input)), at(input));
        writeProject(at("work/p.myofield"), exam);
    }
    std::string foundInput(const QString& project = "work/p.myofield") const {
        Exam exam = readProject(at(project));
        Study study;
        return loadImages(exam, study, at(project)) ? exam.input : "nothing";
    }
    Exam readBytes(const std::string& bytes) const {
        test::overwrite(at("p"), bytes);
        return readProject(at("p"));
    }

private Q_SLOTS:
    void init() { folder_ = std::make_unique<QTemporaryDir>(); }

    void everythingComesBack() {
        Exam exam = storedWork();
        work::Work& other =
            exam.stacks.emplace_back(work::Work{.images = referTo(*phantom_.stack)});
        other.labels = phantom_.labels;
        other.madeBy = "a model";
        other.makers = {{{Structure::Rv, {2, 1}}, Maker::Carry},
                        {{Structure::Lv, {0, 0}}, Maker::Import}};
        other.accepted = {{Structure::Rv, {1, 0}}};
        other.doubts = {{Structure::Rv, {1, 0}, 0.1F}};
        other.warnings = {"a warning"};
        other.settings.rvBaseSlice = 2;
        other.settings.noStrainSlices = {0, 2};
        other.model = "none";
        other.reader = "A. Reader";
        other.comments = "Thin apex.";
        other.sex = "F";
        other.ageYears = 61;
        writeProject(at("p"), exam);
        const Exam read = readProject(at("p"));
        QVERIFY(read.stacks == exam.stacks && read.view == exam.view);
        QVERIFY(holdsReadersWork(at("p")));
        writeProject(at("p"), {{{.images = other.images}}});
        QVERIFY(readProject(at("p")).stacks.at(0).labels.empty());
        QVERIFY(!holdsReadersWork(at("p")));
    }

    void workOnImagesThatAreMissingIsKept() {
        Exam exam = storedWork();
        exam.stacks.push_back({.images = referTo(*phantom_.stack), .labels = phantom_.labels});
        QVERIFY(attachImages(exam, {{phantom_.stack}}, at("cine.nii")));
        QVERIFY(chosenStack(exam).labels == phantom_.labels);
        writeProject(at("p"), exam);
        QVERIFY(readProject(at("p")).stacks.at(1) == storedWork().stacks[0]);
    }

    void versionOneStillOpens() {
        const Exam exam = readProject(fixture("version-1.myofield"));
        QVERIFY(exam.stacks == storedWork().stacks && exam.view == storedWork().view);
    }

    /// tests/data/release-0.1/projects/README.md says how the release made each project, and its
    /// report.
    void theReleasesProjectsGiveItsFigures_data() {
        QTest::addColumn<QList<int>>("frames");  // corrected, carried, imported
        QTest::addColumn<QString>("model");
        QTest::newRow("analysed") << QList{0, 0, 0} << "untrained solvers";
        QTest::newRow("corrected") << QList{1, 2, 0} << "untrained solvers";
        QTest::newRow("imported") << QList{0, 0, 10} << "imported";
        QTest::newRow("locked") << QList{0, 0, 5} << "untrained solvers and imported";
    }

    void theReleasesProjectsGiveItsFigures() {
        QFETCH(QList<int>, frames);
        QFETCH(QString, model);
        const std::string stem = fixture("release-0.1/projects/") + QTest::currentDataTag();
        const Json then = parseJson(io::readFile(stem + ".json"));
        Exam exam = openProject(stem + ".myofield");
        writeProject(at("p"), exam);
        exam = openProject(at("p"));
        const Json now = toJson(report::compile(chosenStack(exam), false, Backend::cpu(1)));
        for (const char* side : {"lv", "rv"}) {
            for (const char* figure : {"edv_ml", "esv_ml", "ef_percent"})
                VERIFY_NEAR(now[side][figure].get<double>(), then[side][figure].get<double>(),
                            1e-3);
        }
        QCOMPARE(now["flags"].size(), then["flags"].size());
        QCOMPARE((QList{now["corrected_frames"].get<int>(), now["carried_frames"].get<int>(),
                        now["imported_frames"].get<int>()}),
                 frames);
        QCOMPARE(now["model"].get<std::string>(), model.toStdString());
        QCOMPARE(holdsPersonsWork(exam), frames != QList({0, 0, 0}));
    }

    void aNewerProjectIsLeftAlone() {
        std::string bytes = encodeProject(at("p"), storedWork());
        bytes[8] = formatVersion + 1;
        VERIFY_ERROR(readBytes(bytes), "newer Myofield");
        VERIFY_ERROR(writeProject(at("p"), storedWork()), "newer Myofield");
        QCOMPARE(io::readFile(at("p")), bytes);
    }

    void workThatCouldNotBeReadIsNotWritten() {
        Exam exam = storedWork();
        exam.stacks[0].marks[0].points[0].x = NAN;
        VERIFY_ERROR(writeProject(at("p"), exam), "marks");
    }

    void everyFlippedBitAndCutIsRefused() {
        const std::string good = encodeProject(at("p"), storedWork());
        for (std::size_t i = 0; i < good.size(); ++i) {
            std::string bytes = good;
            bytes[i] = static_cast<char>(bytes[i] ^ 1 << i % 8);
            VERIFY_ERROR(readBytes(bytes), i / 4 == 2 ? "newer" : "damaged");
            VERIFY_ERROR(readBytes(good.substr(0, i)), "damaged");
        }
    }

    void damageUnderAGoodChecksumGivesOnlyErrors() {
        const int refused =
            test::refusals(encodeProject(at("p"), storedWork()), 4000, [&](std::string bytes) {
                io::storeBytes(&bytes[12], io::checksum(bytes.substr(16)));
                const work::Work work = readBytes(bytes).stacks.at(0);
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
        stack.subject = {.patientName = "MÜLLER^JÜRGEN", .patientId = "004711"};
        const QString folder = "scans/Müller_Jürgen/Mueller/Мюллер/id4711";
        dicom::writeCine(stack, at(folder + '/'));
        saveProjectOn(folder);
        const auto bytes = QString::fromStdString(io::readFile(at("work/p.myofield")));
        for (const QString& part : folder.split('/'))
            QVERIFY2(!bytes.contains(part), qPrintable(part));
        QCOMPARE(foundInput(), at(folder));

        // Hidden folders are not searched, so only the digests of the relative path lead there.
        move("scans", "moved/.scans");
        move("work", "moved/work");
        Exam exam = readProject(at("moved/work/p.myofield"));
        exam.input = at("moved/." + folder);
        writeProject(at("moved/work/p.myofield"), exam);
        move("moved", "together");
        QCOMPARE(foundInput("together/work/p.myofield"), at("together/." + folder));

        move("together/.scans/Müller_Jürgen/Mueller/Мюллер", "together/old/case");
        QCOMPARE(foundInput("together/work/p.myofield"), at("together/old/case/id4711"));
        stack.pixels[0] += 1;
        QVERIFY(!sameImages(exam.stacks[0].images, stack));
        VERIFY_ERROR(findImages(exam.stacks[0].images, exam.place, at("together/work/p.myofield"),
                                [](double) { return false; }),
                     "cancelled");
    }

    void aModelsPathIsNotReadable() {
        test::overwrite(at("Secret/weights.onnx"), "weights");
        Exam exam = storedWork();
        exam.stacks[0].model = at("Secret/weights.onnx");
        QVERIFY(encodeProject(at("p"), exam).find("Secret") == std::string::npos);
        writeProject(at("p"), exam);
        const std::string kept = readProject(at("p")).stacks[0].model;
        QCOMPARE(revealedPath(kept), at("Secret/weights.onnx"));
        move("Secret", "other");
        QCOMPARE(revealedPath(kept), "");
    }
};

QTEST_GUILESS_MAIN(ProjectTest)
#include "project_test.moc"
