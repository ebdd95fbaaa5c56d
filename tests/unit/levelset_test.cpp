#include <map>

#include "core/base/masks.hpp"
#include "core/heart/surface/mesh.hpp"
#include "core/methods/levelset/brain_volume.hpp"
#include "core/methods/levelset/level_set.hpp"
#include "core/methods/levelset/survey.hpp"
#include "core/methods/segment/segmentation.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::levelset;

class LevelSetTest : public QObject {
    Q_OBJECT

    static constexpr Extent small{80, 80, 80};

    static Result run(const Problem& problem, const Options& options = {}, int threads = 1) {
        RunControl control;
        return solve(problem, options, Backend::cpu(threads), control);
    }

    /// Two bright rooms, x below 14 and x above 25, with darkness between them; seeded in the
    /// first.
    static SegmentationRequest twoRooms() {
        Stack stack{Volume<float>({40, 12, 3, 2}, 100), Geometry::regular({}, 3)};
        for (std::size_t i = stack.pixels.size() / 2; i < stack.pixels.size(); ++i) {
            if (i % 40 >= 14 && i % 40 <= 25) stack.pixels[i] = 10;
        }
        return {std::make_shared<Stack>(stack), 1, {{Mark::Kind::Seed, 1, 1, {{5, 6}}}}};
    }

    static LabelVolume segment(const SegmentationRequest& request) {
        const SegmentationMethod& method = segmentationMethod("level-set");
        RunControl control;
        return threshold(
            method.solve(request, method.parameters, Backend::cpu(1), control, {}).frame.field);
    }

    BrainVolume brain_ = generateBrain({.extent = small}, 1);

private Q_SLOTS:
    void findsTheFoldedObjectFromOneSeed_data() {
        QTest::addColumn<BrainRecipe>("recipe");
        QTest::addColumn<double>("offset");
        QTest::addColumn<double>("scale");
        QTest::newRow("plain") << BrainRecipe{small} << 0.0 << 1.0;
        QTest::newRow("low contrast") << BrainRecipe{small, 1, 0.75F, 0.75F} << 0.0 << 4000.0;
        QTest::newRow("dark object") << BrainRecipe{small, 0.45F, 1, 1} << 0.0 << 1e-3;
        QTest::newRow("middling object") << BrainRecipe{small, 0.65F, 0.3F, 1} << 0.0 << 255.0;
        QTest::newRow("negative") << BrainRecipe{small, 1, 0.3F} << -2.0 << 500.0;
        QTest::newRow("no noise") << BrainRecipe{.extent = small, .noise = 0} << 0.0 << 1.0;
        QTest::newRow("thick slices") << BrainRecipe{{160, 160, 32}, 1, 0.5F} << 0.0 << 1.0;
        QTest::newRow("thick columns") << BrainRecipe{{64, 128, 128}} << 0.0 << 1.0;
        QTest::newRow("one slice") << BrainRecipe{{256, 256}} << 0.0 << 1.0;
    }

    void findsTheFoldedObjectFromOneSeed() {
        QFETCH(BrainRecipe, recipe);
        QFETCH(double, offset);
        QFETCH(double, scale);
        BrainVolume brain = generateBrain(recipe, 1);
        for (float& value : brain.image) value = static_cast<float>((value + offset) * scale);
        const Result result = run(brain.problem());
        QCOMPARE(result.summary.outcome, Outcome::Converged);
        VERIFY_BETWEEN(dice(result.mask(), brain.truth), 0.95, 1);
        QCOMPARE(dice(result.mask(), brain.bystander), 0);
        VERIFY_BETWEEN(result.counts.back().changed, 0, 20);
    }

    void theSurveyFindsTheTissueAndItsShading() {
        const Tissue tissue = surveyTissue(brain_.problem(), 2);
        VERIFY_NEAR(tissue.noise, 0.09, 0.01);
        VERIFY_NEAR(tissue.lower / tissue.darkest, (1 + 0.65) / 2, 0.04);
        const BrainVolume clean = generateBrain({.extent = small, .noise = 0}, 1);
        for (const Voxel v : {Voxel{27, 36, 40}, Voxel{52, 36, 40}, Voxel{40, 36, 52}}) {
            QVERIFY(clean.truth(v.x, v.y, v.z) != 0);
            VERIFY_NEAR(tissue.darkest * tissue.shading.gain(v), clean.image(v.x, v.y, v.z), 0.02);
        }
    }

