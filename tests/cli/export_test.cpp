#include <QDir>
#include <QTemporaryDir>

#include <map>
#include <random>

#include "core/base/contours.hpp"
#include "core/base/keyholes.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/text.hpp"
#include "core/formats/csv/contours_reader.hpp"
#include "core/formats/dicom/label_readers.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/nrrd/nrrd_labels.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/heart/surface/patient_surface.hpp"
#include "core/work/exports/exports.hpp"
#include "core/work/exports/label_import.hpp"
#include "core/work/project/project.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::CliRun;
using test::runCli;

namespace {

/// Whether each edge is walked once each way, as on a closed surface that faces one way.
bool isClosed(const surface::Mesh& mesh) {
    std::map<std::pair<int, int>, int> walks;
    for (const auto& triangle : mesh.triangles) {
        for (int i = 0; i < 3; ++i) ++walks[{triangle[i], triangle[(i + 1) % 3]}];
    }
    return std::ranges::all_of(walks, [&](const auto& walk) {
        return walk.second == 1 && walks.contains({walk.first.second, walk.first.first});
    });
}

LabelVolume noise(Extent extent, int labels) {
    std::mt19937 random(7);
    LabelVolume volume(extent);
    for (std::uint8_t& value : volume) value = random() % labels;
    return volume;
}

}  // namespace

#define VERIFY_REFUSED(run, status, cause)                                 \
    do {                                                                   \
        const CliRun refusal = (run);                                      \
        QVERIFY2(refusal.refused(status, cause), qPrintable(refusal.err)); \
    } while (false)

/// What other programs make of the files is checked by tests/peers/exports.py.
class ExportTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    study::Phantom phantom_ = study::makePhantom({.size = 64, .slices = 6, .phases = 4});

    QString at(const QString& name) const { return folder_.filePath(name); }
    std::string file(const QString& name) const { return at(name).toStdString(); }

    CliRun exportAs(const QString& format, const QString& name, const QStringList& more = {}) {
        return runCli(
            QStringList{"export", at("work/study.myofield"), "--format", format, "-o", at(name)} +
            more);
    }
    CliRun import(const LabelVolume& labels, const Geometry& geometry, const QString& into,
                  const QStringList& more = {}) {
        io::writeNifti(file("theirs.nii"), labels, geometry);
        return runCli(
            QStringList{"import", at("cine.nii"), at("theirs.nii"), "--no-strain", "-o", at(into)} +
            more);
    }
    LabelVolume labelsIn(const QString& name) const {
        return io::readNiftiLabels(file(name + "/labels.nii.gz"));
    }
    const Geometry& grid() const { return phantom_.stack->geometry; }

