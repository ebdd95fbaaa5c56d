#include "checks/conformance/motion_fixtures.hpp"
#include "core/base/masks.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/heart/strain/curves.hpp"
#include "core/heart/strain/wall_directions.hpp"
#include "core/heart/strain/wall_tracking.hpp"
#include "core/methods/motion/corrections.hpp"
#include "core/methods/motion/maps.hpp"
#include "tests/support/test_support.hpp"
#include "tests/unit/twisting_ring.hpp"

using namespace myofield;
using test::TwistingRing;

namespace {

strain::TrackedStrain tracked(const Stack& stack, const LabelVolume& labels,
                              strain::Request request = {}, motion::Options options = {},
                              int threads = 0) {
    RunControl control;
    return strain::trackAndMeasure(stack, labels, std::move(request), options,
                                   Backend::cpu(threads), control);
}

bool warns(const strain::Strain& strain, const char* words) {
    return std::ranges::any_of(strain.warnings, [&](const std::string& warning) {
        return warning.find(words) != std::string::npos;
    });
}

template <class T>
Volume<T> startingAt(int first, const Volume<T>& cine) {
    Volume<T> rolled = cine;
    std::rotate(rolled.begin(), rolled.frame(0, first).data, rolled.end());
    return rolled;
}

}  // namespace

class StrainTest : public QObject {
    Q_OBJECT

    const study::Phantom phantom_ = study::makePhantom({.size = 128, .slices = 7});
    const int systole_ = phantom_.heart.esPhase();
    const strain::TrackedStrain found_ = tracked(*phantom_.stack, phantom_.labels);

private Q_SLOTS:
    void ringsOfKnownStrain() {
        for (const TwistingRing& ring :
             {TwistingRing{}, TwistingRing{.noise = 0.08, .seed = 2},
              TwistingRing{.outerMm = 31, .pixelMm = 1.9},
              TwistingRing{.innerMm = 22, .outerMm = 36, .systolicInnerMm = 13, .phases = 8},
              TwistingRing{.areaGrowth = 0.15, .phases = 12}, TwistingRing{.phases = 2}}) {
            const auto [stack, labels] = ring.draw();
            const auto [circumferential, radial] = ring.strainPercent(ring.phases / 2);
            for (const LabelVolume& given : {labels, labels.copyOfPhase(0)}) {
                const strain::Strain strain = tracked(stack, given).strain;
                QCOMPARE(strain.guidedByLabels, given.phases() > 1);
                VERIFY_NEAR(strain.circumferential.peak, circumferential, 1);
                VERIFY_NEAR(strain.radial.peak, radial, 3);
            }
        }
    }

    void ratesAndTwistOfARing() {
        const TwistingRing ring;
        const auto [stack, labels] = ring.draw();
        const strain::Strain strain = tracked(stack, labels).strain;
        double fastest = 0;
        for (int phase = 1; phase < ring.phases / 2; ++phase) {
            const double change =
                ring.strainPercent(phase + 1)[0] - ring.strainPercent(phase - 1)[0];
            fastest = std::min(fastest, change / 100 / (2 * ring.beatMs / ring.phases / 1000));
        }
        const strain::Curve& curve = strain.circumferential;
        VERIFY_NEAR(curve.systolicRatePerS.value(), fastest, 0.05);
        VERIFY_NEAR(curve.diastolicRatePerS.value(), -fastest, 0.05);
        VERIFY_NEAR(curve.timeToPeakMs.value(), ring.beatMs / 2, 15);
        // The last slice is taken for the apex, seen from below, and it turns clockwise.
        VERIFY_NEAR(strain.torsion.value().peakDegrees, -ring.twistDegrees, 2);
        VERIFY_NEAR(strain.torsion->degreesPerCm, -ring.twistDegrees / 3, 0.7);
        QVERIFY(strain.rvFreeWall.percent.empty());
    }

    void peaksAreTimedFromTheReferenceAndBetweenPhases() {
        std::vector<double> percent;
        std::vector<double> timesMs;
        for (int phase = 0; phase < 10; ++phase) {
            percent.push_back(std::pow((phase + 3) % 10 - 4.3, 2) - 4.3 * 4.3);
            timesMs.push_back(100.0 * phase);
        }
        const auto curveWith = [&](const std::vector<double>& times) {
            return strain::curveOf(percent, strain::Peak::Shortening, 7, times);
        };
        QCOMPARE(curveWith(timesMs).peakPhase, 1);
        VERIFY_NEAR(curveWith(timesMs).timeToPeakMs.value(), 430, 1e-6);
        QVERIFY(!curveWith({}).timeToPeakMs && curveWith({}).ratePerS.empty());
    }

