#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

#include "core/base/masks.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

class MotionCommandsTest : public QObject {
    Q_OBJECT

    std::string path(const std::string& name) const {
        return folder_.path().toStdString() + "/" + name;
    }

    /// Words that hold a dot or a slash name files in the folder.
    test::CliRun run(const QString& line) const {
        QStringList words = line.split(' ');
        for (QString& word : words) {
            if (word.contains('.') || word.contains('/')) word = folder_.filePath(word);
        }
        return test::runCli(words);
    }

    void refuses(const QString& line, int status, const QString& cause) const {
        const test::CliRun result = run(line);
        QVERIFY2(result.refused(status, cause), qPrintable(line + ": " + result.err));
        QVERIFY(QDir(folder_.filePath("out")).isEmpty());
    }

    QTemporaryDir folder_;
    study::Phantom phantom_ = study::makePhantom({.size = 128, .slices = 3, .phases = 8});
    int systole_ = phantom_.heart.esPhase();

private Q_SLOTS:
    void initTestCase() {
        const Stack& stack = *phantom_.stack;
        io::writeNifti(path("cine.nii"), stack.pixels, stack.geometry, io::phaseStepMs(stack));
        io::writeNifti(path("labels.nii"), phantom_.labels, stack.geometry);
        io::writeNifti(path("ed.nii"), stack.pixels.copyOfPhase(0), stack.geometry);
        io::writeNifti(path("es.nii"), stack.pixels.copyOfPhase(systole_), stack.geometry);
        io::writeNifti(path("ed_labels.nii"), phantom_.labels.copyOfPhase(0), stack.geometry);
        io::writeNifti(path("flat.nii"), Volume<float>({128, 128, 3}, 5), stack.geometry);
        io::writeNifti(path("blank.nii"), LabelVolume({128, 128, 3}), stack.geometry);
        io::writeNifti(path("small.nii"), Volume<float>({64, 128, 3}), stack.geometry);
        Volume<float> unrelated = stack.pixels.copyOfPhase(0);
        std::ranges::reverse(unrelated);
        io::writeNifti(path("mirrored.nii"), unrelated, stack.geometry);
        for (std::size_t i = 0; i < unrelated.size(); ++i)
            unrelated[i] = static_cast<float>(i * i % 997);
        io::writeNifti(path("noise.nii"), unrelated, stack.geometry);
        Geometry other = stack.geometry;
        for (PatientPoint& origin : other.origins) origin.x += 10;
        io::writeNifti(path("elsewhere.nii"), stack.pixels.copyOfPhase(0), other);
        other.spacing.x *= 2;
        io::writeNifti(path("wide.nii"), stack.pixels.copyOfPhase(0), other);
        std::string holed = io::readFile(path("ed.nii"));
        io::storeBytes(&holed[holed.size() - 400], NAN);
        io::writeFile(path("nan.nii"), holed);
    }

    void init() {
        QDir(folder_.filePath("out")).removeRecursively();
        QDir(folder_.path()).mkdir("out");
    }

    void motionWarpsLabelsAndCompensates() {
        const test::CliRun result = run(
            "motion es.nii ed.nii -o out/field.nii --warp ed_labels.nii --warped out/labels.nii.gz "
            "--predicted out/p.nii --difference out/d.nii --jacobian out/j.nii --compare --json");
        QVERIFY2(result.status == 0, qPrintable(result.err));
        const QJsonObject reply = result.json();
        QCOMPARE(reply["dimensions"].toInt(), 2);
        QCOMPARE(reply["folded_in_labels_percent"].toDouble(-1), 0);
        const auto psnr = [&](const char* name) {
            return reply["compensation"][name]["psnr_db"].toDouble();
        };
        VERIFY_BETWEEN(psnr("field"), psnr("still") + 8, 60);
        VERIFY_BETWEEN(psnr("blocks"), psnr("still") + 8, 60);

        const LabelVolume warped = io::readNiftiLabels(path("out/labels.nii.gz"));
        for (const Label label : {RvCavity, LvMyocardium, LvCavity})
            VERIFY_BETWEEN(dice(warped, phantom_.labels.copyOfPhase(systole_), label), 0.92, 1);
        const PixelIndex seed = nearestPixel(phantom_.lvSeed);
        const auto valueIn = [&](const char* name) {
            return io::readNifti(path(name)).pixels(seed.x, seed.y, 1);
        };
        VERIFY_NEAR(valueIn("out/p.nii") + valueIn("out/d.nii"), valueIn("es.nii"), 1e-3);
        VERIFY_BETWEEN(valueIn("out/j.nii"), 1.3, 3.5);
    }