private Q_SLOTS:
    void initTestCase() {
        io::writeNifti(file("cine.nii"), phantom_.stack->pixels, grid(), 200);
        const CliRun run = import(phantom_.labels, grid(), "work", {"--json"});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        VERIFY_NEAR(run.json()["lv"].toObject()["ef_percent"].toDouble(),
                    study::measure(*phantom_.stack, phantom_.labels).lv.efPercent.value_or(0),
                    1e-3);
    }

    void keyholesLeaveHolesOpen() {
        const Mask mask(noise({41, 37}, 3).frame(0));
        Mask filled(41, 37);
        for (const Contour& contour : withKeyholes(smoothOutlines(mask))) {
            fillPolygon(contour, 1, filled);
        }
        QVERIFY(std::ranges::equal(mask, filled, [](int a, int b) { return (a != 0) == b; }));
    }

    void surfacesAreClosedWhateverTheLabels() {
        for (const double thickness : {1, 4}) {
            const surface::Mesh mesh = surface::patientSurface(
                noise({12, 11, 5}, 4), 0, LvMyocardium, Geometry::regular({1, 1, thickness}, 5));
            QVERIFY(mesh.volume() > 0 && isClosed(mesh));
        }
    }

    void surfacesFollowGapsAndDescendingSlices() {
        Geometry geometry = Geometry::regular({1, 2, 5}, 4);
        geometry.origins = {{9, 0, 0}, {9, 0, -5}, {9, 0, -15}, {9, 0, -20}};
        const surface::Mesh mesh =
            surface::patientSurface(LabelVolume({40, 20, 4}, LvCavity), 0, LvCavity, geometry);
        VERIFY_NEAR(mesh.volume(), 40 * 40 * 25, 400);
        VERIFY_NEAR(std::ranges::min(mesh.vertices, {}, &Vector3::z).z, -22.5, 0.5);
        VERIFY_NEAR(std::ranges::min(mesh.vertices, {}, &Vector3::x).x, 8.5, 0.3);
    }

    void namedPhasesAndMeasures() {
        const study::Measures measures = study::measure(*phantom_.stack, phantom_.labels);
        QCOMPARE(exportAs("nifti", "es.nii.gz", {"--phase", "es"}).status, 0);
        QVERIFY(io::readNiftiLabels(file("es.nii.gz")) ==
                phantom_.labels.copyOfPhase(measures.esPhase));
        QCOMPARE(exportAs("csv", "m.csv").status, 0);
        std::map<std::string, double> values;
        for (const std::string& line : split(io::readFile(file("m.csv")), '\n')) {
            const std::vector<std::string> cells = split(line, ',');
            if (cells.size() == 6) values[cells[0]] = parseNumber(cells[1]).value_or(NAN);
        }
        VERIFY_NEAR(values["lv_edv_ml"], measures.lv.edvMl, 0.01);
        VERIFY_NEAR(values["lv_mass_g"], measures.massG, 0.01);
        VERIFY_BETWEEN(values["gcs_percent"], -30, -5);
    }

    void aProjectWithOnlyAMaskExportsThat() {
        work::Exam masked = project::readProject(file("work/study.myofield"));
        std::swap(masked.stacks[0].mask, masked.stacks[0].labels);
        project::writeProject(file("mask.myofield"), masked);
        const QStringList words{"export", at("mask.myofield"), "--format", "nifti",
                                "-o",     at("m.nii")};
        QCOMPARE(runCli(words).status, 0);
        QCOMPARE(std::ranges::max(io::readNiftiLabels(file("m.nii"))), 1);
        VERIFY_REFUSED(runCli(words + QStringList{"--layer", "labels"}), 1, "holds no labels");
    }

    void exportRefusals() {
        VERIFY_REFUSED(exportAs("obj", "bad"), 2, "choose from pdf, json, dicom-pdf");
        VERIFY_REFUSED(exportAs("gif", "bad", {"--phase", "1"}), 2, "does not apply");
        VERIFY_REFUSED(exportAs("stl", "bad", {"--phase", "4"}), 1, "there is no phase 4");
        VERIFY_REFUSED(exportAs("nifti", "bad"), 1, ".nii.gz");
        VERIFY_REFUSED(exportAs("nifti", "cine.nii"), 1, "never changed");
        VERIFY_REFUSED(exportAs("stl", "bad", {"--images", at("work/labels.nii.gz")}), 1,
                       "does not hold the images");
        const QByteArray path = qgetenv("PATH");
        qputenv("PATH", folder_.path().toUtf8());
        const CliRun withoutFfmpeg = exportAs("mp4", "bad");
        qputenv("PATH", path);
        VERIFY_REFUSED(withoutFfmpeg, 1, "needs the program ffmpeg");
        QVERIFY(!QFile::exists(at("bad")));
    }

    void movedImagesAreNamed() {
        // Hidden folders are not searched.
        QVERIFY(QDir().mkpath(at("a/b/.away")));
        work::Exam moved = project::readProject(file("work/study.myofield"));
        moved.input = file("a/b/cine.nii");
        project::writeProject(file("a/b/moved.myofield"), moved);
        QVERIFY(QFile::copy(at("cine.nii"), at("a/b/.away/cine.nii")));
        const QStringList words{"export",   at("a/b/moved.myofield"), "--format", "stl", "-o",
                                at("h.stl")};
        VERIFY_REFUSED(runCli(words), 1, "--images");
        QCOMPARE(runCli(words + QStringList{"--images", at("a/b/.away/cine.nii")}).status, 0);
    }

    void phasesAreImportedOneByOne() {
        QCOMPARE(import(phantom_.labels.copyOfPhase(0), grid(), "two", {"--lock"}).status, 0);
        const CliRun run =
            import(phantom_.labels.copyOfPhase(2), grid(), "two", {"--phase", "2", "--json"});
        QCOMPARE(run.json()["es_phase"].toInt(), 2);
        QVERIFY(labelsIn("two").copyOfPhase(0) == phantom_.labels.copyOfPhase(0));
        QVERIFY(labelsIn("two").copyOfPhase(2) == phantom_.labels.copyOfPhase(2));
        VERIFY_REFUSED(import(phantom_.labels, grid(), "two"), 1, "corrected frames");
    }

    void otherNumbersNeedAMapping() {
        LabelVolume labels = phantom_.labels;
        for (std::uint8_t& value : labels) value = (4 - value) % 4;
        QVERIFY(import(labels, grid(), "mapped").err.contains("renumbered"));
        QVERIFY(labelsIn("mapped") == phantom_.labels);
        QVERIFY(import(labels, grid(), "mapped", {"--map", "1=rv,2=myocardium,3=lv"})
                    .err.contains("may be swapped"));
        QVERIFY(labelsIn("mapped") == labels);
        labels[0] = 9;
        VERIFY_REFUSED(import(labels, grid(), "mapped"), 1, "label 9 is not known");
        const CliRun run = import(labels, grid(), "mapped", {"--map", "1=lv,2=myocardium,3=rv"});
        QVERIFY(run.err.contains("label 9 was left out") && !run.err.contains("swapped"));
        QVERIFY(labelsIn("mapped") == phantom_.labels);
        VERIFY_REFUSED(import(labels, grid(), "mapped", {"--map", "1=atrium"}), 2, "atrium");
    }

    void someOfTheStructuresAreKnownByTheirShapes() {
        using Numbers = std::array<std::uint8_t, 4>;  // theirs, for each of ours
        for (const Numbers theirs :
             {Numbers{0, 0, 2, 1}, Numbers{0, 0, 1, 2}, Numbers{0, 2, 0, 1}, Numbers{0, 0, 0, 1},
              Numbers{0, 0, 1, 0}, Numbers{0, 1, 0, 0}}) {
            LabelVolume expected = phantom_.labels;
            for (std::uint8_t& value : expected) value = theirs[value] != 0 ? value : 0;
            LabelVolume labels = expected;
            for (std::uint8_t& value : labels) value = theirs[value];
            io::writeNifti(file("theirs.nii"), labels, grid());
            const ForeignLabels read = exports::readForeignLabels(file("theirs.nii"));
            QVERIFY(exports::placeLabels(read, *phantom_.stack, {}).labels == expected);
        }
    }

    void oneUnnumberedPhaseGoesWhereItFits() {
        for (const int phase : {0, 2}) {
            io::writeNifti(file("theirs.nii"), phantom_.labels.copyOfPhase(phase), grid());
            const ForeignLabels read = exports::readForeignLabels(file("theirs.nii"));
            QCOMPARE(exports::placeLabels(read, *phantom_.stack, {}).phases, std::vector{phase});
        }
    }

    void damagedNrrdAndContoursAreRefusedOrPlaced() {
        const auto stack = std::make_shared<const Stack>(
            Stack{Volume<float>({5, 3, 2}), {{}, {1, 0, 0}, {0, 1, 0}, {{}, {0, 0, 1}}, true}});
        const LabelVolume labels = noise(stack->pixels.extent(), 4);
        const exports::ImportOptions options{{{1, RvCavity}, {2, LvMyocardium}, {3, LvCavity}}};
        const auto nrrd = [&](const std::string& bytes) {
            return exports::placeLabels(io::readNrrdLabels(bytes), *stack, options).labels;
        };
        const std::string good =
            "NRRD0004\ntype: uchar\ndimension: 3\nspace: right-anterior-superior\nsizes: 5 3 2\n"
            "space directions: (-1,0,0) (0,-1,0) (0,0,1)\nencoding: raw\nspace origin: "
            "(0,0,0)\n\n" +
            std::string(labels.begin(), labels.end());
        QVERIFY(nrrd(good) == labels);
        VERIFY_BETWEEN(test::refusals(good, 300, nrrd), 30, 299);
        const auto csv = [&](const std::string& bytes) {
            return exports::placeLabels(io::readContoursCsv(bytes), *stack, {}).labels;
        };
        const std::string contours =
            encode(exports::formatNamed("contours"), {{.stack = stack, .labels = labels}}).bytes;
        QVERIFY(csv(contours) == labels);
        VERIFY_BETWEEN(test::refusals(contours, 300, csv), 30, 299);
    }

    void unevenSlicesTakeAnEvenAffine() {
        Stack gapped = *phantom_.stack;
        Geometry& geometry = gapped.geometry;
        for (int slice = 3; slice < 6; ++slice) {
            geometry.origins[slice] = geometry.origins[slice] + grid().sliceStep();
        }
        Geometry even = geometry;
        for (int i = 0; i < 6; ++i) even.origins[i] = even.origins[0] + i * geometry.sliceStep();
        for (const Geometry& theirs : {geometry, even}) {
            io::writeNifti(file("theirs.nii"), phantom_.labels, theirs);
            const ForeignLabels labels = exports::readForeignLabels(file("theirs.nii"));
            QVERIFY(exports::placeLabels(labels, gapped, {}).labels == phantom_.labels);
        }
    }

    void comparesTwoReadersAndTwoVisits() {
        const auto compared = [&](const QString& a, const LabelVolume& b,
                                  const Geometry& geometry) {
            io::writeNifti(file("b.nii"), b, geometry);
            return runCli({"compare", at(a), at("b.nii"), "--json"}).json();
        };
        const auto figure = [](const QJsonObject& json, const char* table, const char* structure,
                               const char* key) { return json.value(table)[structure][key]; };
        // The second reader drew two pixels to the right, and left out the RV.
        LabelVolume moved(phantom_.labels.extent());
        std::transform(phantom_.labels.begin(), phantom_.labels.end() - 2, moved.begin() + 2,
                       [](std::uint8_t value) { return value == RvCavity ? 0 : value; });
        for (const char* a : {"work/study.myofield", "work/labels.nii.gz"}) {
            const QJsonObject readers = compared(a, moved, grid());
            VERIFY_NEAR(readers["dice"]["lv"][2].toDouble(),
                        dice(phantom_.labels.copyOfPhase(2), moved.copyOfPhase(2), LvCavity), 1e-9);
            // A circle moved by d lies 2d/pi from itself on average.
            const double shift = 2 * grid().spacing.x;
            VERIFY_NEAR(figure(readers, "contour_distance_mm", "myocardium", "mean")[0].toDouble(),
                        shift * 2 / M_PI, 0.15 * shift);
            VERIFY_NEAR(figure(readers, "contour_distance_mm", "lv", "max")[0].toDouble(), shift,
                        0.05 * shift);
            VERIFY_NEAR(figure(readers, "difference", "lv", "edv_ml").toDouble(9), 0, 1e-3);
            QVERIFY(readers["dice"]["rv"][0].isNull());
            QVERIFY(figure(readers, "difference", "rv", "edv_ml").isNull());
        }
        // A file of ES alone is set against ES, though by itself it would be measured as ED.
        const int phase = study::measure(*phantom_.stack, phantom_.labels).esPhase;
        const QJsonObject es =
            compared("work/study.myofield", phantom_.labels.copyOfPhase(phase), grid());
        QCOMPARE(figure(es, "difference", "lv", "esv_ml").toDouble(9), 0);
        QVERIFY(figure(es, "difference", "lv", "edv_ml").isNull());
        QVERIFY(es["dice"]["lv"][0].isNull());
        QCOMPARE(es["dice"]["lv"][phase].toDouble(), 1);

        Geometry wider = grid();
        wider.spacing.x *= 1.1;
        const QJsonObject visits = compared("work/study.myofield", phantom_.labels, wider);
        QVERIFY(visits["dice"].isNull());
        QVERIFY(visits["b"]["usable"].toBool());
        VERIFY_NEAR(figure(visits, "difference", "rv", "edv_ml").toDouble(),
                    0.1 * study::measure(*phantom_.stack, phantom_.labels).rv.edvMl, 0.01);
        QVERIFY(runCli({"compare", at("work/study.myofield"), at("work/study.myofield")})
                    .out.contains("1.000"));
    }

    void aStructuredReportWithholdsUnusableFigures() {
        const auto stack = std::make_shared<Stack>(*phantom_.stack);
        const auto says = [&](const char* words) {
            const exports::Request request{.work = {.stack = stack, .labels = phantom_.labels},
                                           .withStrain = false};
            return encode(exports::formatNamed("sr"), request).bytes.find(words) !=
                   std::string::npos;
        };
        QVERIFY(says("ejection fraction by MR"));
        stack->unusable = {"half of the beat is missing"};
        QVERIFY(!says("Measurement Group"));
        QVERIFY(says("not usable: half of the beat is missing"));
    }

    void damagedSegIsRefusedOrPlaced() {
        const auto stack = std::make_shared<const Stack>(
            Stack{Volume<float>({5, 3, 2, 2}), {{}, {1, 0, 0}, {0, 1, 0}, {{}, {0, 0, 1}}, true}});
        const LabelVolume labels = noise(stack->pixels.extent(), 4);
        const std::string good =
            encode(exports::formatNamed("seg"), {{.stack = stack, .labels = labels}}).bytes;
        const auto read = [&](const std::string& bytes) {
            return exports::placeLabels(dicom::readLabels(bytes), *stack, {}).labels;
        };
        QVERIFY(read(good) == labels);
        VERIFY_BETWEEN(test::refusals(good, 600, read), 60, 590);
    }

    void mismatchesAreRefused() {
        Geometry other = grid();
        for (PatientPoint& origin : other.origins) {
            origin = origin + 0.5 * other.spacing.x * other.xDirection;
        }
        VERIFY_REFUSED(import(phantom_.labels, other, "none"), 1, "between the voxels");
        QCOMPARE(import(phantom_.labels, other, "stored", {"--as-stored"}).status, 0);
        QVERIFY(labelsIn("stored") == phantom_.labels);
        QVERIFY(import(phantom_.labels, other, "stored", {"--resample"}).err.contains("resampled"));
        VERIFY_BETWEEN(dice(labelsIn("stored"), phantom_.labels, LvCavity), 0.9, 1);
        other = grid();
        other.spacing.x *= 2;
        VERIFY_REFUSED(import(phantom_.labels, other, "none"), 1, "have a side of");
        VERIFY_REFUSED(import(LabelVolume({60, 9, 6, 4}, 3), other, "none"), 1, "reach outside");
        VERIFY_REFUSED(import(LabelVolume({9, 9, 6, 2}, 3), grid(), "none"), 1, "has 2 phases");
        VERIFY_REFUSED(import(LabelVolume({9, 9, 6, 4}), grid(), "none"), 1, "nothing is labelled");
        VERIFY_REFUSED(runCli({"import", at("cine.nii"), at("cine.nii"), "-o", at("none")}), 1,
                       "an image rather than labels");
        VERIFY_REFUSED(
            runCli({"import", at("cine.nii"), at("work/labels.nii.gz"), "-o", at("work")}), 1,
            "never changed");
        QVERIFY(!QFile::exists(at("none")));
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "export_test.moc"
