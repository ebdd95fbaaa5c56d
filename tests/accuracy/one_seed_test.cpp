#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/methods/segment/segmentation.hpp"
#include "tests/accuracy/public_sets.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

/// The Dice of each slice that the phase field segments from one seed: every slice for the LV, and
/// the middle one at ED for the RV.
std::vector<double> seededDice(const std::vector<Patient>& patients, Label label,
                               const Settings& settings = {}) {
    const SegmentationMethod& method = segmentationMethod("phase-field");
    ParameterSet parameters = method.parameters;
    for (const auto& [name, value] : settings) parameters.setFromText(name, value);
    std::vector<double> scores;
    for (const Patient& patient : patients) {
        for (int phase = 0; phase < (label == LvCavity ? patient.labels.phases() : 1); ++phase) {
            SegmentationRequest request{.stack = patient.stack, .phase = phase};
            for (int slice = 0; slice < patient.labels.slices(); ++slice) {
                if (label == RvCavity && slice != patient.labels.slices() / 2 - 1) continue;
                const MaskView truth = patient.labels.frame(slice, phase);
                const auto seed = label == LvCavity ? centroid(maskOfLabel(truth, label))
                                                    : deepestPoint(truth, label);
                if (!seed) continue;
                request.marks.push_back(
                    {Mark::Kind::Seed, slice, phase, {{std::round(seed->x), std::round(seed->y)}}});
            }
            if (request.marks.empty()) continue;
            RunControl control;
            const Volume<float> field =
                method.solve(request, parameters, Backend::cpu(), control, {}).frame.field;
            for (const Mark& mark : request.marks) {
                scores.push_back(dice(threshold(field.frame(mark.slice)),
                                      maskOfLabel(patient.labels.frame(mark.slice, phase), label)));
            }
        }
    }
    return scores;
}

double reported(const std::string& what, const std::vector<double>& scores) {
    printRow(concat("One seed, ", what, ", ", scores.size(), " slices"),
             concat("Dice ", fixed(mean(scores), 3), ", median ", fixed(median(scores), 3)));
    return mean(scores);
}

}  // namespace

class OneSeedTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void acdcLeftVentricle() {
        SKIP_WITHOUT_DATA("acdc");
        VERIFY_BETWEEN(reported("ACDC LV", seededDice(acdcPatients(), LvCavity)), 0.87, 1);
    }

    void sunnybrookLeftVentricle() {
        SKIP_WITHOUT_DATA("sunnybrook");
        VERIFY_BETWEEN(reported("Sunnybrook LV", seededDice(sunnybrookPatients(), LvCavity)), 0.90,
                       1);
    }

    void rightVentricle() {
        SKIP_WITHOUT_DATA("acdc");
        const double region =
            reported("ACDC RV, `--target region`",
                     seededDice(acdcPatients(), RvCavity, {{"target", "region"}}));
        const double paper = reported("ACDC RV, `--target paper`",
                                      seededDice(acdcPatients(), RvCavity, {{"target", "paper"}}));
        VERIFY_BETWEEN(region, 0.7, 1);
        VERIFY_BETWEEN(paper, 0.5, region);
    }
};

QTEST_GUILESS_MAIN(OneSeedTest)
#include "one_seed_test.moc"
