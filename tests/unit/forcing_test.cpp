#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/segment/proposal.hpp"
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

SegmentationRequest outlined(const Contour& outline) {
    return {.stack = oneBeat().stack,
            .marks = {{Mark::Kind::Outline, oneBeat().seedSlice, 0, outline}}};
}

/// The phantom with even muscle within `radiusMm` of the centre, as in a slice through the apex.
std::shared_ptr<const Stack> withoutCavity(double radiusMm) {
    Stack stack = *oneBeat().stack;
    const ImageView<float> image = stack.pixels.frame(oneBeat().seedSlice);
    const Mask wall = truthOf(LvMyocardium);
    std::vector<float> values;
    for (std::size_t i = 0; i < wall.size(); ++i) {
        if (wall[i] != 0) values.push_back(image.data[i]);
    }
    const auto muscle = static_cast<float>(median(values));
    for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.columns; ++x) {
            const double mm =
                distanceMm({1.0 * x, 1.0 * y}, oneBeat().lvSeed, stack.geometry.spacing);
            if (mm < radiusMm) image(x, y) = muscle;
        }
    }
    return std::make_shared<const Stack>(std::move(stack));
}

/// As a network would propose it: the truth, with soft borders.
SegmentationRequest proposed(SegmentationRequest request, Label label) {
    Volume<float> probability(oneBeat().labels.extent().onePhase());
    for (int slice = 0; slice < probability.slices(); ++slice) {
        const Mask truth = maskOfLabel(oneBeat().labels.frame(slice), label);
        probability.setFrame(slice, 0, gaussianBlur(toField(truth), 0.6F, 0.6F));
    }
    return withProposal(std::move(request), label, std::move(probability));
}

SegmentationResult resultOf(const SegmentationRequest& request,
                            const Json& settings = Json::object(),
                            std::string_view name = "phase-field") {
    const SegmentationMethod& method = segmentationMethod(name);
    ParameterSet parameters = method.parameters;
    parameters.setFromJson(settings);
    RunControl control;
    return method.solve(request, parameters, Backend::cpu(), control, {});
}

