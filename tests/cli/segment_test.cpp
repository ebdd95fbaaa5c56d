#include <QDir>
#include <QJsonArray>
#include <QTemporaryDir>

#include "core/base/masks.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/network/model.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::runCli;

class SegmentTest : public QObject {
    Q_OBJECT

    QString inFolder(const QString& name) const { return folder_.filePath(name); }

    test::CliRun segment(const QStringList& more) const {
        return runCli(
            QStringList{"segment", inFolder("cine.nii"), "-o", inFolder("out/mask.nii.gz")} + more);
    }

    QString seed(int slice) const {
        return QString("%1,%2,%3").arg(phantom_.lvSeed.x).arg(phantom_.lvSeed.y).arg(slice);
    }

    LabelVolume written() const {
        return io::readNiftiLabels(inFolder("out/mask.nii.gz").toStdString());
    }

    double cavityDice(int slice, int phase) const {
        return dice(written().frame(slice),
                    maskOfLabel(phantom_.labels.frame(slice, phase), LvCavity));
    }

    QTemporaryDir folder_;
    study::Phantom phantom_ = study::makePhantom({.size = 128, .slices = 6, .phases = 4});
    int middle_ = phantom_.seedSlice;

private Q_SLOTS:
    void initTestCase() {
        io::writeNifti(inFolder("cine.nii").toStdString(), phantom_.stack->pixels,
                       phantom_.stack->geometry);
    }

    void init() {
        QVERIFY(QDir(inFolder("out")).removeRecursively() && QDir().mkpath(inFolder("out")));
    }

    void findsTheCavityInEachSeededSlice() {
        const auto run =
            segment({"--method", "phase-field", "--seed", seed(middle_), "--seed",
                     seed(middle_ - 1), "--phase", "1", "--json", "--backend", "cpu", "--overlay",
                     inFolder("out/overlay.png"), "--contours", inFolder("out/contours.csv")});
        QCOMPARE(run.status, 0);
        QCOMPARE(run.json()["backend"].toString(), "cpu");
        QCOMPARE(run.json()["status"].toString(), "converged");
        QVERIFY(run.json()["seconds"].toDouble() > 0 && run.json()["warnings"].isArray());
        QVERIFY(written().extent() == phantom_.labels.extent().onePhase());
        VERIFY_BETWEEN(cavityDice(middle_, 1), 0.9, 1);
        VERIFY_BETWEEN(cavityDice(middle_ - 1, 1), 0.9, 1);
        QCOMPARE(countInside(written().frame(middle_ + 1)), 0U);
        QVERIFY(io::readPictureStack(inFolder("out/overlay.png").toStdString()).pixels.rows() >
                128);
        QVERIFY(io::readFile(inFolder("out/contours.csv").toStdString()).size() > 1000);
    }

    void noOutputReplacesTheInputOrAnotherOutput() {
        const QString input = inFolder("cine.nii");
        const QString again = inFolder("out/../cine.nii");
        const QString field = inFolder("out/field.nii");
        const std::string before = io::readFile(input.toStdString());
        for (const QStringList& words :
             {QStringList{"segment", input, "--seed", seed(middle_), "-o", again},
              QStringList{"convert", input, "-o", again},
              QStringList{"motion", input, input, "-o", field, "--predicted", again}}) {
            QVERIFY(runCli(words).refused(1, "it is the input"));
        }
        QVERIFY(io::readFile(input.toStdString()) == before);
        QVERIFY(segment({"--seed", seed(middle_), "--contours", inFolder("out/./mask.nii.gz")})
                    .refused(1, "two outputs"));
        QVERIFY(QDir(inFolder("out")).isEmpty());
    }

    void thePublishedFormAgrees() {
        QCOMPARE(segment({"--seed", seed(middle_)}).status, 0);
        const LabelVolume byDefault = written();
        QCOMPARE(segment({"--seed", seed(middle_), "--form", "published"}).status, 0);
        VERIFY_BETWEEN(dice(written(), byDefault), 0.995, 1);
    }

    void aPriorMapKeepsTheFrontOut() {
        const int cut = nearestPixel(phantom_.lvSeed).x + 6;
        Volume<float> prior(phantom_.labels.extent().onePhase(), 0.5F);
        for (int y = 0; y < 128; ++y) std::fill_n(&prior(cut, y, middle_), 128 - cut, 0.0F);
        io::writeNifti(inFolder("prior.nii").toStdString(), prior, phantom_.stack->geometry);
        QCOMPARE(segment({"--seed", seed(middle_), "--prior", inFolder("prior.nii")}).status, 0);
        const Region found = boundingRegion(written().frame(middle_));
        VERIFY_NEAR(found.x + found.columns, cut, 1);
    }

