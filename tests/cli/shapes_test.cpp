#include <QJsonArray>
#include <QTemporaryDir>

#include "core/base/masks.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::runCli;

class ShapesTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    study::Phantom phantom_ = study::makePhantom({.size = 128, .slices = 6, .phases = 2});
    int middle_ = phantom_.seedSlice;
    QString cine_ = folder_.filePath("cine.nii");
    QString labels_ = folder_.filePath("labels.nii");
    QString library_ = folder_.filePath("own.myoshapes");
    QString mask_ = folder_.filePath("mask.nii");

    test::CliRun fit(ImagePoint seed, const QStringList& more) const {
        return runCli(QStringList{"segment", cine_, "--method", "shape-prior", "--json", "-o",
                                  mask_, "--seed",
                                  QString("%1,%2,%3").arg(seed.x).arg(seed.y).arg(middle_)} +
                      more);
    }

    test::CliRun collect(Label label, const QStringList& more = {}) const {
        return runCli(QStringList{"shapes", labels_, "--label", QString::number(label), "--json",
                                  "-o", library_} +
                      more);
    }

    double diceWith(Label label, int slice) const {
        return dice(io::readNiftiLabels(mask_.toStdString()).frame(slice),
                    maskOfLabel(phantom_.labels.frame(slice), label));
    }

private Q_SLOTS:
    void initTestCase() {
        io::writeNifti(cine_.toStdString(), phantom_.stack->pixels, phantom_.stack->geometry);
        io::writeNifti(labels_.toStdString(), phantom_.labels, phantom_.stack->geometry);
    }

    void init() {
        QFile::remove(mask_);
        QFile::remove(library_);
    }

    void fitsEachSeededSliceWithEitherOptimiser() {
        const QString next =
            QString("%1,%2,%3").arg(phantom_.lvSeed.x).arg(phantom_.lvSeed.y).arg(middle_ - 1);
        for (const char* optimizer : {"pattern", "genetic"}) {
            const QJsonObject reply =
                fit(phantom_.lvSeed, {"--optimizer", optimizer, "--seed", next}).json();
            QCOMPARE(reply["status"].toString(), "converged");
            QCOMPARE(reply["fits"].toArray().size(), 2);
            QCOMPARE(reply["fits"][0]["weights"].toArray().size(), 12);
            VERIFY_BETWEEN(diceWith(LvCavity, middle_), 0.93, 1);
            VERIFY_BETWEEN(diceWith(LvCavity, middle_ - 1), 0.93, 1);
        }
    }

    void fitsTheOtherStructuresAndThePublishedForm() {
        QCOMPARE(fit(phantom_.lvSeed, {"--models", "myocardium"}).status, 0);
        VERIFY_BETWEEN(diceWith(LvMyocardium, middle_), 0.85, 1);
        QCOMPARE(fit(phantom_.rvSeed, {"--models", "rv-cavity"}).status, 0);
        VERIFY_BETWEEN(diceWith(RvCavity, middle_), 0.88, 1);
        QCOMPARE(fit(phantom_.lvSeed, {"--form", "published", "--starts", "1"}).status, 0);
        VERIFY_BETWEEN(diceWith(LvCavity, middle_), 0.93, 1);
    }

    void buildsExtendsAndUsesALibrary() {
        QCOMPARE(
            collect(RvCavity, {"--slice", QString::number(middle_ - 1)}).json()["added"].toInt(),
            2);
        const QJsonObject extended =
            collect(RvCavity,
                    {"--extend", library_, "--slice", QString::number(middle_ + 1), "--phase", "0"})
                .json();
        QCOMPARE(extended["shapes"].toArray().size(), 3);
        QCOMPARE(fit(phantom_.rvSeed, {"--shapes", library_})
                     .json()["fits"][0]["weights"]
                     .toArray()
                     .size(),
                 3);
        VERIFY_BETWEEN(diceWith(RvCavity, middle_), 0.88, 1);
    }

    void mismatchedShapesLeaveTheLibraryAlone() {
        QCOMPARE(collect(LvCavity).status, 0);
        const std::string before = io::readFile(library_.toStdString());
        QVERIFY(collect(LvMyocardium, {"--extend", library_, "--slice", QString::number(middle_)})
                    .refused(1, "does not match the library"));
        QVERIFY(collect(LvCavity, {"--slice", "99"}).refused(1, "hold no shape"));
        QVERIFY(runCli({"shapes", "-o", library_}).refused(2, "at least one file"));
        QCOMPARE(io::readFile(library_.toStdString()), before);
    }

    void badLibraryEndsWithOneLine() {
        QVERIFY(fit(phantom_.lvSeed, {"--shapes", library_})
                    .refused(1, "cannot read the shape library"));
        QVERIFY(fit(phantom_.lvSeed, {"--shapes", folder_.path()})
                    .refused(1, "cannot read the shape library"));
        QVERIFY(fit(phantom_.lvSeed, {"--shapes", labels_}).refused(1, "not a shape library"));
        io::writeFile(library_.toStdString(), "");
        QVERIFY(
            fit(phantom_.lvSeed, {"--shapes", library_}).refused(1, "the shape library is empty"));
        QVERIFY(!QFile::exists(mask_));
    }

    void stepLimitIsAStatus() {
        const QJsonObject reply = fit(phantom_.lvSeed, {"--max-steps", "2"}).json();
        QCOMPARE(reply["status"].toString(), "limit-reached");
        QVERIFY(reply["warnings"][0].toString().contains("step limit"));
    }
};

QTEST_GUILESS_MAIN(ShapesTest)
#include "shapes_test.moc"