    void seedsInTwoTissuesTakeBothAndNoThird() {
        // The object, its cortex and the background, from the same volume without noise or gain.
        const BrainRecipe recipe{
            .extent = small, .cortex = 0.7F, .background = 0.3F, .noise = 0.05F};
        const BrainVolume brain = generateBrain(recipe, 1);
        BrainRecipe plain = recipe;
        plain.noise = plain.nonUniformity = 0;
        const Volume<float> tissues = generateBrain(plain, 1).image;
        Problem problem = brain.problem();
        Voxel inCortex = brain.seed;
        const auto isCortex = [&](int x) {
            return std::abs(tissues(x, inCortex.y, inCortex.z) - recipe.cortex) < 0.01;
        };
        while (!isCortex(inCortex.x) || !isCortex(inCortex.x + 1)) ++inCortex.x;
        problem.seeds.push_back(inCortex);
        VERIFY_BETWEEN(dice(run(problem).mask(), threshold(tissues, 0.5F)), 0.97, 1);
    }

    void aSeedOnAnEdgeDoesNotWidenTheWindow() {
        Volume<float> image = brain_.image;
        Problem problem = brain_.problem();
        problem.image.data = image.data();
        const Voxel mixed{brain_.seed.x + 6, brain_.seed.y, brain_.seed.z};
        const float halfway = 0.8F * surveyTissue(problem, 1).darkest;
        for (int i = 0; i < 27; ++i) {
            image(mixed.x + i % 3 - 1, mixed.y + i / 3 % 3 - 1, mixed.z + i / 9 - 1) = halfway;
        }
        problem.seeds.insert(problem.seeds.end(),
                             {{brain_.seed.x, brain_.seed.y + 2, brain_.seed.z}, mixed});
        VERIFY_BETWEEN(dice(run(problem).mask(), brain_.truth), 0.95, 1);
    }

    void threadsChangeNothing() {
        QVERIFY(run(brain_.problem(), {}, 3).phi == run(brain_.problem()).phi);
    }

    void thePublishedFormWorksWithoutShading() {
        const BrainVolume even =
            generateBrain({.extent = small, .cortex = 0.4F, .nonUniformity = 0}, 1);
        const Result result = run(even.problem(), {.form = Form::Published});
        QCOMPARE(result.summary.outcome, Outcome::Converged);
        VERIFY_BETWEEN(dice(result.mask(), even.truth), 0.93, 1);
    }

    void theFrontKeepsItsSpeedInMillimetres() {
        const Volume<float> flat({61, 61, 21}, 1);
        const Problem problem{{flat.data(), flat.extent()}, {1, 1, 3}, {{30, 30, 10}}};
        const LabelVolume mask = run(problem, {.curvature = 0, .maxSteps = 36}).mask();
        double alongX = 0;
        double alongZ = 0;
        for (int x = 0; x < 61; ++x) alongX += mask(x, 30, 10);
        for (int z = 0; z < 21; ++z) alongZ += 3 * mask(30, 30, z);
        VERIFY_BETWEEN(alongX, 30, 55);
        VERIFY_NEAR(alongZ, alongX, 6);
    }

    void everyEndingIsExplained() {
        const Result limited = run(brain_.problem(), {.maxSteps = 3});
        QCOMPARE(limited.summary.outcome, Outcome::LimitReached);
        QVERIFY(limited.summary.warnings.at(0).find("limit of 3 steps") != std::string::npos);
        const Result vanished = run(brain_.problem(), {.curvature = 0.95});
        QVERIFY(vanished.summary.warnings.at(0).find("shrank to nothing") != std::string::npos);
        RunControl control;
        control.cancel();
        QCOMPARE(solve(brain_.problem(), {}, Backend::cpu(1), control).summary.outcome,
                 Outcome::Cancelled);
    }

