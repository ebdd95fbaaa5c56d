#include <array>
#include <map>
#include <random>

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/formats/load.hpp"
#include "core/heart/analysis/review.hpp"
#include "core/heart/analysis/untrained/locate.hpp"
#include "core/heart/measures/measures.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/accuracy/scores.hpp"
#include "tests/support/rearranged.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;
using analysis::FrameIndex;

namespace {

analysis::Result analysed(analysis::Request request, const analysis::Options& options = {}) {
    request.model = "none";
    RunControl control;
    return analyze(request, options, Backend::cpu(), control);
}

std::function<LabelVolume(const Patient&)> labeller(const analysis::Options& options) {
    return [options](const Patient& patient) {
        return analysed(clickedRequest(patient), options).labels;
    };
}

double efOfTwoPhases(const LabelVolume& labels) {
    const auto voxels = [&](int phase) {
        const LabelVolume one = labels.copyOfPhase(phase);
        return static_cast<double>(std::count(one.begin(), one.end(), LvCavity));
    };
    return 100 * (1 - voxels(1) / voxels(0));
}

struct AcdcScores {
    std::array<std::array<std::vector<double>, 2>, 4> dices;  ///< by label, then phase
    std::vector<double> efErrors;
    std::vector<double> flagged;      ///< 0 or 1 for every slice
    std::vector<double> poorFlagged;  ///< the same for those whose LV Dice is under 0.7

    void add(const Patient& patient, const analysis::Result& result) {
        for (const int phase : {0, 1}) {
            for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
                dices[label][phase].push_back(dice(result.labels.copyOfPhase(phase),
                                                   patient.labels.copyOfPhase(phase), label));
            }
            for (int slice = 0; slice < patient.labels.slices(); ++slice) {
                const auto isHere = [&](const analysis::Doubt& doubt) {
                    return doubt.frame == FrameIndex{slice, phase} && !doubt.reasons.empty();
                };
                flagged.push_back(std::any_of(result.doubts.begin(), result.doubts.end(), isHere));
                if (dice(result.labels.frame(slice, phase).values(),
                         patient.labels.frame(slice, phase).values(), LvCavity) < 0.7) {
                    poorFlagged.push_back(flagged.back());
                }
            }
        }
        efErrors.push_back(efOfTwoPhases(result.labels) - efOfTwoPhases(patient.labels));
    }

    void print(const std::string& what) const {
        const auto both = [&](Label label) {
            return concat(fixed(mean(dices[label][0]), 3), " / ", fixed(mean(dices[label][1]), 3));
        };
        printRow(concat("ACDC, ", efErrors.size(), " patients, ", what),
                 concat("LV ", both(LvCavity), "; myocardium ", both(LvMyocardium), "; RV ",
                        both(RvCavity), "; EF error ", fixed(mean(efErrors), 1), " +- ",
                        fixed(standardDeviation(efErrors), 1)));
    }
};

/// The patient's clicks, up to 3 mm off along each axis, on images with noise of 2% of the
/// brightest tissue.
analysis::Request roughened(const Patient& patient, std::mt19937& generator) {
    auto stack = std::make_shared<Stack>(*patient.stack);
    std::normal_distribution<float> noise(
        0, 0.02F * static_cast<float>(quantile(stack->pixels, 0.99)));
    for (float& value : stack->pixels) value = std::abs(value + noise(generator));
    analysis::Request request = clickedRequest(patient);
    std::uniform_real_distribution<double> slipMm(-3, 3);
    for (std::optional<analysis::Click>* click : {&request.lv, &request.rv}) {
        click->value().point.x += slipMm(generator) / stack->geometry.spacing.x;
        click->value().point.y += slipMm(generator) / stack->geometry.spacing.y;
    }
    request.stack = stack;
    return request;
}

bool inLeftVentricle(const Patient& patient, analysis::Click click) {
    const PixelIndex pixel = nearestPixel(click.point);
    for (int phase = 0; phase < patient.labels.phases(); ++phase) {
        if (patient.labels(pixel.x, pixel.y, click.slice, phase) == LvCavity) return true;
    }
    return false;
}

}  // namespace

class UntrainedTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void acdc() {
        SKIP_WITHOUT_DATA("acdc");
        AcdcScores all;

        for (const Patient& patient : acdcPatients()) {
            all.add(patient, analysed(clickedRequest(patient)));
        }
        all.print("two clicks");

