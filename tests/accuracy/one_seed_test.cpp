#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/methods/segment/air.hpp"
#include "tests/accuracy/public_sets.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

LabelVolume phaseFieldMask(const SegmentationRequest& request, const Settings& settings = {}) {
    const SegmentationMethod& method = segmentationMethod("phase-field");
    ParameterSet parameters = method.parameters;
    for (const auto& [name, value] : settings) parameters.setFromText(name, value);
    RunControl control;
    return threshold(method.solve(request, parameters, Backend::cpu(), control, {}).frame.field);
}

/// With a seed in every slice for the LV, and in the middle three for the RV.
SegmentationRequest seededRequest(const Patient& patient, int phase, Label label) {
    SegmentationRequest request{.stack = patient.stack, .phase = phase};
    for (int slice = 0; slice < patient.labels.slices(); ++slice) {
        if (label == RvCavity && std::abs(slice - (patient.labels.slices() / 2 - 1)) > 1) continue;
        const MaskView truth = patient.labels.frame(slice, phase);
        const auto seed =
            label == LvCavity ? centroid(maskOfLabel(truth, label)) : deepestPoint(truth, label);
        if (!seed) continue;
        request.marks.push_back(
            {Mark::Kind::Seed, slice, phase, {{std::round(seed->x), std::round(seed->y)}}});
    }
    return request;
}

/// The Dice of each seeded slice; for the RV, at ED only.
std::vector<double> seededDice(const std::vector<Patient>& patients, Label label,
                               const Settings& settings = {}) {
    std::vector<double> scores;
    for (const Patient& patient : patients) {
        for (int phase = 0; phase < (label == LvCavity ? patient.labels.phases() : 1); ++phase) {
            const SegmentationRequest request = seededRequest(patient, phase, label);
            if (request.marks.empty()) continue;
            const LabelVolume mask = phaseFieldMask(request, settings);
            for (const Mark& mark : request.marks) {
                scores.push_back(dice(mask.frame(mark.slice),
                                      maskOfLabel(patient.labels.frame(mark.slice, phase), label)));
            }
        }
    }
    return scores;
}

/// The expert's cavity as someone else might have drawn it. `turn` varies the direction.
Mask redrawn(const Mask& truth, const std::string& how, Spacing spacing, int turn) {
    const Image<float> depth = signedDistance(truth, spacing);
    const ImagePoint centre = centroid(truth).value_or(ImagePoint());
    const auto [dx, dy] = std::array<PixelIndex, 4>{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}}[turn % 4];
    const float deepestMm = std::ranges::max(depth);
    Mask drawn(truth.columns(), truth.rows());
    const Region near = boundingRegion(truth, 12);
    for (int y = near.y; y < near.y + near.rows; ++y) {
        for (int x = near.x; x < near.x + near.columns; ++x) {
            const double angle = std::atan2(y - centre.y, x - centre.x) + turn;
            double widerMm = 0;
            if (how == "a pixel too wide") widerMm = 0.7 * spacing.x;
            if (how == "a pixel too narrow") widerMm = -0.7 * spacing.x;
            if (how == "wavy by 2 mm") widerMm = std::cos(2 * angle) + std::cos(3 * angle);
            if (how == "6 mm too wide") widerMm = 6;
            if (how == "half as wide") widerMm = -deepestMm / 2;
            drawn(x, y) = how == "shifted by a pixel" ? truth.view().clamped(x + dx, y + dy)
                                                      : depth(x, y) + widerMm > 0;
        }
    }
    return drawn;
}

struct OutlineScores {
    std::vector<double> seeded;
    std::vector<double> drawn;
    std::vector<double> settled;
};