    void aMaskCanStandInForASeed() {
        LabelVolume start(phantom_.labels.extent().onePhase());
        const PixelIndex centre = nearestPixel(phantom_.lvSeed);
        paste(Mask(7, 7, 1), centre.x - 3, centre.y - 3, start.frame(middle_));
        io::writeNifti(inFolder("start.nii").toStdString(), start, phantom_.stack->geometry);
        QCOMPARE(segment({"--init", inFolder("start.nii")}).status, 0);
        VERIFY_BETWEEN(cavityDice(middle_, 0), 0.9, 1);
    }

    void aStepLimitIsReported() {
        const QJsonObject reply =
            segment({"--seed", seed(middle_), "--max-steps", "1", "--json"}).json();
        QCOMPARE(reply["status"].toString(), "limit-reached");
        QVERIFY(!reply["warnings"].toArray().isEmpty());
    }

    void theModelGivesThePrior() {
        if (!network::chooseModel("auto")) QSKIP("this build has no model");
        const auto run = segment({"--structure", "myocardium", "--phase", "1", "--json"});
        QCOMPARE(run.status, 0);
        QCOMPARE(run.json()["structure"].toString(), "myocardium");
        QVERIFY(run.json()["model"].toString() != "none" &&
                run.json()["slices"].toArray().size() > 1);
        const Mask wall = maskOfLabel(phantom_.labels.frame(middle_, 1), LvMyocardium);
        VERIFY_BETWEEN(dice(written().frame(middle_), wall), 0.8, 1);
    }

    void aSeedInAirFails() {
        for (const char* method : {"phase-field", "level-set", "shape-prior"}) {
            QVERIFY(segment({"--seed", "3,3,2", "--method", method}).refused(1, "lies in air"));
            QVERIFY(QDir(inFolder("out")).isEmpty());
        }
    }

    void badInputGetsOneLineAndNoFile_data() {
        QTest::addColumn<QStringList>("flags");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("cause");
        const auto row = [&](const QStringList& flags, int status, const char* cause) {
            QTest::newRow(qPrintable(flags.join(' ')))
                << QStringList{"--seed", seed(middle_)} + flags << status << cause;
        };
        row({"--seed", "128,5,0"}, 1, "outside the image");
        row({"--seed", "-3,5,0"}, 1, "outside the image");
        row({"--seed", "5,5,6"}, 1, "outside the image");
        row({"--seed", "5,nan,0"}, 2, "X,Y,SLICE");
        row({"--seed", "5,5"}, 2, "X,Y,SLICE");
        row({"--phase", "4"}, 1, "phase 4 does not exist");
        row({"--tolerance", "nan"}, 2, "tolerance must be a number");
        row({"--method", "magic"}, 2, "phase-field");
        row({"--threads", "0"}, 2, "--threads");
        row({"--colour", "red"}, 2, "no option --colour");
        row({"--prior", inFolder("cine.nii")}, 1, "between 0 and 1");
        row({"--structure", "atrium"}, 2, "lv, myocardium or rv");
        row({"--structure", "rv", "--model", "none"}, 2, "needs a model");
        row({"--structure", "rv", "--prior", inFolder("cine.nii")}, 2, "not both");
        row({"--model", inFolder("cine.nii")}, 1, "not a model");
        row({"--init", inFolder("absent.nii")}, 1, "absent.nii");
        row({"--overlay", inFolder("absent/overlay.png")}, 1, "overlay.png");
        row({"-o", inFolder("cine.nii/mask.nii")}, 1, "mask.nii");
    }

    void badInputGetsOneLineAndNoFile() {
        QFETCH(QStringList, flags);
        QFETCH(int, status);
        QFETCH(QString, cause);
        QVERIFY(segment(flags).refused(status, cause));
        QVERIFY(
            QDir(inFolder("out")).isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot));
    }

    void selftestAndBenchKeepTheirContract() {
        const QJsonObject checked = runCli({"selftest", "phase-field/comes", "--json"}).json();
        QVERIFY(checked["passed"].toInt() >= 1 && checked["failed"].toInt(-1) == 0);
        const QJsonObject timed =
            runCli({"bench", "phase-field", "--quick", "--repeats", "1", "--json"}).json();
        const QJsonObject first = timed["results"].toArray().at(0).toObject();
        for (const char* key : {"name", "variant", "backend", "size", "seconds"})
            QVERIFY(first.contains(key));
        QVERIFY(runCli({"bench", "nothing"}).refused(2, "nothing"));
    }

    void theReferencePageIsCurrent() {
        const std::string page =
            io::readFile(QFINDTESTDATA("../../docs/commands.md").toStdString());
        QVERIFY2(runCli({"--reference"}).out.toStdString() == page,
                 "run: build/bin/myofield-cli --reference > docs/commands.md");
    }
};

QTEST_GUILESS_MAIN(SegmentTest)
#include "segment_test.moc"
