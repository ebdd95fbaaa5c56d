#include <QDir>
#include <QJsonArray>
#include <QTemporaryDir>

#include "core/base/masks.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::runCli;

class LevelSetCommandTest : public QObject {
    Q_OBJECT

    test::CliRun segment(const QStringList& more) const {
        return runCli(QStringList{"segment", folder_.filePath("image.nii"), "--method", "level-set",
                                  "--seed", seed_, "-o", mask_, "--json"} +
                      more);
    }

    double diceOfMask() const {
        return dice(io::readNiftiLabels(mask_.toStdString()),
                    io::readNiftiLabels(folder_.filePath("truth.nii.gz").toStdString()));
    }

    QTemporaryDir folder_;
    QString mask_ = folder_.filePath("mask.nii.gz");
    QString seed_;

private Q_SLOTS:
    void initTestCase() {
        const QJsonArray seed =
            runCli({"brain-phantom", "-o", folder_.path(), "--size", "72", "--json"})
                .json()["seed"]
                .toArray();
        QCOMPARE(seed.size(), 3);
        seed_ = QString("%1,%2,%3").arg(seed[0].toInt()).arg(seed[1].toInt()).arg(seed[2].toInt());
    }

    void init() { QFile::remove(mask_); }

    void oneSeedIsEnough() {
        const QJsonObject sparse = segment({}).json();
        QCOMPARE(sparse["status"].toString(), "converged");
        VERIFY_BETWEEN(diceOfMask(), 0.95, 1);
        VERIFY_BETWEEN(sparse["peak_active_share"].toDouble(), 0.001, 0.03);
        const QJsonObject band = segment({"--variant", "narrow-band"}).json();
        VERIFY_BETWEEN(band["updates"].toDouble() / sparse["updates"].toDouble(), 3, 100);
    }

    void thePublishedFormCentresItsWindowOnTheSeed() {
        VERIFY_NEAR(segment({"--form", "published"}).json()["window_centre"].toDouble(), 0.96,
                    0.05);
        VERIFY_BETWEEN(diceOfMask(), 0.5, 0.95);
    }

    void aRunThatDoesNotRestSaysSo() {
        const QJsonObject fields = segment({"--max-steps", "5"}).json();
        QCOMPARE(fields["status"].toString(), "limit-reached");
        QVERIFY(fields["warnings"].toArray().last().toString().contains("still moving"));
    }

    void badRequestsLeaveNoFile() {
        QVERIFY(segment({"--window-centre", "5", "--half-width", "1"})
                    .refused(1, "outside the window"));
        QVERIFY(segment({"--variant", "tiled"}).refused(2, "sparse or narrow-band or dense"));
        QVERIFY(runCli({"brain-phantom", "-o", mask_, "--size", "4"}).refused(2, "--size"));
        QVERIFY(!QFile::exists(mask_));
    }
};

QTEST_GUILESS_MAIN(LevelSetCommandTest)
#include "levelset_test.moc"
