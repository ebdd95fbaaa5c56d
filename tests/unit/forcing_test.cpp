#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/segment/segmentation.hpp"
#include "core/methods/wall/ring.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

namespace {

const study::Phantom& oneBeat() {
    static const study::Phantom phantom =
        study::makePhantom({.size = 128, .slices = 3, .phases = 2});
    return phantom;
}

Mask truthOf(Label label) {
    return maskOfLabel(oneBeat().labels.frame(oneBeat().seedSlice), label);
}

Mark markAt(Mark::Kind kind, ImagePoint point, double radiusMm = 0) {
    return {kind, oneBeat().seedSlice, 0, {point}, radiusMm};
}

SegmentationRequest seeded(ImagePoint seed = oneBeat().lvSeed) {
    return {.stack = oneBeat().stack, .marks = {markAt(Mark::Kind::Seed, seed)}};
}

Mask solved(const SegmentationRequest& request, const Json& settings = Json::object()) {
    const SegmentationMethod& method = segmentationMethod("phase-field");
    ParameterSet parameters = method.parameters;
    parameters.setFromJson(settings);
    RunControl control;
    const SegmentationResult result =
        method.solve(request, parameters, Backend::cpu(), control, {});
    if (result.summary.outcome != Outcome::Converged)
        throw std::runtime_error("the front did not rest");
    return threshold(result.frame.field.frame(oneBeat().seedSlice));
}

}  // namespace

class ForcingTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aRingKeepsItsPlaceAndArea() {
        const Spacing spacing{1, 2};
        const wall::Ring ring = wall::Ring::circle({30, 20}, 10).about({34, 21}, spacing);
        VERIFY_NEAR(ring.radiusMm(), 10, 0.05);
        VERIFY_NEAR(distanceMm(ring.centroid(spacing), {30, 20}, spacing), 0, 0.05);
        VERIFY_NEAR(ring.depthOf({42, 21}, spacing), -2.2, 0.05);
    }

    void everyFormRestsOnTheWall() {
        const Mask mask = solved(seeded());
        VERIFY_BETWEEN(dice(mask, truthOf(LvCavity)), 0.97, 1);
        for (const char* form : {"published", "semi-implicit"}) {
            VERIFY_BETWEEN(dice(solved(seeded(), Json::object({{"form", form}})), mask), 0.995, 1);
        }
    }

    void theFrontGrowsFromTheSeed() {
        const SegmentationMethod& method = segmentationMethod("phase-field");
        RunControl control;
        control.setWatchInterval(1e-6);
        std::vector<std::size_t> areas;
        method.solve(seeded(), method.parameters, Backend::cpu(), control,
                     [&](const SegmentationFrame& frame) {
                         areas.push_back(countInside(threshold(frame.field)));
                     });
        QVERIFY(areas.size() > 10 && 10 * areas.front() < areas.back());
    }

    void anOutlineNeedsNoSeed() {
        for (const float radius : {8.0F, 45.0F}) {
            SegmentationRequest request = seeded();
            request.marks[0].kind = Mark::Kind::Outline;
            request.marks[0].points = wall::Ring::circle(oneBeat().lvSeed, radius)
                                          .contour(request.stack->geometry.spacing);
            VERIFY_BETWEEN(dice(solved(request), truthOf(LvCavity)), 0.97, 1);
        }
    }

    void strokesAndProbabilitiesAreObeyed() {
        const PixelIndex seed = nearestPixel(oneBeat().lvSeed);
        const Region cavity = boundingRegion(truthOf(LvCavity));
        const ImagePoint outside{cavity.x + cavity.columns + 1.0, static_cast<double>(seed.y)};
        const ImagePoint inside{cavity.x + 3.0, static_cast<double>(seed.y)};
        SegmentationRequest request = seeded();
        request.marks.push_back(markAt(Mark::Kind::Grow, outside, 3));
        request.marks.push_back(markAt(Mark::Kind::KeepOut, inside, 3));
        const Mask mask = solved(request);
        QVERIFY(mask(nearestPixel(outside).x, seed.y) == 1 &&
                mask(nearestPixel(inside).x, seed.y) == 0);
        QVERIFY(connectedTo(mask, {&seed, 1}) == mask);

        request = seeded();
        request.probability = Volume<float>(oneBeat().labels.extent().onePhase(), 0.5F);
        VERIFY_BETWEEN(dice(solved(request), truthOf(LvCavity)), 0.97, 1);
        Mask wanted = truthOf(LvCavity);
        paintStroke({&outside, 1}, 12, request.stack->geometry.spacing, 1, wanted);
        request.probability.setFrame(oneBeat().seedSlice, 0, toField(wanted));
        VERIFY_BETWEEN(dice(solved(request), wanted), 0.98, 1);
    }

    void aRegionIsFoundByItsIntensity() {
        const Mask mask = solved(seeded(oneBeat().rvSeed), Json::object({{"target", "region"}}));
        VERIFY_BETWEEN(dice(mask, truthOf(RvCavity)), 0.9, 1);
    }

    void thePapersFrontGoesOnUntilItsStopTime() {
        const auto area = [](double time) {
            return countInside(solved(seeded(oneBeat().rvSeed),
                                      Json::object({{"target", "paper"}, {"stop-time", time}})));
        };
        QVERIFY(area(0.0005) > 0 && area(0.003) > area(0.0005));
    }
};

QTEST_GUILESS_MAIN(ForcingTest)
#include "forcing_test.moc"