    void phantomWithTwistAndNoise() {
        for (const auto& [tracking, labels, strain] :
             {found_, tracked(*phantom_.stack, phantom_.labels.copyOfPhase(0))}) {
            QCOMPARE(tracking.summary.outcome, Outcome::Converged);
            for (int phase = 0; phase < 20; ++phase) {
                const study::TrueStrain truth = phantom_.heart.strain(phase);
                VERIFY_BETWEEN(
                    conformance::myocardialError(phantom_, tracking.fields[phase], 0, phase), 0,
                    0.5);
                VERIFY_NEAR(strain.circumferential.percent[phase], truth.circumferentialPercent, 1);
                VERIFY_NEAR(strain.radial.percent[phase], truth.radialPercent, 3);
            }
            QCOMPARE(strain.circumferential.peakPhase, systole_);
            for (const strain::SegmentStrain& segment : strain.segments)
                VERIFY_NEAR(segment.circumferential.peak, strain.circumferential.peak, 6);
            VERIFY_BETWEEN(
                dice(trackedLabels(tracking, labels, strain), phantom_.labels, LvMyocardium), 0.93,
                1);
            QCOMPARE(foldedShare(tracking.fields[systole_], &labels), 0);
            QCOMPARE(strain.trackedPercent, 100);
            QVERIFY(strain.warnings.empty());
        }
    }

    void theRvFreeWallAndTwistFollowThePhantom() {
        double resting = 0;
        double contracted = 0;
        for (int slice = 0; slice < phantom_.labels.slices(); ++slice) {
            const Spacing spacing = phantom_.stack->geometry.spacing;
            const auto line = strain::rvFreeWallLine(phantom_.labels.frame(slice), spacing, false);
            const auto moved = [&](ImagePoint point) {
                return phantom_.heart.carry(point, slice, 0, systole_);
            };
            for (std::size_t i = 1; i < line.size(); ++i) {
                resting += distanceMm(line[i - 1], line[i], spacing);
                contracted += distanceMm(moved(line[i - 1]), moved(line[i]), spacing);
            }
        }
        VERIFY_NEAR(found_.strain.rvFreeWall.peak, 100 * (contracted / resting - 1), 3);

        // The sign must not depend on the end from which the heart is seen.
        for (const bool baseFirst : {false, true}) {
            const study::Phantom phantom = study::makePhantom(
                {.size = 192, .slices = 6, .phases = 10, .noise = 0.01, .baseFirst = baseFirst});
            VERIFY_NEAR(tracked(*phantom.stack, phantom.labels).strain.torsion.value().peakDegrees,
                        12, 3);
        }
    }

    void anAkineticSegmentIsTheWeakest() {
        int found = 0;
        for (int run = 0; run < 20; ++run) {
            const int akinetic = run % segmentCount + 1;
            const study::Phantom phantom = study::makePhantom(
                {.size = 128, .slices = 5, .phases = 8, .seed = run, .akineticSegment = akinetic});
            const auto segments = tracked(*phantom.stack, phantom.labels).strain.segments;
            const auto shortening = [](const auto& one) { return -one.circumferential.peak; };
            const auto thickening = [](const auto& one) { return one.radial.peak; };
            found += std::ranges::min(segments, {}, shortening).number == akinetic &&
                     std::ranges::min(segments, {}, thickening).number == akinetic;
        }
        VERIFY_BETWEEN(found, 19, 20);
    }

    void theFieldsAreThoseThatGaveTheStrain() {
        const strain::Strain again =
            strain::measure(found_.tracking, *phantom_.stack, found_.labels);
        for (int segment = 0; segment < segmentCount; ++segment) {
            VERIFY_NEAR(again.segments[segment].radial.peak,
                        found_.strain.segments[segment].radial.peak, 1e-3);
        }
    }

    void neitherThreadsNorTheFirstPhaseMatter() {
        QVERIFY(tracked(*phantom_.stack, phantom_.labels, {}, {}, 3).tracking.fields ==
                found_.tracking.fields);
        Stack later = *phantom_.stack;
        later.pixels = startingAt(3, later.pixels);
        const strain::Strain strain =
            tracked(later, startingAt(3, phantom_.labels), {.reference = 17}).strain;
        for (int segment = 0; segment < segmentCount; ++segment) {
            const strain::Curve& first = found_.strain.segments[segment].circumferential;
            const strain::Curve& second = strain.segments[segment].circumferential;
            VERIFY_NEAR(second.peak, first.peak, 0.1);
            VERIFY_NEAR(second.timeToPeakMs.value(), first.timeToPeakMs.value(), 5);
        }
    }

