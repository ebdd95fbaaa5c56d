#include <fstream>
#include <map>

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/formats/load.hpp"
#include "core/heart/analysis/learned/ends.hpp"
#include "core/heart/analysis/learned/probabilities.hpp"
#include "core/heart/analysis/review.hpp"
#include "tests/accuracy/scores.hpp"
#include "tests/support/rearranged.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;
using analysis::StructureFrame;

namespace {

/// An analysis with default settings and no clicks.
struct Reading {
    std::shared_ptr<const Stack> stack;
    analysis::Result result;
    study::Measures measures;

    explicit Reading(const analysis::Request& request, const study::Settings& settings = {})
        : stack(request.stack) {
        RunControl control;
        result = analyze(request, {}, Backend::cpu(), control);
        measures = study::measure(*stack, result.labels, settings);
    }

    std::string whyUnusable() const {
        return join(analysis::whyUnusable(*stack, result.labels, measures), "; ");
    }
};

const study::Settings edThenEs{.edPhase = 0, .esPhase = 1};

const Reading& readingOf(const std::shared_ptr<const Stack>& stack) {
    static std::map<const Stack*, Reading> kept;
    return kept
        .try_emplace(stack.get(), analysis::Request{.stack = stack},
                     stack->pixels.phases() == 2 ? edThenEs : study::Settings())
        .first->second;
}

study::Measures measuresOf(const Patient& patient, const LabelVolume& labels) {
    return study::measure(*patient.stack, labels, edThenEs);
}

double efOf(const study::Measures& measures, Structure structure) {
    return measures.of(structure).efPercent.value();
}

std::string spread(const std::vector<double>& errors) {
    return concat(fixed(mean(errors), 1), " +- ", fixed(standardDeviation(errors), 1));
}

double phaseDice(const LabelVolume& a, const LabelVolume& b, int phase, Label label) {
    return dice(a.copyOfPhase(phase), b.copyOfPhase(phase), label);
}

/// Our labels, with the expert's contour in the frames of that ventricle's first flags.
LabelVolume afterReview(const Patient& patient, Structure structure,
                        std::set<StructureFrame>& reviewed) {
    const Reading& reading = readingOf(patient.stack);
    LabelVolume labels = reading.result.labels;
    for (const analysis::Flag& flag : review(reading.result.doubts, reading.measures, {}).flags) {
        if (flag.structure != structure || reviewed.size() == 2) continue;
        const auto [slice, phase] = flag.frame;
        labels.setFrame(slice, phase,
                        withStructure(labels.frame(slice, phase), structure,
                                      patient.labels.frame(slice, phase), structure));
        reviewed.insert({structure, flag.frame});
    }
    return labels;
}

/// The likeliest label of each pixel, as a network's result is usually taken.
/// Frames that a valve cuts are taken from `settled`, since the cut is no part of settling.
LabelVolume withoutSettling(const Stack& stack, const LabelVolume& settled) {
    RunControl control;
    const Backend backend = Backend::cpu();
    const auto model = network::chooseModel("auto");
    const analysis::Setting setting{stack, *model, backend, control};
    analysis::Proposal proposal(setting, findHeart(setting, std::nullopt).value());
    proposal.take(proposal.begin(proposal.cutOut(std::array{0, 1}), network::Views::all()));
    decideEnds(proposal);
    const Extent extent = stack.pixels.extent();
    std::map<analysis::FrameIndex, std::array<Image<float>, network::classes>> frames;
    return volumeOf<std::uint8_t>(extent, [&](int x, int y, int slice, int phase) {
        auto& planes = frames[{slice, phase}];
        for (int i = 0; planes.back().empty(); ++i) {
            planes.at(i) = mapProbabilities({0, 0, extent.columns, extent.rows}, proposal.window(),
                                            proposal.frame({slice, phase}).shares,
                                            [i](const analysis::Probabilities& p) { return p[i]; });
        }
        const std::array odds{planes[0](x, y), planes[1](x, y), planes[2](x, y), planes[3](x, y)};
        const auto label = static_cast<Label>(std::ranges::max_element(odds) - odds.begin());
        for (const StructureInfo& info : structureTable) {
            if (proposal.of(info.structure, {slice, phase}).kept == 1) continue;
            const auto cut = static_cast<Label>(settled(x, y, slice, phase));
            if (belongsTo(cut, info.structure)) return cut;
            if (belongsTo(label, info.structure)) return Background;
        }
        return label;
    });
}

const std::vector<std::shared_ptr<const Stack>>& realCines() {
    static const auto cines = [] {
        std::vector<std::shared_ptr<const Stack>> all;
        for (const Patient& patient : sunnybrookPatients()) all.push_back(patient.stack);
        all.push_back(load::loadStudy(dataPath("siemens-study")).stacks.front());
        return all;
    }();
    return cines;
}

/// Brighter by 2.5 times for each 100 mm along a diagonal.
Volume<float> shaded(const Stack& stack) {
    const Spacing spacing = stack.geometry.spacing;
    return volumeOf<float>(stack.pixels.extent(), [&](int x, int y, int slice, int phase) {
        const double mm = 0.6 * x * spacing.x + 0.8 * y * spacing.y;
        return stack.pixels(x, y, slice, phase) * static_cast<float>(std::pow(2.5, mm / 100));
    });
}

}  // namespace

class LearnedTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void initTestCase() {
        if (!network::chooseModel("auto")) QSKIP("this build has no model");
    }

    void overlap_data() {
        QTest::addColumn<int>("label");
        QTest::addColumn<int>("phase");
        QTest::addColumn<double>("bar");
        QTest::newRow("LV at ED") << +LvCavity << 0 << 0.963;
        QTest::newRow("LV at ES") << +LvCavity << 1 << 0.92;
        QTest::newRow("myocardium at ED") << +LvMyocardium << 0 << 0.895;
        QTest::newRow("myocardium at ES") << +LvMyocardium << 1 << 0.91;
        QTest::newRow("RV at ED") << +RvCavity << 0 << 0.94;
        QTest::newRow("RV at ES") << +RvCavity << 1 << 0.89;
    }

    void overlap() {
        SKIP_WITHOUT_DATA("acdc");
        QFETCH(int, label);
        QFETCH(int, phase);
        QFETCH(double, bar);
        std::vector<double> values;
        for (const Patient& patient : acdcPatients()) {
            values.push_back(phaseDice(readingOf(patient.stack).result.labels, patient.labels,
                                       phase, static_cast<Label>(label)));
        }
        printRow(concat("ACDC, Dice of the ", QTest::currentDataTag()),
                 concat(fixed(mean(values), 3), "; the worst ", fixed(quantile(values, 0), 2)));
        VERIFY_BETWEEN(mean(values), bar, 1);
    }

    void settlingCostsNextToNothing() {
        SKIP_WITHOUT_DATA("acdc");
        std::map<std::pair<Label, int>, std::vector<double>> losses;
        for (const Patient& patient : acdcPatients()) {
            const LabelVolume& settled = readingOf(patient.stack).result.labels;
            const LabelVolume raw = withoutSettling(*patient.stack, settled);
            for (const LabelInfo& info : labelTable) {
                for (const int phase : {0, 1}) {
                    losses[{info.label, phase}].push_back(
                        phaseDice(raw, patient.labels, phase, info.label) -
                        phaseDice(settled, patient.labels, phase, info.label));
                }
            }
        }
        double most = -1;
        for (const auto& [which, values] : losses) most = std::max(most, mean(values));
        printRow("ACDC, the most that settling costs any of those", fixed(most, 4));
        VERIFY_BETWEEN(most, -1, 0.003);
    }

    void ejectionFraction_data() {
        QTest::addColumn<bool>("right");
        QTest::addColumn<bool>("reviewed");
        QTest::addColumn<double>("bar");
        QTest::newRow("LV") << false << false << 3.5;
        QTest::newRow("RV") << true << false << 6.0;
        QTest::newRow("LV after two flags") << false << true << 2.0;
        QTest::newRow("RV after two flags") << true << true << 4.2;
    }

    void ejectionFraction() {
        SKIP_WITHOUT_DATA("acdc");
        QFETCH(bool, right);
        QFETCH(bool, reviewed);
        QFETCH(double, bar);
        const Structure structure = right ? Structure::Rv : Structure::Lv;
        std::vector<double> errors;
        std::vector<double> held;
        std::vector<double> widths;
        for (const Patient& patient : acdcPatients()) {
            const Reading& reading = readingOf(patient.stack);
            std::set<StructureFrame> seen;
            const study::Measures ours =
                reviewed ? measuresOf(patient, afterReview(patient, structure, seen))
                         : reading.measures;
            const double expert = efOf(measuresOf(patient, patient.labels), structure);
            const auto [low, high] =
                review(reading.result.doubts, ours, seen).efInterval(structure).value();
            errors.push_back(efOf(ours, structure) - expert);
            held.push_back(low <= expert && expert <= high);
            widths.push_back(high - low);
        }
        printRow(
            concat("ACDC, EF of the ", QTest::currentDataTag()),
            concat("error ", spread(errors), "; the interval holds the expert's in ",
                   percent(mean(held)), ", with a median width of ", fixed(median(widths), 1)));
        VERIFY_BETWEEN(mean(held), 0.82, 1);
        VERIFY_BETWEEN(median(widths), 0, right ? 22 : 12);
        // Until the reviewed LV meets its bar, it is held to what docs/validation.md states.
        const bool misses = reviewed && !right;
        VERIFY_BETWEEN(standardDeviation(errors), 0, misses ? 3.0 : bar);
        VERIFY_NEAR(mean(errors), 0, misses ? 1.5 : bar / 2);
        QEXPECT_FAIL("LV after two flags", "the model misses this bar", Continue);
        QVERIFY(standardDeviation(errors) <= bar && std::abs(mean(errors)) <= bar / 2);
    }

    // With MYOFIELD_AGREEMENT set, it writes the table that scripts/plot-agreement.py reads.
    void massAndUsability() {
        SKIP_WITHOUT_DATA("acdc");
        std::ofstream table(qgetenv("MYOFIELD_AGREEMENT").toStdString());
        table << "measure,ours,expert\n";
        std::vector<double> errors;
        std::vector<double> unusable;
        for (const Patient& patient : acdcPatients()) {
            const study::Measures& ours = readingOf(patient.stack).measures;
            const study::Measures expert = measuresOf(patient, patient.labels);
            errors.push_back(100 * (ours.massG / expert.massG - 1));
            unusable.push_back(!readingOf(patient.stack).whyUnusable().empty());
            for (const StructureInfo& info : structureTable) {
                const study::Ventricle& a = ours.of(info.structure);
                const study::Ventricle& b = expert.of(info.structure);
                table << info.name << " EDV (ml)," << a.edvMl << ',' << b.edvMl << '\n'
                      << info.name << " ESV (ml)," << a.esvMl.value() << ',' << b.esvMl.value()
                      << '\n'
                      << info.name << " EF (%)," << a.efPercent.value() << ','
                      << b.efPercent.value() << '\n';
            }
            table << "LV mass (g)," << ours.massG << ',' << expert.massG << '\n';
        }
        printRow("ACDC, LV mass", "error " + spread(errors) + "%");
        printRow("ACDC, marked as unusable", percent(mean(unusable)));
        VERIFY_NEAR(mean(errors), 0, 6);
        VERIFY_BETWEEN(mean(unusable), 0, 0.03);
    }

    void sunnybrook() {
        SKIP_WITHOUT_DATA("sunnybrook");
        const SunnybrookScores scores("no clicks", [](const Patient& patient) {
            return readingOf(patient.stack).result.labels;
        });
        VERIFY_BETWEEN(mean(scores.inner), 0.90, 1);
        VERIFY_BETWEEN(mean(scores.outer), 0.92, 1);
    }

    void realCinesAreSmoothAndUsable() {
        SKIP_WITHOUT_DATA("sunnybrook");
        SKIP_WITHOUT_DATA("siemens-study");
        for (const auto& stack : realCines()) {
            verifySmooth("Cine of " + toText(stack->pixels.extent()), readingOf(stack).measures.lv);
            // The tricuspid valve crosses a slice in two phases, and that slice is much of the RV.
            verifySmooth("Its RV", readingOf(stack).measures.rv, 0.25);
            QCOMPARE(readingOf(stack).whyUnusable(), "");
        }
    }

    void storageChangesNothing() {
        SKIP_WITHOUT_DATA("sunnybrook");
        SKIP_WITHOUT_DATA("siemens-study");
        std::map<Structure, std::array<double, 2>> worst;
        for (const auto& stack : realCines()) {
            const Volume<float>& pixels = stack->pixels;
            const study::Measures& plain = readingOf(stack).measures;
            for (const Volume<float>& other : {rolled(pixels, plain.esPhase), reversed(pixels),
                                               mirrored(pixels), shaded(*stack)}) {
                const study::Measures changed =
                    Reading({.stack = withPixels(*stack, other)}).measures;
                for (const Structure structure : {Structure::Lv, Structure::Rv}) {
                    auto& [ef, edv] = worst[structure];
                    ef = std::max(ef, std::abs(efOf(changed, structure) - efOf(plain, structure)));
                    edv = std::max(
                        edv, std::abs(changed.of(structure).edvMl / plain.of(structure).edvMl - 1));
                }
            }
        }
        for (const auto& [structure, change] : worst) {
            printRow(
                concat("Real cines rolled, reversed, mirrored or shaded, ", infoOf(structure).name),
                concat("EF moves by up to ", fixed(change[0], 1), " points, and EDV by ",
                       percent(change[1])));
        }
        VERIFY_BETWEEN(worst[Structure::Lv][0], 0, 2);
        VERIFY_BETWEEN(worst[Structure::Lv][1], 0, 0.04);
        VERIFY_BETWEEN(worst[Structure::Rv][0], 0, 4);
        VERIFY_BETWEEN(worst[Structure::Rv][1], 0, 0.07);
    }

    void partsOfARealCineAreUnusable() {
        SKIP_WITHOUT_DATA("sunnybrook");
        for (const Patient& patient : sunnybrookPatients()) {
            const Volume<float>& pixels = patient.stack->pixels;
            const auto cause = [&](const Volume<float>& part) {
                return QString::fromStdString(
                    Reading({.stack = withPixels(*patient.stack, part)}).whyUnusable());
            };
            const analysis::Result& whole = readingOf(patient.stack).result;
            const Volume<float> beat = whole.baseFirst ? pixels : reversed(pixels);
            const int half = pixels.slices() / 2;
            QVERIFY(cause(someSlices(beat, half, pixels.slices() - half)).contains("the base"));
            QVERIFY(cause(someSlices(beat, 0, half + 1)).contains("apex"));
            QVERIFY(cause(someSlices(beat, half, 1)).contains("only 1 slice"));
            for (const int first : {0, 6, 12})
                QVERIFY(cause(rolled(beat, first, 4)).contains("part of a beat"));
        }
    }

    void phantom() {
        const study::Phantom phantom = study::makePhantom();
        const auto [efPoints, volumeShare] =
            phantomErrors(phantom, Reading({.stack = phantom.stack}).result.labels);
        VERIFY_BETWEEN(efPoints, 0, 2);
        VERIFY_BETWEEN(volumeShare, 0, 0.04);
    }

    /// The basal slice gets the images of the next one, with ED and ES exchanged.
    void aSliceThatFillsInSystoleIsAtrium() {
        const study::Phantom phantom = study::makePhantom({.size = 128, .phases = 8});
        const study::Measures truth = study::measure(*phantom.stack, phantom.labels);
        const int base = truth.baseSlice;
        const int next = base + (truth.apexSlice > base ? 1 : -1);
        const int es = truth.esPhase;
        Volume<float> pixels = phantom.stack->pixels;
        pixels.setFrame(base, 0, pixels.frame(next, es));
        pixels.setFrame(base, es, pixels.frame(next, 0));
        const LabelVolume labels =
            Reading({.stack = withPixels(*phantom.stack, pixels)}).result.labels;
        QCOMPARE(countLabel(labels.frame(base, es).values(), LvCavity), 0U);
        QVERIFY(countLabel(labels.frame(base, 0).values(), LvCavity) > 0);
        QVERIFY(countLabel(labels.frame(next, es).values(), LvCavity) > 0);
    }
};

QTEST_GUILESS_MAIN(LearnedTest)
#include "learned_test.moc"
