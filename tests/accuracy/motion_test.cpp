#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/heart/strain/wall_tracking.hpp"
#include "core/methods/motion/compensation.hpp"
#include "core/methods/motion/maps.hpp"
#include "core/methods/motion/warp.hpp"
#include "tests/accuracy/public_sets.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

namespace {

struct AcdcScores {
    double dice = 0;
    double foldedPercent = 0;
};

/// Brings each patient's ED labels onto ES, and prints the means.
AcdcScores scoreOnAcdc(const std::string& name, const motion::Options& options) {
    std::array<std::vector<double>, 4> dices;
    std::vector<double> folded;
    std::array<std::vector<double>, 3> psnrs;
    for (const test::Patient& patient : test::acdcPatients()) {
        const Volume<float> systole = patient.stack->pixels.copyOfPhase(1);
        const Volume<float> diastole = patient.stack->pixels.copyOfPhase(0);
        RunControl control;
        const motion::Field field =
            motion::estimate(systole, diastole, patient.stack->geometry.spacing, options,
                             Backend::cpu(), control)
                .field;
        const LabelVolume expert = patient.labels.copyOfPhase(1);
        const LabelVolume warped = warpLabels(field, patient.labels.copyOfPhase(0));
        for (const Label label : {RvCavity, LvMyocardium, LvCavity})
            dices[label].push_back(dice(warped, expert, label));
        folded.push_back(100 * foldedShare(field, &expert));
        const motion::Compensation middle =
            compensate(field, systole, diastole, systole.slices() / 2);
        psnrs[0].push_back(middle.still.psnrDb);
        psnrs[1].push_back(middle.field.psnrDb);
        psnrs[2].push_back(middle.blocks.psnrDb);
    }
    const AcdcScores scores{(mean(dices[1]) + mean(dices[2]) + mean(dices[3])) / 3, mean(folded)};
    test::printRow(
        "ACDC, " + name,
        concat("Dice ", fixed(scores.dice, 3), " (LV ", fixed(mean(dices[3]), 3), ", myocardium ",
               fixed(mean(dices[2]), 3), ", RV ", fixed(mean(dices[1]), 3), "), folded ",
               fixed(scores.foldedPercent, 3), "%, at worst ", fixed(quantile(folded, 1), 2),
               "%; PSNR still ", fixed(mean(psnrs[0]), 1), ", field ", fixed(mean(psnrs[1]), 1),
               ", blocks ", fixed(mean(psnrs[2]), 1), " dB"));
    return scores;
}

/// The middle of the middle slice, scaled to a mean of 1, so that any two patients' can be matched.
Volume<float> middleOf(const Volume<float>& cine, int phase) {
    constexpr int side = 128;
    Volume<float> middle({side, side});
    middle.setFrame(0, 0,
                    crop(cine.frame(cine.slices() / 2, phase),
                         {(cine.columns() - side) / 2, (cine.rows() - side) / 2, side, side}));
    const auto usual = static_cast<float>(mean(middle));
    for (float& value : middle) value /= usual;
    return middle;
}

/// The phase in which the experts drew the most of a label, leaving `other` out.
int mostLabelled(const LabelVolume& labels, Label label, int other = -1) {
    std::vector<long> counts(labels.phases());
    for (int phase = 0; phase < labels.phases(); ++phase) {
        if (phase != other) counts[phase] = std::ranges::count(labels.copyOfPhase(phase), label);
    }
    return static_cast<int>(std::ranges::max_element(counts) - counts.begin());
}

}  // namespace

class MotionAccuracyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void diastolicLabelsReachSystole() {
        SKIP_WITHOUT_DATA("acdc");
        const AcdcScores scores = scoreOnAcdc("default", {});
        VERIFY_BETWEEN(scores.dice, 0.80, 1);
        VERIFY_BETWEEN(scores.foldedPercent, 0, 0.1);
    }

    /// `motion` fails under 0.6, and warns under 0.75.
    void likenessTellsOneHeartFromTwo() {
        SKIP_WITHOUT_DATA("acdc");
        std::vector<double> same;
        std::vector<double> different;
        Volume<float> previous;
        for (const test::Patient& patient : test::acdcPatients()) {
            const auto likenessOf = [&](const Volume<float>& target, const Volume<float>& source) {
                RunControl control;
                const motion::Field field =
                    motion::estimate(target, source, patient.stack->geometry.spacing, {},
                                     Backend::cpu(), control)
                        .field;
                return motion::likeness(target, warp(field, source)).value();
            };
            const Volume<float> diastole = middleOf(patient.stack->pixels, 0);
            same.push_back(likenessOf(middleOf(patient.stack->pixels, 1), diastole));
            if (!previous.empty()) different.push_back(likenessOf(diastole, previous));
            previous = diastole;
        }
        test::printRow("ACDC, likeness",
                       concat("one heart ", fixed(quantile(same, 0), 2), " or more, two hearts ",
                              fixed(quantile(different, 1), 2), " or less"));
        VERIFY_BETWEEN(quantile(same, 0), 0.75, 1);
        VERIFY_BETWEEN(quantile(different, 1), -1, 0.6);
    }

    void thePublishedFormHelpsButFolds() {
        SKIP_WITHOUT_DATA("acdc");
        const AcdcScores scores = scoreOnAcdc("published", {.form = motion::Form::Published});
        VERIFY_BETWEEN(scores.dice, 0.68, 1);
        VERIFY_BETWEEN(scores.foldedPercent, 1, 100);
    }

    void contoursReturnAndMeetTheExperts() {
        SKIP_WITHOUT_DATA("sunnybrook");
        for (const test::Patient& patient : test::sunnybrookPatients()) {
            const int diastole = mostLabelled(patient.labels, LvMyocardium);
            const int systole = mostLabelled(patient.labels, LvCavity, diastole);
            const LabelVolume labels = patient.labels.copyOfPhase(diastole);
            RunControl control;
            const auto [tracking, wall, found] = strain::trackAndMeasure(
                *patient.stack, labels, {diastole}, {}, Backend::cpu(), control);
            std::vector<double> dices;
            for (int slice = 0; slice < labels.slices(); ++slice) {
                const MaskView expert = patient.labels.frame(slice, systole);
                if (countInside(expert) == 0 || countInside(labels.frame(slice)) == 0) continue;
                dices.push_back(
                    dice(carryLabels(tracking.fields[systole], labels.frame(slice), slice), expert,
                         LvCavity));
            }
            test::printRow(patient.name, concat("cycle error ", fixed(found.cycleError.closed, 2),
                                                " closed, ", fixed(found.cycleError.open, 2),
                                                " open; ES cavity Dice ", fixed(mean(dices), 3),
                                                "; GCS ", fixed(found.circumferential.peak, 1),
                                                ", GRS ", fixed(found.radial.peak, 1)));
            VERIFY_BETWEEN(found.cycleError.closed, 0, 0.5);
            VERIFY_BETWEEN(found.cycleError.open, 0, 1);
            VERIFY_BETWEEN(mean(dices), 0.85, 1);
        }
    }
};

QTEST_GUILESS_MAIN(MotionAccuracyTest)
#include "motion_test.moc"
