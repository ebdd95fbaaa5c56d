#include "checks/conformance/motion_fixtures.hpp"
#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/heart/strain/curves.hpp"
#include "core/heart/strain/ring.hpp"
#include "core/heart/strain/wall_directions.hpp"
#include "core/heart/strain/wall_tracking.hpp"
#include "core/methods/motion/corrections.hpp"
#include "core/methods/motion/maps.hpp"
#include "core/work/report/report.hpp"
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

LabelVolume analysed(const Stack& stack) {
    RunControl control;
    return analysis::analyze({.stack = std::make_shared<const Stack>(stack)}, {}, Backend::cpu(),
                             control)
        .labels;
}

/// Relabels a frame's wall beyond `keptMm` from the cavity, in the quarter on the left.
void thinWall(ImageView<std::uint8_t> frame, Spacing spacing, double keptMm) {
    const Mask cavity = maskOfLabel(frame, LvCavity);
    const Image<float> depth = distanceTo(cavity, spacing);
    const ImagePoint centre = centroid(cavity).value();
    for (int y = 0; y < frame.rows; ++y) {
        for (int x = 0; x < centre.x - std::abs(y - centre.y); ++x) {
            if (frame(x, y) == LvMyocardium && depth(x, y) > keptMm) frame(x, y) = Background;
        }
    }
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

    /// As `track` does with labels of one phase.
    void theModelsLabelsGuideAsWell() {
        for (const TwistingRing& ring :
             {TwistingRing{.phases = 10}, TwistingRing{.noise = 0.08, .phases = 10, .seed = 2}}) {
            const auto [stack, labels] = ring.draw();
            const auto [circumferential, radial] = ring.strainPercent(ring.phases / 2);
            const strain::Strain strain =
                tracked(stack, analysed(stack), {.wall = labels.copyOfPhase(0)}).strain;
            VERIFY_NEAR(strain.circumferential.peak, circumferential, 1);
            VERIFY_NEAR(strain.radial.peak, radial, 3);
        }
        const study::Phantom phantom = study::makePhantom({.slices = 5, .phases = 8});
        const study::TrueStrain truth = phantom.heart.strain(phantom.heart.esPhase());
        const LabelVolume labels = analysed(*phantom.stack);
        for (const LabelVolume& wall : {phantom.labels.copyOfPhase(0), labels.copyOfPhase(0)}) {
            const strain::Strain strain = tracked(*phantom.stack, labels, {.wall = wall}).strain;
            QVERIFY(strain.guidedByLabels);
            VERIFY_NEAR(strain.circumferential.peak, truth.circumferentialPercent, 1);
            VERIFY_NEAR(strain.radial.peak, truth.radialPercent, 3);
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
            const double radians = phantom.heart.slice(phantom.baseSlice).turn -
                                   phantom.heart.slice(phantom.apexSlice).turn;
            VERIFY_NEAR(tracked(*phantom.stack, phantom.labels).strain.torsion.value().peakDegrees,
                        radians * 180 / std::numbers::pi, 1.5);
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
        const auto [tracking, wall, strain] =
            tracked(*phantom_.stack, labels, {.segments = layout});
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

    void wallThatThinsToALineOrShrinksIsMissing() {
        const TwistingRing ring{.areaGrowth = 0.25, .phases = 8};
        auto [stack, labels] = ring.draw();
        for (int phase = 3; phase <= 5; ++phase)
            thinWall(labels.frame(0, phase), stack.geometry.spacing, 1.6);
        // The valve's plane comes into the last slice, and takes much of its wall.
        const auto [thinning, thinningLabels] =
            TwistingRing{.areaGrowth = -0.4, .phases = 8}.draw();
        for (int phase = 0; phase < ring.phases; ++phase) {
            stack.pixels.setFrame(2, phase, thinning.pixels.frame(2, phase));
            labels.setFrame(2, phase, thinningLabels.frame(2, phase));
        }
        const auto [tracking, wall, strain] = tracked(stack, labels);
        const auto shareLeftOut = [&wall = wall, &leftOut = strain.leftOut](int slice) {
            return static_cast<double>(countInside(leftOut.frame(slice))) /
                   static_cast<double>(std::ranges::count(wall.frame(slice), LvMyocardium));
        };
        VERIFY_NEAR(shareLeftOut(0), 0.25, 0.1);
        QCOMPARE(shareLeftOut(1), 0);
        QCOMPARE(shareLeftOut(2), 1);
    }

    void aBaseThatIsCutOrLeavesHoldsNoSegments() {
        const study::Phantom phantom = study::makePhantom({.size = 160, .slices = 9, .phases = 2});
        const Geometry& geometry = phantom.stack->geometry;
        const int base = phantom.baseSlice;
        const auto ringsWith = [&](const LabelVolume& labels) {
            const SegmentLayout layout = layOutSegments(labels, 0, geometry);
            return std::pair(layout.slices[base].ring, layout.slices[base - 1].ring);
        };
        QCOMPARE(ringsWith(phantom.labels), std::pair(0, 0));
        LabelVolume cut = phantom.labels;
        thinWall(cut.frame(base), geometry.spacing, geometry.spacing.x + 0.1);
        QCOMPARE(ringsWith(cut), std::pair(-1, 0));
        LabelVolume left = phantom.labels;
        std::ranges::fill(left.frame(base, 1), Background);
        QCOMPARE(ringsWith(left), std::pair(-1, 0));
    }

    void aNarrowBaseDoesNotTurnTheBullseyeOver() {
        // The LV is a little wider at its apical end, as in an aneurysm, but the RV widens to the
        // base.
        LabelVolume labels({64, 64, 6});
        conformance::KnownMotion{labels.extent()}.forVoxels([&](int x, int y, int slice) {
            const double beyond = std::hypot(x - 42, y - 32) - (12 - 0.2 * slice);
            if (beyond < 4 + 3 * slice && x < 32) labels(x, y, slice) = RvCavity;
            if (beyond < 4) labels(x, y, slice) = beyond < 0 ? LvCavity : LvMyocardium;
        });
        QVERIFY(!layOutSegments(labels, 0, Geometry::regular({2, 2, 10}, 6)).baseFirst);
    }

    void theReportSaysWhenRadialStrainAndThickeningDisagree() {
        const auto [stack, labels] = TwistingRing{.systolicInnerMm = 13, .phases = 8}.draw();
        work::Work work{.stack = std::make_shared<const Stack>(stack), .labels = labels};
        const auto disagree = [&] {
            return join(report::compile(work, true, Backend::cpu()).warnings, "")
                       .find("thickening differ") != std::string::npos;
        };
        QVERIFY(!disagree());
        work.settings.esPhase = 1;
        work.labels.setFrame(1, 1, labels.frame(1, 0));
        QVERIFY(disagree());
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

    void twoPhasesThatTieDoNotSwitchASlicesWeight() {
        // Of eight phases, two are the systolic quarter. The second and third smallest cavities are
        // alike, but their walls are not.
        const auto weight = [](float leadMm, float systolicArea) {
            std::vector<strain::Ring> rings;
            for (const auto& [radius, area] : {std::pair(20.0F, 200.0F),
                                               {20, 200},
                                               {18, 200},
                                               {14 + leadMm, 200},
                                               {12, systolicArea},
                                               {14, systolicArea},
                                               {17, 200},
                                               {19, 200}}) {
                strain::Ring& ring = rings.emplace_back();
                ring.angle = strain::eachRay(
                    [](int ray) { return static_cast<float>(ray) * strain::radiansPerRay; });
                ring.inner.fill(radius);
                ring.outer.fill(std::sqrt(radius * radius + area));
                ring.walled.fill(1);
            }
            return strain::trackedShares(rings)[0];
        };
        VERIFY_NEAR(weight(0.001F, 170), weight(-0.001F, 170), 0.01);
        // Without a tie, a wall that keeps 85% of its area counts for a third.
        VERIFY_NEAR(weight(2, 170), 1.0 / 3, 0.01);
        VERIFY_NEAR(weight(0, 200), 1, 0.01);
    }

    void aFoldIsUndone() {
        motion::Field field = found_.tracking.fields[systole_];
        const motion::Lattice& lattice = field.lattice;
        const int slice = phantom_.seedSlice;
        field.parts[slice][lattice.axes[1].nodes / 2 * lattice.axes[0].nodes +
                           lattice.axes[0].nodes / 2] += 25;
        QVERIFY(foldedShare(field) > 0);
        motion::Unfolder(lattice, {0, 0, 128, 128}).unfold(field.parts[slice]);
        QCOMPARE(foldedShare(field), 0);
    }
};

QTEST_GUILESS_MAIN(StrainTest)
#include "strain_test.moc"