Mask solved(const SegmentationRequest& request, const Json& settings = Json::object()) {
    const SegmentationResult result = resultOf(request, settings);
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

    void aCloseOutlineMovesTowardsTheWall() {
        const Spacing spacing = oneBeat().stack->geometry.spacing;
        const Image<float> depth = signedDistance(truthOf(LvCavity), spacing);
        for (const float offMm : {-2.0F, 2.0F, 4.0F}) {
            const Mask drawn = threshold(depth, offMm);
            SegmentationRequest request{.stack = oneBeat().stack,
                                        .start = LabelVolume(oneBeat().labels.extent().onePhase())};
            request.start.setFrame(oneBeat().seedSlice, 0, drawn);
            const double errorBefore = 1 - dice(drawn, truthOf(LvCavity));
            VERIFY_BETWEEN(1 - dice(solved(request), truthOf(LvCavity)), 0, errorBefore / 2);
        }
    }

    void anOutlineStaysWhereTheImageIsUnclear() {
        const Spacing spacing = oneBeat().stack->geometry.spacing;
        const Contour outline = wall::Ring::circle(oneBeat().lvSeed, 12).contour(spacing);
        Mask drawn(128, 128);
        fillPolygon(outline, 1, drawn);
        SegmentationRequest request = outlined(outline);
        request.stack = withoutCavity(45);
        VERIFY_BETWEEN(dice(solved(request), drawn), 0.88, 1);
        QVERIFY(resultOf(request).summary.warnings.at(0).find("stayed near") != std::string::npos);
    }

    void anOutlineKeepsARegionFromLeaking() {
        Stack stack{Volume<float>({90, 50, 3}, 20), Geometry::regular({}, 3)};
        const int slice = oneBeat().seedSlice;
        const std::vector<ImagePoint> rooms{{25, 25}, {65, 25}};
        Mask bright(90, 50);
        paintStroke({rooms.data(), 1}, 14, {}, 1, bright);
        const Mask first = bright;
        paintStroke(rooms, 5, {}, 1, bright);
        paintStroke({&rooms[1], 1}, 14, {}, 1, bright);
        for (std::size_t i = 0; i < bright.size(); ++i) {
            if (bright[i] != 0) stack.pixels.frame(slice).data[i] = 100;
        }
        const Json region = Json::object({{"target", "region"}});
        SegmentationRequest request = outlined(wall::Ring::circle(rooms[0], 15).contour({}));
        request.stack = std::make_shared<const Stack>(stack);
        VERIFY_BETWEEN(dice(solved(request, region), first), 0.95, 1);
        request.marks[0].points = wall::Ring::circle(rooms[0], 6).contour({});
        VERIFY_BETWEEN(dice(solved(request, region), bright), 0.95, 1);
    }

    void aProposalPlacesTheBorder() {
        const SegmentationRequest unmarked{.stack = oneBeat().stack};
        for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
            VERIFY_BETWEEN(dice(solved(proposed(unmarked, label)), truthOf(label)), 0.97, 1);
            for (const char* method : {"level-set", "shape-prior"}) {
                const Json shapes =
                    withShapesFor(label, segmentationMethod(method).parameters).toJson();
                const SegmentationResult result =
                    resultOf(proposed(seeded(), label), shapes, method);
                const Mask mask = threshold(result.frame.field.frame(oneBeat().seedSlice));
                VERIFY_BETWEEN(dice(mask, truthOf(label)), 0.85, 1);
            }
        }
        QVERIFY(seededSlices(proposed(unmarked, LvCavity)).size() > 1);
        QCOMPARE(seededSlices(proposed(seeded(), RvCavity)), std::vector{oneBeat().seedSlice});
        VERIFY_ERROR(
            withProposal(seeded(), RvCavity, Volume<float>(oneBeat().labels.extent().onePhase())),
            "finds no RV cavity");
    }

    void marksRuleOverAProposal() {
        // An outline around the wall must not fill the cavity.
        const Mask wall = truthOf(LvMyocardium);
        const Contour around = traceContours(toField(withHolesFilled(wall))).at(0);
        VERIFY_BETWEEN(dice(solved(proposed(outlined(around), LvMyocardium)), wall), 0.9, 1);

        SegmentationRequest stroked{
            .stack = oneBeat().stack,
            .marks = {{Mark::Kind::KeepOut, oneBeat().seedSlice, 0, {oneBeat().rvSeed}, 4}}};
        stroked = proposed(stroked, RvCavity);
        const PixelIndex keptOut = nearestPixel(oneBeat().rvSeed);
        QCOMPARE(solved(stroked)(keptOut.x, keptOut.y), 0);
        QVERIFY(seededSlices(stroked).size() > 1);

        // Where the network is unsure, the outline decides.
        const Contour circle =
            wall::Ring::circle(oneBeat().lvSeed, 12).contour(oneBeat().stack->geometry.spacing);
        Mask drawn(128, 128);
        fillPolygon(circle, 1, drawn);
        SegmentationRequest unsure = proposed(outlined(circle), LvCavity);
        for (float& value : unsure.probability) value *= 0.6F;
        VERIFY_BETWEEN(dice(solved(unsure), drawn), 0.9, 1);
    }

    void aStartInAirFails() {
        const ImagePoint air{3, 3};
        const Contour aroundAir{{1, 1}, {8, 1}, {8, 8}, {1, 8}};
        const Json defaults = Json::object();
        for (const char* method : {"phase-field", "level-set", "shape-prior"}) {
            VERIFY_ERROR(resultOf(seeded(air), defaults, method), "lies in air");
            VERIFY_ERROR(resultOf(outlined(aroundAir), defaults, method), "lies in air");
            SegmentationRequest both = seeded();
            both.marks.push_back(markAt(Mark::Kind::Seed, air));
            const SegmentationResult result = resultOf(both, defaults, method);
            QVERIFY(result.summary.warnings.back().find("was left out") != std::string::npos);
            QVERIFY(result.frame.field == resultOf(seeded(), defaults, method).frame.field);
        }
        for (const char* target : {"region", "paper"}) {
            VERIFY_ERROR(resultOf(seeded(air), Json::object({{"target", target}})), "lies in air");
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
        const auto until = [](double time) {
            return resultOf(seeded(oneBeat().rvSeed),
                            Json::object({{"target", "paper"}, {"stop-time", time}}));
        };
        const SegmentationResult early = until(0.0005);
        const SegmentationResult late = until(0.003);
        const std::size_t area = countInside(threshold(early.frame.field));
        QVERIFY(area > 0 && countInside(threshold(late.frame.field)) > area);
        QCOMPARE(late.summary.outcome, Outcome::LimitReached);
        QVERIFY(late.summary.warnings.at(0).find("stop time of 0.003") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(ForcingTest)
#include "forcing_test.moc"
