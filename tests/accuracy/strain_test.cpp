#include <random>

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/formats/load.hpp"
#include "core/heart/measures/dynamics.hpp"
#include "core/methods/motion/maps.hpp"
#include "core/work/report/report.hpp"
#include "tests/accuracy/public_sets.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

namespace {

LabelVolume analysed(std::shared_ptr<const Stack> stack) {
    RunControl control;
    return analysis::analyze({.stack = std::move(stack)}, {}, Backend::cpu(), control).labels;
}

/// What `analyze` reports without clicks.
report::Report reportOn(const std::shared_ptr<const Stack>& stack) {
    return report::compile({.stack = stack, .labels = analysed(stack)}, true, Backend::cpu());
}

/// The same heartbeat started three phases later, with noise of 1% of its brightest value.
std::shared_ptr<const Stack> rolledAndNoisy(Stack stack) {
    Volume<float>& pixels = stack.pixels;
    std::rotate(pixels.begin(), pixels.frame(0, 3).data, pixels.end());
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 0.01F * std::ranges::max(pixels));
    for (float& value : pixels) value += noise(random);
    return std::make_shared<const Stack>(std::move(stack));
}

std::string torsionText(const strain::Strain& strain) {
    return strain.torsion ? fixed(strain.torsion->degreesPerCm, 1) : "none";
}

double rootMeanSquare(std::vector<double> values) {
    for (double& value : values) value *= value;
    return std::sqrt(mean(values));
}

}  // namespace

class StrainAccuracyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void realCinesAgreeWithTheirContoursAndRepeat_data() {
        SKIP_WITHOUT_DATA("sunnybrook");
        SKIP_WITHOUT_DATA("siemens-study");
        QTest::addColumn<int>("patient");
        for (int patient = 0; const test::Patient& each : test::sunnybrookPatients())
            QTest::newRow(each.name.c_str()) << patient++;
        QTest::newRow("Siemens") << -1;
    }

    void realCinesAgreeWithTheirContoursAndRepeat() {
        QFETCH(const int, patient);
        const auto stack = patient >= 0
                               ? test::sunnybrookPatients()[patient].stack
                               : load::loadStudy(test::dataPath("siemens-study")).stacks.front();
        const report::Report first = reportOn(stack);
        const strain::Strain strain = first.strain.value();
        const strain::Strain again = reportOn(rolledAndNoisy(*stack)).strain.value();
        std::vector<double> thickening = study::thickeningPercent(first.measures);
        std::vector<double> radialGaps;
        std::vector<double> changes;
        for (int segment = 0; segment < segmentCount; ++segment) {
            const strain::SegmentStrain& own = strain.segments[segment];
            if (own.radial.percent.empty()) continue;
            if (!std::isnan(thickening[segment]))
                radialGaps.push_back(own.radial.peak - thickening[segment]);
            if (const strain::Curve& other = again.segments[segment].circumferential;
                !other.percent.empty()) {
                changes.push_back(other.peak - own.circumferential.peak);
            }
        }
        std::erase_if(thickening, [](double percent) { return std::isnan(percent); });
        test::printRow(
            QTest::currentDataTag(),
            concat("GCS ", fixed(strain.circumferential.peak, 1), ", GRS ",
                   fixed(strain.radial.peak, 1), ", mean thickening ", fixed(mean(thickening), 1),
                   " (segments differ by ", fixed(rootMeanSquare(radialGaps), 1), "); ",
                   changes.size(), " segments repeat within ", fixed(rootMeanSquare(changes), 2),
                   "; tracked ", fixed(strain.trackedPercent, 0), "%; torsion ",
                   torsionText(strain), ", then ", torsionText(again)));
        VERIFY_NEAR(strain.radial.peak, mean(thickening), 6);
        VERIFY_BETWEEN(rootMeanSquare(changes), 0, 1.5);
        // Neither figure may come from leaving the hard segments out.
        VERIFY_BETWEEN(changes.size(), 14, segmentCount);
    }

    /// As `track` does, given the expert's labels of ED alone.
    void diastolicLabelsAreTrackedToSystole() {
        SKIP_WITHOUT_DATA("acdc");
        std::array<std::vector<double>, 4> dices;
        std::vector<double> byFieldAlone;
        std::vector<double> folded;
        for (const test::Patient& patient : test::acdcPatients()) {
            RunControl control;
            const auto [tracking, labels, strain] = strain::trackAndMeasure(
                *patient.stack, analysed(patient.stack),
                {.wall = patient.labels.copyOfPhase(0), .wholeFrames = true}, {}, Backend::cpu(),
                control);
            const LabelVolume systole = trackedLabels(tracking, labels, strain).copyOfPhase(1);
            const LabelVolume carried = carryLabels(tracking, labels).copyOfPhase(1);
            const LabelVolume expert = patient.labels.copyOfPhase(1);
            for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
                dices[label].push_back(dice(systole, expert, label));
                byFieldAlone.push_back(dice(carried, expert, label));
            }
            folded.push_back(100 * foldedShare(tracking.fields[1], &labels));
        }
        const double overall = (mean(dices[1]) + mean(dices[2]) + mean(dices[3])) / 3;
        test::printRow(
            "ACDC, tracked",
            concat("Dice ", fixed(overall, 3), " (LV ", fixed(mean(dices[3]), 3), ", myocardium ",
                   fixed(mean(dices[2]), 3), ", RV ", fixed(mean(dices[1]), 3),
                   "), by the field alone ", fixed(mean(byFieldAlone), 3), ", folded ",
                   fixed(mean(folded), 3), "%, at worst ", fixed(quantile(folded, 1), 2), "%"));
        VERIFY_BETWEEN(overall, 0.85, 1);
        VERIFY_BETWEEN(mean(folded), 0, 0.1);
    }
};

QTEST_GUILESS_MAIN(StrainAccuracyTest)
#include "strain_test.moc"
