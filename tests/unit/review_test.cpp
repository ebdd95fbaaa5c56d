#include "core/heart/analysis/review.hpp"
#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/network/model.hpp"
#include "tests/support/rearranged.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::analysis;
using namespace myofield::test;

namespace {

const study::Phantom& heart() {
    static const study::Phantom phantom =
        study::makePhantom({.size = 96, .slices = 9, .phases = 10});
    return phantom;
}

/// Why the phantom's true labels are unusable once `change` has been made to them and the images.
template <class Change>
QString causeAfter(Change change) {
    const auto stack = withPixels(*heart().stack, change(heart().stack->pixels));
    const LabelVolume labels = change(heart().labels);
    return QString::fromStdString(
        join(whyUnusable(*stack, labels, study::measure(*stack, labels)), "; "));
}

Result run(const Request& request) {
    RunControl control;
    return analyze(request, {}, Backend::cpu(), control);
}

/// The labels of a reader who draws the cavity 3 mm further in.
LabelVolume withSmallerCavity(LabelVolume labels) {
    for (int frame = 0; frame < labels.slices() * labels.phases(); ++frame) {
        const auto view = labels.frame(frame % labels.slices(), frame / labels.slices());
        const Image<float> depth =
            signedDistance(maskOfLabel(view, LvCavity), heart().stack->geometry.spacing);
        for (std::size_t i = 0; i < depth.size(); ++i) {
            if (depth[i] > 0 && depth[i] < 3) view.data[i] = LvMyocardium;
        }
    }
    return labels;
}

}  // namespace

class ReviewTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aWholeStudyIsUsable() {
        QCOMPARE(causeAfter([](const auto& volume) { return volume; }), "");
        QCOMPARE(causeAfter([](const auto& volume) { return reversed(rolled(volume, 4)); }), "");
        QCOMPARE(causeAfter([](const auto& volume) { return rolled(volume, 0, 1); }), "");
        // Prospective gating leaves out the end of the beat.
        QCOMPARE(causeAfter([](const auto& volume) { return rolled(volume, 0, 8); }), "");
    }

    void partsOfAStudyAreNot() {
        // The phantom's slices run from the apex to the base.
        QVERIFY(
            causeAfter([](const auto& all) { return someSlices(all, 0, 5); }).contains("the base"));
        QVERIFY(
            causeAfter([](const auto& all) { return someSlices(all, 4, 5); }).contains("the apex"));
        QVERIFY(causeAfter([](const auto& all) {
                    return someSlices(all, 4, 2);
                }).contains("only 2 slices"));
        QVERIFY(causeAfter([](const auto& all) {
                    return rolled(all, 0, 3);
                }).contains("part of a beat"));
        QVERIFY(causeAfter([](auto all) {
                    std::ranges::fill(all.frame(4, 0), 0);
                    return rolled(all, 0, 1);
                }).contains("has no contour"));
    }

    void anOvalCavityIsNoShortAxis() {
        Stack stack = *heart().stack;
        stack.geometry.spacing.y *= 2;
        const auto causes =
            whyUnusable(stack, heart().labels, study::measure(stack, heart().labels));
        QVERIFY(join(causes, "").find("not to be a short-axis view") != std::string::npos);
    }

    void flagsAreRankedAndIntervalsNarrow() {
        const study::Measures measures = study::measure(*heart().stack, heart().labels);
        const StructureFrame atEd{Structure::Lv, {6, measures.edPhase}};
        const StructureFrame atEs{Structure::Lv, {6, measures.esPhase}};
        const StructureFrame right{Structure::Rv, {6, measures.esPhase}};
        const std::vector<Doubt> doubts{{atEd.structure, atEd.frame, 5, {"a"}},
                                        {atEs.structure, atEs.frame, 15, {"b"}},
                                        {right.structure, right.frame, 40, {"c"}}};
        const Review before = review(doubts, measures, {});
        QCOMPARE(before.flags.size(), 3);
        QVERIFY(before.flags[0].structure == Structure::Rv && before.flags[1].frame == atEs.frame);
        VERIFY_NEAR(before.flags[1].efPoints, 1500 / measures.lv.edvMl, 1e-6);

        const Review after = review(doubts, measures, {atEs});
        const auto width = [](const std::optional<Interval>& one) {
            return one.value().high - one.value().low;
        };
        QCOMPARE(after.flags.size(), 2);
        VERIFY_BETWEEN(width(after.lvEfInterval), 2, 0.7 * width(before.lvEfInterval));
        QCOMPARE(width(after.rvEfInterval), width(before.rvEfInterval));
        VERIFY_BETWEEN(measures.lv.efPercent.value(), after.lvEfInterval->low,
                       after.lvEfInterval->high);
    }

    void aCorrectionImprovesItsNeighbours() {
        if (!network::chooseModel("auto")) QSKIP("this build has no model");
        const int slice = heart().seedSlice;
        const LabelVolume wanted = withSmallerCavity(heart().labels);
        const LabelVolume plain = run({.stack = heart().stack}).labels;
        const LabelVolume guided = run({.stack = heart().stack,
                                        .labels = wanted,
                                        .corrected = {{Structure::Lv, {slice, 0}}}})
                                       .labels;
        const auto gain = [&](FrameIndex at) {
            const auto score = [&](const LabelVolume& labels) {
                return dice(labels.frame(at.slice, at.phase).values(),
                            wanted.frame(at.slice, at.phase).values(), LvCavity);
            };
            return score(guided) - score(plain);
        };
        VERIFY_BETWEEN(gain({slice, 1}), 0.04, 1);
        VERIFY_BETWEEN(gain({slice, 9}), 0.04, 1);
        VERIFY_BETWEEN(gain({slice + 1, 0}), 0, 1);
        QCOMPARE(gain({slice, 5}), 0);
        VERIFY_BETWEEN(dice(guided, plain, RvCavity), 0.99, 1);

        // A stroke that claims the inner wall for the cavity is followed too.
        ImagePoint edge = heart().lvSeed;
        while (plain(nearestPixel(edge).x, nearestPixel(edge).y, slice) == LvCavity) ++edge.x;
        const LabelVolume stroked =
            run({.stack = heart().stack,
                 .strokes = {{LvCavity, {Mark::Kind::Grow, slice, 0, {edge}, 4}}}})
                .labels;
        for (const int phase : {0, 1}) {
            QVERIFY(std::ranges::count(stroked.frame(slice, phase), LvCavity) >
                    std::ranges::count(plain.frame(slice, phase), LvCavity));
        }
    }
};

QTEST_GUILESS_MAIN(ReviewTest)
#include "review_test.moc"