        printRow(concat("Flags on ACDC, ", all.flagged.size(), " slices"),
                 concat(percent(mean(all.poorFlagged)), " of the ", all.poorFlagged.size(),
                        " with an LV Dice under 0.7; ", percent(mean(all.flagged)), " of all"));
        const std::array<std::array<double, 2>, 4> bars{
            {{}, {0.82, 0.70}, {0.78, 0.78}, {0.93, 0.85}}};
        for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
            for (const int phase : {0, 1})
                VERIFY_BETWEEN(mean(all.dices[label][phase]), bars[label][phase], 1);
        }
        VERIFY_NEAR(mean(all.efErrors), 0, 3);
        VERIFY_BETWEEN(standardDeviation(all.efErrors), 0, 6);
        VERIFY_BETWEEN(mean(all.poorFlagged), 0.8, 1);
        VERIFY_BETWEEN(mean(all.flagged), 0, 0.25);
    }

    void acdcWithNoiseAndLooseClicks() {
        SKIP_WITHOUT_DATA("acdc");
        std::mt19937 generator(1);
        AcdcScores scores;
        for (const Patient& patient : acdcPatients()) {
            scores.add(patient, analysed(roughened(patient, generator)));
        }
        scores.print("added noise and loose clicks");
        VERIFY_BETWEEN(mean(scores.dices[LvCavity][0]), 0.93, 1);
        VERIFY_BETWEEN(mean(scores.dices[RvCavity][0]), 0.82, 1);
        printRow("The same, the worst RV at ED", fixed(quantile(scores.dices[RvCavity][0], 0), 2));
    }

    void sunnybrook() {
        SKIP_WITHOUT_DATA("sunnybrook");
        const SunnybrookScores scores("one click", labeller({}));
        VERIFY_BETWEEN(mean(scores.inner), 0.90, 1);
        VERIFY_BETWEEN(mean(scores.outer), 0.92, 1);
        VERIFY_BETWEEN(scores.goodShare(), 0.9, 1);
    }

    void noClicks() {
        SKIP_WITHOUT_DATA("acdc");
        AcdcScores scores;
        std::vector<double> found;
        std::map<Structure, std::vector<double>> held;
        for (const Patient& patient : acdcPatients()) {
            const analysis::Result result = analysed({.stack = patient.stack});
            scores.add(patient, result);
            found.push_back(inLeftVentricle(patient, result.lv));
            const study::Settings edThenEs{.edPhase = 0, .esPhase = 1};
            const study::Measures expert = study::measure(*patient.stack, patient.labels, edThenEs);
            const analysis::Review ours =
                review(result.doubts, study::measure(*patient.stack, result.labels, edThenEs), {});
            for (const Structure structure : {Structure::Lv, Structure::Rv}) {
                const auto [low, high] = ours.efInterval(structure).value();
                const double ef = expert.of(structure).efPercent.value();
                held[structure].push_back(low <= ef && ef <= high);
            }
        }
        for (const Patient& patient : sunnybrookPatients()) {
            wall::Searcher searcher(Backend::cpu());
            found.push_back(
                inLeftVentricle(patient, analysis::findLeft(*patient.stack, {}, searcher)));
        }
        scores.print("no clicks");
        printRow(concat("No clicks, ", found.size(), " studies"),
                 "LV found in " + percent(mean(found)));
        VERIFY_BETWEEN(mean(found), 0.95, 1);
        for (const auto& [structure, each] : held) {
            printRow(concat("No clicks, ", infoOf(structure).name, " EF"),
                     "the interval holds the expert's in " + percent(mean(each)));
            VERIFY_BETWEEN(mean(each), 0.8, 1);
        }
    }

    void siemensStudy() {
        SKIP_WITHOUT_DATA("siemens-study");
        const auto stack = load::loadStudy(dataPath("siemens-study")).stacks.front();
        const LabelVolume labels = analysed({.stack = stack}).labels;
        verifySmooth("Siemens study", study::measure(*stack, labels).lv);
        QVERIFY(analysed({.stack = withPixels(*stack, rolled(stack->pixels, 10))}).labels ==
                rolled(labels, 10));
        QVERIFY(analysed({.stack = withPixels(*stack, reversed(stack->pixels))}).labels ==
                reversed(labels));
    }

    void phantom() {
        const study::Phantom phantom = study::makePhantom();
        const auto [efPoints, volumeShare] = phantomErrors(
            phantom, analysed({.stack = phantom.stack,
                               .lv = analysis::Click{phantom.lvSeed, phantom.seedSlice},
                               .rv = analysis::Click{phantom.rvSeed, phantom.seedSlice}})
                         .labels);
        VERIFY_BETWEEN(efPoints, 0, 2);
        VERIFY_BETWEEN(volumeShare, 0, 0.04);
    }

    void withoutOnePart_data() {
        QTest::addColumn<QString>("part");
        for (const Parameter& part : analysis::parameters().defaults().all()) {
            QTest::newRow(part.name.c_str()) << QString::fromStdString(part.name);
        }
    }

    void withoutOnePart() {
        SKIP_WITHOUT_DATA("acdc");
        QFETCH(QString, part);
        ParameterSet values = analysis::parameters().defaults();
        values.set(part.toStdString(), 0);
        const analysis::Options options = analysis::parameters().toOptions(values);
        const std::string what = "without " + part.toStdString();
        AcdcScores scores;
        for (const Patient& patient : acdcPatients())
            scores.add(patient, analysed(clickedRequest(patient), options));
        scores.print(what);
        VERIFY_BETWEEN(mean(scores.dices[LvCavity][0]), 0.85, 1);
        if (!sunnybrookPatients().empty())
            VERIFY_BETWEEN(mean(SunnybrookScores(what, labeller(options)).inner), 0.8, 1);
    }
};

QTEST_GUILESS_MAIN(UntrainedTest)
#include "untrained_test.moc"