    void theFieldFileLeadsToTheMovingTissue() {
        QCOMPARE(run(QString("motion cine.nii cine.nii --moving-phase %1 -o out/field.nii")
                         .arg(systole_))
                     .status,
                 0);
        const std::string bytes = io::readFile(path("out/field.nii"));
        const Geometry& geometry = phantom_.stack->geometry;
        const Extent components{128, 128, 3, 3};
        const PixelIndex pixel =
            nearestPixel(phantom_.heart.toImage({phantom_.heart.slice(1).innerMm + 3, 1}));
        const auto at = [&](int axis) {
            return io::loadBytes<float>(
                &bytes[352 + 4 * components.index(pixel.x, pixel.y, 1, axis)]);
        };
        const ImagePoint start{1.0 * pixel.x, 1.0 * pixel.y};
        const Vector3 wanted = geometry.toPatient(phantom_.heart.carry(start, 1, 0, systole_), 1) -
                               geometry.toPatient(start, 1);
        VERIFY_BETWEEN(length(wanted), 5, 12);
        VERIFY_BETWEEN(length(Vector3{-at(0), -at(1), at(2)} - wanted), 0, 1.5);  // from RAS
    }

    void identicalOrUniformImagesGiveZeros() {
        for (const char* pair :
             {"ed.nii ed.nii", "flat.nii flat.nii", "flat.nii ed.nii", "ed.nii flat.nii"}) {
            QCOMPARE(run(QString("motion %1 -o out/field.nii").arg(pair)).status, 0);
            const std::string bytes = io::readFile(path("out/field.nii"));
            for (std::size_t i = 352; i < bytes.size(); i += 4) {
                if (io::loadBytes<float>(&bytes[i]) != 0) QFAIL(pair);
            }
        }
    }

    void aSavedLatticeRebuildsTheField() {
        for (const char* form :
             {"--form default", "--form published --iterations 3", "--dimensions 3 --lattice 15"}) {
            QCOMPARE(
                run(QString("motion es.nii ed.nii -o out/a.nii --save-lattice out/a.lattice ") +
                    form)
                    .status,
                0);
            QCOMPARE(run("rebuild out/a.lattice es.nii -o out/b.nii").status, 0);
            QVERIFY(io::readFile(path("out/a.nii")) == io::readFile(path("out/b.nii")));
            QVERIFY(io::readFile(path("out/a.lattice")).size() <
                    io::readFile(path("out/a.nii")).size() / 10);
        }
        QVERIFY(run("rebuild out/a.lattice small.nii -o out/c.nii").refused(1, "64 x 128"));
        QVERIFY(
            run("rebuild out/a.lattice es.nii --phase 1 -o out/c.nii").refused(1, "no phase 1"));
    }

    void trackWritesFieldsAndStrain() {
        const test::CliRun result = run("track cine.nii --labels labels.nii -o out/t --json");
        QVERIFY2(result.status == 0, qPrintable(result.err));
        QCOMPARE(QDir(folder_.filePath("out/t")).entryList({"field_*.nii.gz"}).size(), 8);
        const QJsonObject strain =
            QJsonDocument::fromJson(io::readFile(path("out/t/strain.json")).c_str()).object();
        const study::TrueStrain truth = phantom_.heart.strain(systole_);
        VERIFY_NEAR(strain["gcs_percent"].toDouble(), truth.circumferentialPercent, 1);
        VERIFY_NEAR(strain["grs_percent"].toDouble(), truth.radialPercent, 3);
        QVERIFY(!result.err.contains("not end-diastole"));
        QCOMPARE(strain["segments"].toArray().size(), 16);
        QVERIFY(strain["guided_by_labels"].toBool());
        VERIFY_BETWEEN(strain["gcs_systolic_rate_per_s"].toDouble(), -2, -0.5);
        QCOMPARE(result.json()["gcs_percent"], strain["gcs_percent"]);
        const std::string csv = io::readFile(path("out/t/strain.csv"));
        QCOMPARE(std::ranges::count(csv, '\n'), 1 + (17 * 2 + 1) * 8);
        VERIFY_BETWEEN(dice(io::readNiftiLabels(path("out/t/tracked_labels.nii.gz")),
                            phantom_.labels, LvCavity),
                       0.96, 1);

        QVERIFY(run("rebuild out/t/fields.lattice cine.nii -o out/3.nii.gz").refused(2, "--phase"));
        QCOMPARE(run("rebuild out/t/fields.lattice cine.nii --phase 3 -o out/3.nii.gz").status, 0);
        QVERIFY(io::readFile(path("out/3.nii.gz")) == io::readFile(path("out/t/field_03.nii.gz")));
    }