    void badProblemsAreRefused() {
        Problem problem = brain_.problem();
        VERIFY_ERROR(run(problem, {.windowCentre = 5, .halfWidth = 1}),
                     "outside the window of 4 to 6");
        VERIFY_ERROR(run(problem, {.curvature = NAN}), "curvature must be");
        problem.seeds = {{80, 0, 0}};
        VERIFY_ERROR(run(problem), "outside the image");
        problem.seeds.clear();
        VERIFY_ERROR(run(problem), "needs a seed");
    }

    void tinyAndBlankVolumesFillUp() {
        for (const Extent extent : {Extent{1, 1}, Extent{9, 1}, Extent{1, 1, 9}, Extent{2, 3, 4}}) {
            const Volume<float> blank(extent);
            QCOMPARE(countInside(run({{blank.data(), extent}, {}, {{}}}).mask()), extent.size());
        }
    }

    void marksAndMapsAreHonoured() {
        constexpr std::size_t room = std::size_t{14} * 12 * 3;
        QCOMPARE(countInside(segment(twoRooms())), room);

        SegmentationRequest started = twoRooms();
        started.marks.clear();
        started.start = LabelVolume({40, 12, 3});
        for (int y = 0; y < 12; ++y) std::fill_n(&started.start(30, y, 0), 8, 1);
        QCOMPARE(countInside(segment(started)), room);
        QCOMPARE(segment(started)(39, 0, 2), 1);

        SegmentationRequest bridged = twoRooms();
        bridged.marks.push_back({Mark::Kind::Grow, 1, 1, {{10, 6}, {30, 6}}, 2});
        bridged.marks.push_back({Mark::Kind::KeepOut, 2, 1, {{3, 3}}, 1});
        const LabelVolume mask = segment(bridged);
        QVERIFY(mask(20, 6, 1) == 1 && mask(39, 0, 0) == 1);
        QVERIFY(mask(20, 0, 1) == 0 && mask(3, 3, 2) == 0);

        SegmentationRequest pierced = twoRooms();
        pierced.marks.push_back({Mark::Kind::KeepOut, 1, 1, {{6, 6}}, 0.5});
        QCOMPARE(segment(pierced)(6, 6, 1), 0);

        SegmentationRequest guided = twoRooms();
        guided.probability = Volume<float>({40, 12, 3}, 0.5F);
        QCOMPARE(countInside(segment(guided)), room);
        for (std::size_t i = 0; i < guided.probability.size(); ++i) {
            guided.probability[i] = i % 40 < 30 ? 1 : 0;
        }
        QCOMPARE(countInside(segment(guided)), std::size_t{30} * 12 * 3);
    }

    void theWindowHoldsEverySeed() {
        SegmentationRequest request = twoRooms();
        request.marks.push_back({Mark::Kind::Seed, 1, 1, {{20, 6}}});
        QCOMPARE(countInside(segment(request)), std::size_t{40} * 12 * 3);
    }

    void theSurfaceIsClosedAndKeepsItsVolume() {
        LabelVolume mask = brain_.truth;
        mask(0, 0, 0) = mask(79, 79, 79) = 1;
        surface::Mesh mesh = surface::extractSurface(mask, {1, 2, 3});
        std::map<std::pair<int, int>, int> balance;
        for (const auto& triangle : mesh.triangles) {
            for (int i = 0; i < 3; ++i) {
                const int from = triangle[i];
                const int to = triangle[(i + 1) % 3];
                balance[std::minmax(from, to)] += from < to ? 1 : -1;
            }
        }
        for (const auto& edge : balance) QCOMPARE(edge.second, 0);
        surface::smooth(mesh, 6);
        VERIFY_NEAR(mesh.volume() / (6.0 * static_cast<double>(countInside(mask))), 1, 0.02);
        QVERIFY(surface::extractSurface(LabelVolume({3, 3}), {}).triangles.empty());
    }
};

QTEST_GUILESS_MAIN(LevelSetTest)
#include "levelset_test.moc"
