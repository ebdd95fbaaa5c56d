#include <QDir>
#include <QTemporaryDir>

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/accuracy/held_out.hpp"

using namespace myofield;

namespace {

/// A --seed at the centre of the cavity in each slice that has one.
QStringList cavitySeeds(const LabelVolume& labels) {
    QStringList words;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        std::vector<int> xs;
        std::vector<int> ys;
        for (int i = 0; i < labels.columns() * labels.rows(); ++i) {
            if (labels.frame(slice).data[i] != LvCavity) continue;
            xs.push_back(i % labels.columns());
            ys.push_back(i / labels.columns());
        }
        if (xs.empty()) continue;
        words << "--seed" << QString("%1,%2,%3").arg(mean(xs)).arg(mean(ys)).arg(slice);
    }
    return words;
}

}  // namespace

class SemiImplicitTest : public QObject {
    Q_OBJECT

    QString output() const { return folder_.filePath("mask.nii"); }

    LabelVolume segment(const QStringList& words) const {
        QFile::remove(output());
        const test::CliRun run = test::runCli(QStringList{"segment", "-o", output()} + words);
        if (run.status != 0) qWarning("%s", qPrintable(run.err));
        return io::readNiftiLabels(output().toStdString());
    }

    /// Adds the Dice of each slice in which either form finds something.
    void compareForms(const QStringList& words, std::vector<double>& scores) const {
        const LabelVolume implicit = segment(words + QStringList{"--form", "semi-implicit"});
        const LabelVolume merson = segment(words + QStringList{"--form", "published"});
        for (int slice = 0; slice < merson.slices(); ++slice) {
            if (countInside(merson.frame(slice)) + countInside(implicit.frame(slice)) == 0)
                continue;
            scores.push_back(dice(implicit.frame(slice), merson.frame(slice)));
        }
    }

    QTemporaryDir folder_;

private Q_SLOTS:
    void agreesWithMersonOnRealSlices_data() {
        QTest::addColumn<QString>("target");
        QTest::addColumn<int>("everyNthPatient");
        QTest::newRow("lv-cavity") << "lv-cavity" << 1;
        QTest::newRow("region") << "region" << 10;
        QTest::newRow("paper") << "paper" << 20;
    }
    void agreesWithMersonOnRealSlices() {
        SKIP_WITHOUT_DATA("acdc");
        QFETCH(QString, target);
        QFETCH(int, everyNthPatient);
        const QStringList patients = test::heldOutFolders();
        std::vector<double> scores;
        for (int i = 0; i < patients.size(); i += everyNthPatient) {
            const QString labels = patients[i] + "/ED_seg.nii.gz";
            const QStringList seeds = cavitySeeds(io::readNiftiLabels(labels.toStdString()));
            compareForms(QStringList{QString(labels).remove("_seg"), "--target", target} + seeds,
                         scores);
        }
        qInfo("Dice over %zu slices: mean %.4f, least %.4f", scores.size(), mean(scores),
              quantile(scores, 0));
        VERIFY_BETWEEN(mean(scores), 0.99, 1);
    }

    void aFailedSolveEndsInOneLineAndNoFile() {
        const study::Phantom phantom = study::makePhantom({.size = 128, .slices = 4, .phases = 1});
        const QString input = folder_.filePath("phantom.nii");
        io::writeNifti(input.toStdString(), phantom.stack->pixels, phantom.stack->geometry);
        const QStringList words =
            QStringList{input, "--form", "semi-implicit"} + cavitySeeds(phantom.labels);
        const LabelVolume tuned = segment(words);
        QVERIFY(countInside(tuned) > 0);
        VERIFY_BETWEEN(dice(segment(words + QStringList{"--gmres", "plain"}), tuned), 0.999, 1);

        QFile::remove(output());
        const QStringList starved{"segment", "-o", output(), "--gmres-iterations", "1"};
        QVERIFY(test::runCli(starved + words).refused(1, "GMRES did not converge in step 1"));
        QVERIFY(!QFile::exists(output()));
    }
};

QTEST_GUILESS_MAIN(SemiImplicitTest)
#include "semi_implicit_test.moc"