    void onePhaseOfLabelsIsEnoughWithOrWithoutTheModel() {
        const study::TrueStrain truth = phantom_.heart.strain(systole_);
        for (const QString model : {"auto", "none"}) {
            const QJsonObject reply = run("track cine.nii --labels ed_labels.nii --lattice-only "
                                          "--json -o out/t --model " +
                                          model)
                                          .json();
            QCOMPARE(reply["guided_by_labels"].toBool(), model == "auto");
            VERIFY_NEAR(reply["gcs_percent"].toDouble(), truth.circumferentialPercent, 1);
            VERIFY_NEAR(reply["grs_percent"].toDouble(), truth.radialPercent, 3);
        }
    }

    void trackLeavesSlicesOutOfStrain() {
        const test::CliRun result =
            run("track cine.nii --labels labels.nii --no-strain-slices 0,1,2 --lattice-only --json "
                "-o out/t");
        QVERIFY(result.status == 0 && result.json()["gcs_percent"].isNull());
        QVERIFY(result.err.contains("every slice is excluded"));
    }

    void trackTakesAnotherReferenceAndView() {
        const QString line = QString(
                                 "track cine.nii --labels labels.nii --from %1 --heart-only "
                                 "--lattice-only --json -o out/t")
                                 .arg(systole_);
        const test::CliRun result = run(line);
        QCOMPARE(result.status, 0);
        QVERIFY(result.err.contains("not end-diastole") && result.err.contains("in phase 1 "));
        QCOMPARE(QDir(folder_.filePath("out/t")).entryList({"field_*"}).size(), 0);
        const QJsonObject strain =
            QJsonDocument::fromJson(io::readFile(path("out/t/strain.json")).c_str()).object();
        QCOMPARE(strain["circumferential_curve"][systole_].toDouble(-1), 0);
        VERIFY_BETWEEN(strain["circumferential_curve"][0].toDouble(), 25, 40);
        const QJsonObject longAxis = run(line + " --view long-axis").json();
        QVERIFY(longAxis["gcs_percent"].isNull() && longAxis["gls_percent"].isDouble());
    }

    void badInputLeavesNothing() {
        refuses("motion ed.nii nan.nii -o out/f.nii", 1, "nan.nii");
        refuses("motion ed.nii small.nii -o out/f.nii", 1, "64 x 128");
        refuses("motion ed.nii wide.nii -o out/f.nii", 1, "spacing");
        refuses("motion ed.nii elsewhere.nii -o out/f.nii", 1, "different places");
        refuses("motion ed.nii es.nii -o out/f.nii --warp small.nii --warped out/w.nii", 1,
                "64 x 128");
        refuses("motion ed.nii es.nii -o out/f.nii --warp ed_labels.nii", 2, "--warped");
        refuses("motion ed.nii es.nii -o out/f.nii --moving-phase 1", 1, "no phase 1");
        refuses("motion ed.nii es.nii -o out/f.nii --dimensions 4", 2, "dimensions");
        refuses("motion ed.nii noise.nii -o out/f.nii", 1, "the registration failed");
        refuses("motion ed.nii mirrored.nii -o out/f.nii", 1, "the registration failed");
        refuses("track cine.nii --labels labels.nii --no-strain-slices 3 -o out/t", 2,
                "from 0 to 2");
        refuses("track cine.nii --labels labels.nii --no-strain-slices x -o out/t", 2,
                "slice numbers");
        refuses("track cine.nii --labels ed_labels.nii --model ed.nii -o out/t", 1, "ed.nii");
        refuses("track ed.nii -o out/t", 1, "one phase");
        refuses("track cine.nii --from 8 -o out/t", 1, "no phase 8");
        refuses("track cine.nii --labels blank.nii -o out/t", 1, "no myocardium");
        refuses("track cine.nii --heart-only -o out/t", 2, "--labels");
        refuses("rebuild ed.nii ed.nii -o out/f.nii", 1, "not a lattice");
    }

    void trackRemovesFilesOfAnEarlierRun() {
        const QString track = "track cine.nii -o again/ --levels 1 --iterations 1";
        const test::CliRun first = run(track + " --labels ed_labels.nii");
        QVERIFY(first.status == 0 && !first.err.contains("earlier run"));
        io::writeFile(path("again/strain.csv"), "with notes");
        QVERIFY(run(track + " --lattice-only").err.contains("earlier run: strain.csv\n"));
        QCOMPARE(QDir(folder_.filePath("again")).entryList(QDir::Files),
                 QStringList({"fields.lattice", "strain.csv"}));
    }
};

QTEST_GUILESS_MAIN(MotionCommandsTest)
#include "motion_test.moc"