    void wallThatOpensOrLeavesIsMissing() {
        // In systole the outflow tract opens the basal septum, and the apical slice empties.
        const SegmentLayout layout = layOutSegments(phantom_.labels, 0, phantom_.stack->geometry);
        LabelVolume labels = phantom_.labels;
        conformance::KnownMotion{found_.labels.extent()}.forVoxels([&](int x, int y, int slice) {
            const bool opens = layout.segmentAt({1.0 * x, 1.0 * y}, slice) == 2;
            for (int phase = systole_ - 3; phase <= systole_ + 3; ++phase) {
                std::uint8_t& label = labels(x, y, slice, phase);
                if (slice == phantom_.apexSlice) label = Background;
                if (opens && label == LvMyocardium) label = LvCavity;
            }
        });
        const auto [tracking, wall, strain] = tracked(*phantom_.stack, labels);
        QVERIFY(strain.segments[1].circumferential.percent.empty());
        QVERIFY(warns(strain, "basal anteroseptal"));
        QVERIFY(toJson(strain).at("segments")[1].at("radial_percent").is_null());
        VERIFY_NEAR(strain.segments[4].circumferential.peak,
                    found_.strain.segments[4].circumferential.peak, 3);
        VERIFY_BETWEEN(strain.trackedPercent, 70, 90);
        const int apex = phantom_.apexSlice;
        QVERIFY(Mask(strain.leftOut.frame(apex)) == maskOfLabel(wall.frame(apex), LvMyocardium));
        QCOMPARE(countInside(trackedLabels(tracking, wall, strain).frame(apex, systole_)), 0U);
    }

    void anExcludedSliceCountsForNoStrain() {
        strain::Request request{.segments =
                                    layOutSegments(phantom_.labels, 0, phantom_.stack->geometry)};
        for (int slice = 0; slice < phantom_.labels.slices(); ++slice) {
            if (request.segments->slices[slice].ring == 0) request.excludedSlices.insert(slice);
        }
        const strain::Strain strain = tracked(*phantom_.stack, phantom_.labels, request).strain;
        for (int segment = 0; segment < segmentCount; ++segment) {
            QVERIFY(strain.segments[segment].radial.percent ==
                    (segment < 6 ? std::vector<double>()
                                 : found_.strain.segments[segment].radial.percent));
        }
        request.excludedSlices = {0, 1, 2, 3, 4, 5, 6};
        const strain::Strain none = tracked(*phantom_.stack, phantom_.labels, request).strain;
        QVERIFY(none.empty() && warns(none, "every slice is excluded"));
    }

    void labelsOfAnotherHeartDoNotGuide() {
        const TwistingRing ring{.phases = 8};
        const auto [stack, labels] = ring.draw();
        const LabelVolume other =
            TwistingRing{.innerMm = 15, .outerMm = 22, .systolicInnerMm = 14, .phases = 8}
                .draw()
                .second;
        const strain::Strain strain = tracked(stack, other, {.wall = labels.copyOfPhase(0)}).strain;
        QVERIFY(!strain.guidedByLabels);
        VERIFY_NEAR(strain.circumferential.peak, ring.strainPercent(4)[0], 1);
    }

    void thePublishedFormSeesOnlyTheImage() {
        const auto [stack, labels] = TwistingRing{.slices = 1, .phases = 4}.draw();
        const motion::Options options{.form = motion::Form::Published, .nodes = 8, .iterations = 5};
        const Spacing spacing = stack.geometry.spacing;
        RunControl control;
        QVERIFY(tracked(stack, labels, {}, options).tracking.fields ==
                motion::track(stack.pixels, spacing,
                              motion::requestAround(labels.copyOfPhase(0), spacing, 0), options,
                              Backend::cpu(), control)
                    .fields);
    }

    void aFoldIsUndone() {
        motion::Field field = found_.tracking.fields[systole_];
        const motion::Lattice& lattice = field.lattice;
        const int slice = phantom_.seedSlice;
        field.parts[slice][lattice.axes[1].nodes / 2 * lattice.axes[0].nodes +
                           lattice.axes[0].nodes / 2] += 25;
        QVERIFY(foldedShare(field) > 0);
        motion::unfold(field, slice, {0, 0, 128, 128});
        QCOMPARE(foldedShare(field), 0);
    }
};

QTEST_GUILESS_MAIN(StrainTest)
#include "strain_test.moc"
