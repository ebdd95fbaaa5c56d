#include <random>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/sampling.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/crew.hpp"
#include "core/heart/strain/ring.hpp"
#include "core/methods/motion/corrections.hpp"
#include "core/methods/motion/probe.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

/// Loops that were written for speed, against the plain way to the same result.
class FastLoopsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{7};

    float between(float low, float high) {
        return std::uniform_real_distribution(low, high)(random_);
    }

    Image<float> randomImage(int columns, int rows) {
        Image<float> image(columns, rows);
        for (float& value : image) value = between(-1, 1);
        return image;
    }

    motion::Field randomField() {
        const motion::Lattice lattice{.axes = {{{14, -3, 4}, {11, -2.5, 5}, {}}},
                                      .spacing = {1.5, 1.2, 8}};
        const Image<float> values = randomImage(static_cast<int>(lattice.parameters()), 1);
        return {{48, 44}, lattice, {{values.begin(), values.end()}}};
    }

private Q_SLOTS:
    void everyRankIsThatOfASortedList() {
        for (const int count : {1, 2, 96, 128, 129, 700}) {
            for (const float levels : {1.0F, 3.0F, 1e6F}) {
                std::vector<float> values(count);
                for (float& value : values) value = std::floor(between(0, levels));
                std::vector<float> sorted = values;
                std::ranges::sort(sorted);
                for (int rank = 0; rank < count; ++rank) {
                    QCOMPARE(valueOfRank(values, rank), sorted[rank]);
                    QCOMPARE(valueOfRank(sorted, rank), sorted[rank]);
                }
            }
        }
    }

    void countsDoNotOverflowTheirBytes() {
        Mask labels(331, 257, LvCavity);
        labels(330, 256) = RvCavity;
        QCOMPARE(countLabel(labels, LvCavity), labels.size() - 1);
        QCOMPARE(dice(labels, Mask(331, 257, RvCavity), RvCavity), 2.0 / (331 * 257 + 1));
    }

    void aLabelIsFoundInAnyRow() {
        for (int y = 0; y < 19; ++y) {
            Mask labels(37, 19, RvCavity);
            labels(36, y) = labels(2, y) = LvCavity;
            QVERIFY((regionOfLabel(labels, LvCavity) == Region{2, y, 35, 1}));
            QVERIFY((centroidOfLabel(labels, LvCavity) == ImagePoint{19, 1.0 * y}));
            QVERIFY(regionOfLabel(labels, LvMyocardium, 3).empty());
        }
    }

    void cropsAndPastesMayOverhangAnySide() {
        const Image<float> image = randomImage(5, 4);
        for (int left = -9; left < 8; ++left) {
            const Region region{left, left / 2, 7, 6};
            const Image<float> part = crop(image.view(), region);
            Image<float> pasted(5, 4);
            paste(part, region.x, region.y, pasted.view());
            for (int i = 0; i < 7 * 6; ++i)
                QCOMPARE(part[i], image.view().clamped(region.x + i % 7, region.y + i / 7));
            for (int i = 0; i < 5 * 4; ++i)
                QCOMPARE(pasted[i],
                         part.view().contains(i % 5 - region.x, i / 5 - region.y) ? image[i] : 0);
        }
    }

    void aBlockOfSamplesIsBilinear() {
        const Image<float> image = randomImage(6, 2);
        SampleBlock block{};
        std::array<float, SampleBlock::size> wanted{};
        std::array<float, SampleBlock::size> found{};
        for (int i = 0; i < SampleBlock::size; ++i) {
            const float x = i == 0 ? NAN : between(-2, 8);
            const float y = between(-1, 2);
            block.place(i, x, y, 6, 2);
            wanted[i] = sampleLinear(image, x, y);
        }
        addSamples(image, block, found.data());
        for (int i = 0; i < SampleBlock::size; ++i) QVERIFY(std::abs(found[i] - wanted[i]) < 1e-6);
    }

    void raysPointAlongTheirAngles() {
        const strain::Ring ring{.angle = strain::eachRay([&](int) { return between(-8, 14); })};
        const strain::Directions steps = ring.directions({2, 0.5});
        for (int ray = 0; ray < strain::rayCount; ++ray) {
            QVERIFY(std::hypot(2 * steps.x[ray] - std::cos(ring.angle[ray]),
                               steps.y[ray] / 2 - std::sin(ring.angle[ray])) < 1e-5);
        }
    }

    void harmonicsAreFoundAcrossAGap() {
        using namespace strain;
        const Cycle truth = eachRay([](int ray) {
            const double angle = ray * double{radiansPerRay};
            return 1 + std::sin(angle) - 0.5 * std::cos(4 * angle);
        });
        const Cycle weights = eachRay([](int ray) { return ray < 10 ? 0 : 100 + 10 * ray; });
        const Cycle pulls = eachRay([&](int ray) { return weights[ray] * truth[ray]; });
        const Cycle fitted = fitHarmonics(weights, pulls, {9, 9, 9, 9, 9});
        for (int ray = 0; ray < rayCount; ++ray) QVERIFY(std::abs(fitted[ray] - truth[ray]) < 1e-3);
    }

    void aProbeReadsTheFieldsSlopes() {
        const motion::Field field = randomField();
        const Spacing mm = field.lattice.spacing;
        for (int i = 0; i < 200; ++i) {
            const ImagePoint at{between(-6, 54), between(-6, 50)};
            const auto moved = [&](double xMm, double yMm) {
                const ImagePoint to = field.carry({at.x + xMm / mm.x, at.y + yMm / mm.y}, 0);
                return Vector3{(to.x - at.x) * mm.x, (to.y - at.y) * mm.y, 0};
            };
            const motion::LocalMotion local = motion::Probe(field.lattice, at, 0).read(field);
            QVERIFY(length(local.shift - moved(0, 0)) < 1e-5);
            QVERIFY(length(local.xAxis - 10 * (moved(0.05, 0) - moved(-0.05, 0))) < 3e-3);
            QVERIFY(length(local.yAxis - 10 * (moved(0, 0.05) - moved(0, -0.05))) < 3e-3);
        }
    }

    void landmarksReachTheirDestinationsUpToTheLatticesEdge() {
        const motion::Field wanted = randomField();
        motion::Field field = randomField();
        std::vector<motion::Landmark> from(1500);
        for (motion::Landmark& one : from) one.point = {between(-4, 50), between(-4, 48)};
        std::vector<motion::Landmark> to = from;
        for (motion::Landmark& one : to) one.point = wanted.carry(one.point, 0);
        const motion::LandmarkFit fit(field.lattice, from);
        for (int turn = 0; turn < 8; ++turn) fit.apply(fit.pullsTowards(to), field.parts[0]);
        for (std::size_t i = 0; i < from.size(); ++i)
            QVERIFY(distanceMm(field.carry(from[i].point, 0), to[i].point, {}) < 0.01);
    }

    void everyFrameIsWorkedOnOnce() {
        for (const int threads : {1, 3, 40}) {
            Image<int> calls(5, 7);
            forEachFrame(5, 7, threads, [&](int slice, int phase) { ++calls(slice, phase); });
            QVERIFY(calls == Image<int>(5, 7, 1));
            VERIFY_ERROR(forEachFrame(5, 7, threads,
                                      [](int slice, int) {
                                          if (slice == 4) fail("the last slice");
                                      }),
                         "the last slice");
        }
    }

    void aCrewDoesEveryItemAndErrandOnce() {
        for (const int threads : {1, 2, 6}) {
            std::vector<int> items(9);
            std::vector<int> errands(4);
            Crew::run(
                threads,
                [&](Crew& crew) {
                    for (int loop = 0; loop < 300; ++loop) {
                        if (loop == 100) std::this_thread::sleep_for(std::chrono::milliseconds(5));
                        crew.forEach(9, [&](int i) { ++items[i]; });
                    }
                },
                4, [&](int i) { ++errands[i]; });
            const auto caller = std::this_thread::get_id();
            std::thread::id own;
            Crew::runBeside(
                threads, [&] { own = std::this_thread::get_id(); },
                [&](Crew& crew) { crew.forEach(9, [&](int i) { ++items[i]; }); });
            QVERIFY(own == caller);
            QVERIFY(items == std::vector(9, 301) && errands == std::vector(4, 1));
            VERIFY_ERROR(Crew::run(threads, {}, 3, [](int) { fail("an errand"); }), "an errand");
            VERIFY_ERROR(
                Crew::run(threads,
                          [](Crew& crew) { crew.forEach(5, [](int) { fail("an item"); }); }),
                "an item");
        }
    }
};

QTEST_GUILESS_MAIN(FastLoopsTest)
#include "fast_loops_test.moc"