/// The slices where one seed scores under 0.8, and then the others.
std::array<OutlineScores, 2> outlineScores(const std::string& how) {
    std::array<OutlineScores, 2> scores;
    int turn = 0;
    for (const Patient& patient : acdcPatients()) {
        for (int phase = 0; phase < patient.labels.phases(); ++phase) {
            const SegmentationRequest seeded = seededRequest(patient, phase, LvCavity);
            const auto truthIn = [&](int slice) {
                return maskOfLabel(patient.labels.frame(slice, phase), LvCavity);
            };
            SegmentationRequest outlined{.stack = patient.stack,
                                         .phase = phase,
                                         .start = LabelVolume(patient.labels.extent().onePhase())};
            for (const Mark& seed : seeded.marks) {
                outlined.start.setFrame(
                    seed.slice, 0,
                    redrawn(truthIn(seed.slice), how, patient.stack->geometry.spacing, turn++));
            }
            const LabelVolume fromSeeds = phaseFieldMask(seeded);
            const LabelVolume fromOutlines = phaseFieldMask(outlined);
            for (const int slice : seededSlices(outlined)) {
                const Mask truth = truthIn(slice);
                const double fromSeed = dice(fromSeeds.frame(slice), truth);
                OutlineScores& group = scores[fromSeed < 0.8 ? 0 : 1];
                group.seeded.push_back(fromSeed);
                group.drawn.push_back(dice(outlined.start.frame(slice), truth));
                group.settled.push_back(dice(fromOutlines.frame(slice), truth));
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
        // 0.65 is the paper's method at its best stop time, on other patients.
        VERIFY_BETWEEN(region, 0.65, 1);
        VERIFY_BETWEEN(paper, 0.65, 1);
        QEXPECT_FAIL("", "a region misses this bar on the held-out patients", Continue);
        QVERIFY(region >= 0.7);
    }

    /// Muscle can be nearly as dark as air, and lie beside the lung.
    void noSeedInTheHeartIsTakenForAir() {
        SKIP_WITHOUT_DATA("acdc");
        const auto noSolver = [](const SegmentationRequest&) { return SegmentationResult(); };
        for (const Patient& patient : acdcPatients()) {
            for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
                SegmentationRequest request{.stack = patient.stack};
                for (int slice = 0; slice < patient.labels.slices(); ++slice) {
                    if (const auto seed = deepestPoint(patient.labels.frame(slice), label))
                        request.marks.push_back({Mark::Kind::Seed, slice, 0, {*seed}});
                }
                const Sought sought = label == LvMyocardium ? Sought::AnyRegion : Sought::Blood;
                const Summary summary = solveOutsideAir(request, sought, noSolver).summary;
                QVERIFY2(summary.warnings.empty(),
                         (patient.name + ": " + join(summary.warnings, "; ")).c_str());
            }
        }
    }

    void aDrawnOutlineCounts() {
        SKIP_WITHOUT_DATA("acdc");
        std::vector<double> whereSeedsFail;
        for (const std::string how :
             {"exact", "a pixel too wide", "a pixel too narrow", "shifted by a pixel",
              "wavy by 2 mm", "6 mm too wide", "half as wide"}) {
            const auto [hard, easy] = outlineScores(how);
            for (const OutlineScores* group : {&hard, &easy}) {
                printRow(concat("Outline ", how, ", ", group->seeded.size(),
                                " slices where a seed ", group == &hard ? "fails" : "works"),
                         concat("Dice from the seed ", fixed(mean(group->seeded), 3), ", as drawn ",
                                fixed(mean(group->drawn), 3), ", settled ",
                                fixed(mean(group->settled), 3), ", median ",
                                fixed(median(group->settled), 3)));
            }
            if (how == "6 mm too wide" || how == "half as wide") {
                VERIFY_BETWEEN(mean(easy.settled), 0.88, 1);
                continue;
            }
            VERIFY_BETWEEN(mean(easy.settled), mean(easy.seeded), 1);
            whereSeedsFail.insert(whereSeedsFail.end(), hard.settled.begin(), hard.settled.end());
        }
        VERIFY_BETWEEN(reported("an outline within 2 mm where the seed fails", whereSeedsFail),
                       0.88, 1);
    }
};

QTEST_GUILESS_MAIN(OneSeedTest)
#include "one_seed_test.moc"
