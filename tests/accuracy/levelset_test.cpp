#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/methods/levelset/level_set.hpp"
#include "tests/accuracy/held_out.hpp"

using namespace myofield;

/// The LV cavity of ACDC's held-out patients in 3D, from one seed at the deepest point of its
/// middle slice.
class LevelSetAccuracyTest : public QObject {
    Q_OBJECT

    static double cavityDice(const std::string& stem, levelset::Form form) {
        const Stack stack = io::readNifti(stem + ".nii.gz");
        LabelVolume cavity = io::readNiftiLabels(stem + "_seg.nii.gz");
        for (std::uint8_t& label : cavity) label = label == LvCavity;
        std::vector<int> slices;
        for (int slice = 0; slice < cavity.slices(); ++slice) {
            if (countInside(cavity.frame(slice)) > 0) slices.push_back(slice);
        }
        const int middle = slices.at(slices.size() / 2);
        const Image<float> depth = signedDistance(cavity.frame(middle));
        const auto deepest =
            static_cast<int>(std::max_element(depth.begin(), depth.end()) - depth.begin());
        const levelset::Problem problem{
            {stack.pixels.data(), stack.pixels.extent()},
            stack.geometry.spacing,
            {{deepest % depth.columns(), deepest / depth.columns(), middle}}};
        RunControl control;
        return dice(levelset::solve(problem, {.form = form}, Backend::cpu(1), control).mask(),
                    cavity);
    }

private Q_SLOTS:
    void theLvCavity_data() {
        QTest::addColumn<QString>("phase");
        QTest::addColumn<double>("leastMedian");
        QTest::newRow("ED") << "ED" << 0.78;
        QTest::newRow("ES") << "ES" << 0.58;
    }

    void theLvCavity() {
        SKIP_WITHOUT_DATA("acdc");
        QFETCH(QString, phase);
        QFETCH(double, leastMedian);
        std::vector<double> robust;
        std::vector<double> published;
        for (const QString& patient : test::heldOutFolders()) {
            const std::string stem = (patient + '/' + phase).toStdString();
            robust.push_back(cavityDice(stem, levelset::Form::Robust));
            published.push_back(cavityDice(stem, levelset::Form::Published));
        }
        qInfo("%zu patients: Dice mean %.3f, median %.3f; as published %.3f, %.3f", robust.size(),
              mean(robust), median(robust), mean(published), median(published));
        VERIFY_BETWEEN(median(robust), leastMedian, 1);
    }
};

QTEST_GUILESS_MAIN(LevelSetAccuracyTest)
#include "levelset_test.moc"
