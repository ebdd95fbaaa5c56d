#include <random>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/heart/analysis/analysis.hpp"
#include "core/heart/analysis/parts.hpp"
#include "core/heart/analysis/untrained/extent.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/report/report.hpp"
#include "tests/support/rearranged.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::analysis;

namespace {

const study::Phantom& smallHeart() {
    static const study::Phantom phantom =
        study::makePhantom({.size = 128, .slices = 8, .phases = 8});
    return phantom;
}

Request clicked(const study::Phantom& phantom) {
    return {.stack = phantom.stack,
            .lv = Click{phantom.lvSeed, phantom.seedSlice},
            .rv = Click{phantom.rvSeed, phantom.seedSlice}};
}

Request labelled() {
    Request request = clicked(smallHeart());
    request.labels = smallHeart().labels;
    return request;
}

/// With the model that this pass through the tests is for.
Result run(Request request, int threads = 0) {
    QFETCH_GLOBAL(QString, model);
    request.model = model.toStdString();
    RunControl control;
    return analyze(request, {}, Backend::cpu(threads), control);
}

std::shared_ptr<const Stack> stackOf(Volume<float> pixels, Spacing spacing) {
    const int slices = pixels.slices();
    return std::make_shared<const Stack>(
        Stack{std::move(pixels), Geometry::regular(spacing, slices)});
}

/// Rows for columns, and the slices in the other order.
template <class T>
Volume<T> turned(const Volume<T>& volume) {
    Volume<T> other(volume.extent());
    for (int frame = 0; frame < volume.slices() * volume.phases(); ++frame) {
        const int slice = frame % volume.slices();
        const int phase = frame / volume.slices();
        for (int y = 0; y < volume.rows(); ++y) {
            for (int x = 0; x < volume.columns(); ++x)
                other(y, x, volume.slices() - 1 - slice, phase) = volume(x, y, slice, phase);
        }
    }
    return other;
}

bool enclosed(MaskView labels) {
    for (int y = 0; y < labels.rows; ++y) {
        for (int x = 0; x < labels.columns; ++x) {
            const auto least = std::min({labels.clamped(x - 1, y), labels.clamped(x + 1, y),
                                         labels.clamped(x, y - 1), labels.clamped(x, y + 1)});
            if (labels(x, y) == LvCavity && least < LvMyocardium) return false;
        }
    }
    return true;
}

void verifyLike(const LabelVolume& labels, const LabelVolume& truth) {
    VERIFY_BETWEEN(dice(labels, truth, LvCavity), 0.96, 1);
    VERIFY_BETWEEN(dice(labels, truth, LvMyocardium), 0.9, 1);
    VERIFY_BETWEEN(dice(labels, truth, RvCavity), 0.9, 1);
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int slice = 0; slice < labels.slices(); ++slice)
            QVERIFY(enclosed(labels.frame(slice, phase)));
    }
}

/// The last pixel of that label on the way right from the LV's seed.
ImagePoint lastOf(Label label) {
    const study::Phantom& phantom = smallHeart();
    PixelIndex pixel = nearestPixel(phantom.lvSeed);
    while (phantom.labels(pixel.x + 1, pixel.y, phantom.seedSlice) >= label) ++pixel.x;
    return {static_cast<double>(pixel.x), static_cast<double>(pixel.y)};
}

}  // namespace

class AnalysisTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void partsAreThoseOfAFloodFill() {
        std::mt19937 random(3);
        for (const double share : {0.0, 0.3, 0.6, 1.0}) {
            Mask mask(37, 23);
            for (std::uint8_t& pixel : mask) pixel = std::bernoulli_distribution(share)(random);
            std::size_t all = 0;
            for (const Part& part : connectedParts(mask, {mask.columns(), mask.rows()})) {
                Mask own(mask.columns(), mask.rows());
                part.forEachPixel([&](int i) { own[i] = 1; });
                const PixelIndex seed{part.first() % mask.columns(), part.first() / mask.columns()};
                QVERIFY(own == connectedTo(mask, {&seed, 1}));
                all += part.size;
            }
            QCOMPARE(all, countInside(mask));
        }
    }

    void partsJoinAcrossSlicesButNotAroundEdges() {
        LabelVolume mask({3, 2, 2});
        mask(2, 0, 0) = mask(2, 0, 1) = 1;
        mask(0, 1, 0) = 1;
        mask(0, 0, 1) = 1;
        const std::vector<Part> parts = connectedParts(mask, mask.extent());
        QCOMPARE(parts.size(), 3U);
        QCOMPARE(parts[0].size, 2);
    }

    void initTestCase_data() {
        QTest::addColumn<QString>("model");
        QTest::newRow("learned") << "auto";
        QTest::newRow("untrained") << "none";
    }

    void twoClicksLabelTheHeartOnAnyThreads() {
        const Result result = run(clicked(smallHeart()), 3);
        verifyLike(result.labels, smallHeart().labels);
        QCOMPARE(result.baseSlice, smallHeart().baseSlice);
        QCOMPARE(result.apexSlice, smallHeart().apexSlice);
        QVERIFY(!result.baseFirst);
        // With 12, both walks to the apex begin before it is known which is needed.
        for (const int threads : {1, 12})
            QVERIFY(run(clicked(smallHeart()), threads).labels == result.labels);
    }

    void theReportTracksThinSlicesInPlane() {
        const study::Phantom phantom = study::makePhantom({.size = 48, .slices = 5, .phases = 3});
        Spacing thin = phantom.stack->geometry.spacing;
        thin.z = thin.x;
        const auto strainWith = [&](motion::Dimensions dimensions) {
            const motion::Options options{.dimensions = dimensions, .latticeMm = 15};
            work::Work work{.stack = stackOf(phantom.stack->pixels, thin),
                            .labels = phantom.labels};
            work.parameters["motion"] = motion::parameters().toSet(options).toJson();
            return report::compile(work, true, Backend::cpu(1)).strain.value().radial.percent;
        };
        const std::vector<double> automatic = strainWith(motion::Dimensions::Auto);
        QVERIFY(automatic == strainWith(motion::Dimensions::Two));
        QVERIFY(automatic != strainWith(motion::Dimensions::Three));
    }

    void whatIsAtriumAtDiastoleStaysSo() {
        const Request request{.stack = stackOf(Volume<float>({8, 8, 2, 2}), {1, 1, 10})};
        const auto keepsBaseAtSystole = [&](float basalMm) {
            Heart heart(request);
            heart.middleSlice = 1;
            for (int index = 0; index < heart.frames(); ++index) {
                heart[heart.frameAt(index)] = {
                    wall::Walls{wall::Ring::circle({}, 20), wall::Ring::circle({}, 28)},
                    wall::Ring::circle({60, 0}, index == 0 ? basalMm : 20)};
            }
            decideRightExtent(heart, 1);
            return heart[{0, 1}].right.has_value();
        };
        QVERIFY(keepsBaseAtSystole(20));
        QVERIFY(!keepsBaseAtSystole(10));
    }

    void noClicksInAnotherOrientation() {
        const Stack& stack = *smallHeart().stack;
        const Result result = run({.stack = stackOf(turned(stack.pixels), stack.geometry.spacing)});
        verifyLike(result.labels, turned(smallHeart().labels));
        QVERIFY(result.baseFirst);
    }

    void onePhaseAndOneClick() {
        const Stack& stack = *smallHeart().stack;
        Request request = clicked(smallHeart());
        request.stack = stackOf(stack.pixels.copyOfPhase(0), stack.geometry.spacing);
        for (const auto click : {&Request::lv, &Request::rv}) {
            Request fewer = request;
            (fewer.*click).reset();
            verifyLike(run(fewer).labels, smallHeart().labels.copyOfPhase(0));
        }
    }

    void aClickNearTheWallWillDo() {
        Request request = clicked(smallHeart());
        request.lv->point = lastOf(LvCavity);
        request.lv->point.x -= 2;
        verifyLike(run(request).labels, smallHeart().labels);
    }

    void correctedFramesComeBackUnchanged() {
        Request request = labelled();
        const int slice = smallHeart().seedSlice;
        for (const FrameIndex at :
             {FrameIndex{slice, 0}, {slice, 3}, {smallHeart().baseSlice, 4}}) {
            request.corrected.push_back({Structure::Lv, at});
            request.corrected.push_back({Structure::Rv, at});
        }
        request.labels(2, 2, slice, 3) = RvCavity;
        request.labels.setFrame(smallHeart().baseSlice, 4, Mask(128, 128));
        const Result result = run(request);
        for (const auto& [structure, at] : request.corrected) {
            QVERIFY(Mask(result.labels.frame(at.slice, at.phase)) ==
                    Mask(request.labels.frame(at.slice, at.phase)));
            for (const Doubt& doubt : result.doubts) QVERIFY(doubt.frame != at);
        }
        VERIFY_BETWEEN(dice(result.labels, request.labels, LvCavity), 0.96, 1);
    }

    void strokesAreObeyed() {
        const FrameIndex at{smallHeart().seedSlice, 0};
        const ImagePoint inner = lastOf(LvCavity);
        const ImagePoint outer = lastOf(LvMyocardium);
        const MaskView before = smallHeart().labels.frame(at.slice);
        struct Case {
            Label label;
            Mark::Kind kind;
            ImagePoint point;
            Label becomes;
        };
        for (const Case& one :
             {Case{LvCavity, Mark::Kind::Grow, {inner.x + 2, inner.y}, LvCavity},
              Case{LvCavity, Mark::Kind::KeepOut, {inner.x - 1, inner.y}, LvMyocardium},
              Case{LvMyocardium, Mark::Kind::Grow, {outer.x + 2, outer.y}, LvMyocardium},
              Case{LvMyocardium, Mark::Kind::KeepOut, outer, Background},
              Case{RvCavity, Mark::Kind::KeepOut, smallHeart().rvSeed, Background}}) {
            Request request = labelled();
            request.strokes = {{one.label, {one.kind, at.slice, at.phase, {one.point}, 2}}};
            const Mask after =
                resolveFrame(request, {infoOf(one.label).structure, at}, before, Backend::cpu());
            const PixelIndex pixel = nearestPixel(one.point);
            QCOMPARE(after(pixel.x, pixel.y), one.becomes);
            QVERIFY(enclosed(after));
            VERIFY_BETWEEN(dice(after, before.values(), one.label), 0.85, 1);
            VERIFY_BETWEEN(
                dice(after, before.values(), one.label == RvCavity ? LvCavity : RvCavity), 0.99, 1);
        }
        QVERIFY(resolveFrame(labelled(), {Structure::Lv, at}, before, Backend::cpu()) ==
                Mask(before));
    }

    void aStrokeStartsAnEmptyFrame() {
        Request request = labelled();
        const int slice = smallHeart().seedSlice;
        request.strokes = {{LvCavity, {Mark::Kind::Grow, slice, 0, {smallHeart().lvSeed}, 3}}};
        const Mask after =
            resolveFrame(request, {Structure::Lv, {slice, 0}}, Mask(128, 128), Backend::cpu());
        VERIFY_BETWEEN(dice(after, smallHeart().labels.frame(slice).values(), LvCavity), 0.93, 1);
    }

    void aFrameIsCarriedToItsNeighbours() {
        Request request = labelled();
        const int slice = smallHeart().seedSlice;
        const std::vector<FrameIndex> targets{{slice, 3}, {slice, 1}, {slice + 1, 0}, {slice, 7}};
        for (const FrameIndex at : targets)
            request.labels.setFrame(at.slice, at.phase, Mask(128, 128));
        request.corrected = {{Structure::Lv, targets.back()}, {Structure::Rv, targets.back()}};
        std::vector<Mask> carried =
            carry(request, {Structure::Lv, {slice, 0}}, targets, Backend::cpu());
        for (std::size_t i = 0; i < targets.size(); ++i) {
            QCOMPARE(std::ranges::count(carried[i], RvCavity), 0);
            request.labels.setFrame(targets[i].slice, targets[i].phase, carried[i]);
        }
        carried = carry(request, {Structure::Rv, {slice, 0}}, targets, Backend::cpu());
        QCOMPARE(countInside(carried.back()), 0);
        for (std::size_t i = 0; i + 1 < targets.size(); ++i) {
            const MaskView truth = smallHeart().labels.frame(targets[i].slice, targets[i].phase);
            VERIFY_BETWEEN(dice(carried[i], truth.values(), LvCavity), 0.9, 1);
            VERIFY_BETWEEN(dice(carried[i], truth.values(), RvCavity), 0.85, 1);
        }
    }

    void aLeakAndAGapAreDoubted() {
        Request request = labelled();
        const int slice = smallHeart().seedSlice;
        const auto doubted = [&](int phase) {
            const std::vector<Doubt> doubts = findDoubts(request, 1);
            return std::any_of(doubts.begin(), doubts.end(), [&](const Doubt& doubt) {
                return doubt.frame == FrameIndex{slice, phase} && !doubt.reasons.empty();
            });
        };
        QVERIFY(!doubted(2) && !doubted(5));
        for (std::uint8_t& label : request.labels.frame(slice, 2))
            label = label != 0 ? LvCavity : Background;
        request.labels.setFrame(slice, 5, Mask(128, 128));
        QVERIFY(doubted(2) && doubted(5));
    }

    void previewsStreamAndCancelStops() {
        QFETCH_GLOBAL(QString, model);
        Request request = clicked(smallHeart());
        request.model = model.toStdString();
        RunControl control;
        double share = -1;
        const Result result =
            analyze(request, {}, Backend::cpu(), control, [&](const Progress& progress) {
                QVERIFY(progress.share > share && !control.cancelled());
                share = progress.share;
                if (countInside(progress.labels) > 0) control.cancel();
            });
        QCOMPARE(result.summary.outcome, Outcome::Cancelled);
        QVERIFY(result.labels.empty());
    }

    void badRequestsAreRefused() {
        Request request = clicked(smallHeart());
        request.corrected = {{Structure::Lv, {0, 0}}};
        VERIFY_ERROR(run(request), "the labels are");
        VERIFY_ERROR(resolveFrame(labelled(), {Structure::Lv, {8, 0}}, {}, Backend::cpu()),
                     "outside the stack");
        request.rv->point.x = NAN;
        VERIFY_ERROR(run(request), "the RV click");
        VERIFY_ERROR(run({.stack = stackOf(Volume<float>({64, 64, 3, 2}), {})}),
                     "no left ventricle");
    }

    void aBlankImageHasNoHeart() {
        for (const Extent extent : {Extent{1, 1}, Extent{40, 30, 3, 2}}) {
            VERIFY_ERROR(run({.stack = stackOf(Volume<float>(extent, 5), {}), .lv = Click{}}),
                         "no left ventricle");
        }
    }

    void noiseHasNoHeart() {
        std::mt19937 generator(1);
        std::normal_distribution<float> noise(0, 100);
        Volume<float> pixels({128, 128, 6, 4});
        for (float& value : pixels) value = std::hypot(noise(generator), noise(generator));
        VERIFY_ERROR(run({.stack = stackOf(pixels, {1.5, 1.5, 10})}), "no left ventricle");
    }

    void oneSliceWillDo() {
        const Stack& stack = *smallHeart().stack;
        const int slice = smallHeart().seedSlice;
        verifyLike(run({.stack = test::withPixels(stack, test::someSlices(stack.pixels, slice, 1))})
                       .labels,
                   test::someSlices(smallHeart().labels, slice, 1));
    }

    void misplacedClicksAreWarnedOf() {
        const Stack& stack = *smallHeart().stack;
        Request request = clicked(smallHeart());
        request.stack = stackOf(stack.pixels.copyOfPhase(0), stack.geometry.spacing);
        const auto warned = [&] {
            return join(run(request).summary.warnings, "").find("check the clicks") !=
                   std::string::npos;
        };
        QVERIFY(!warned());
        std::swap(request.lv, request.rv);
        QVERIFY(warned());
        request.lv->point = {110, 8};
        QVERIFY(warned());
    }

    void anRvClickOutsideItsContourIsWarnedOf() {
        Request request = clicked(smallHeart());
        QVERIFY(run(request).summary.warnings.empty());
        request.rv = request.lv;
        const std::string said = join(run(request).summary.warnings, "");
        QVERIFY(said.find("misses its click") != std::string::npos);
    }

    void oddImagesDoNoHarm() {
        for (const Extent extent : {Extent{37, 5, 2, 9}, Extent{40, 40, 1, 2}}) {
            for (const double pixel : {0.05, 1.5, 40.0}) {
                Volume<float> pixels(extent);
                for (std::size_t i = 0; i < pixels.size(); ++i)
                    pixels[i] = static_cast<float>(i * i % 7);
                const Result result =
                    run({.stack = stackOf(pixels, {pixel, pixel, pixel}), .lv = Click{}});
                QVERIFY(result.labels.extent() == extent);
            }
        }
    }
};

QTEST_GUILESS_MAIN(AnalysisTest)
#include "analysis_test.moc"
