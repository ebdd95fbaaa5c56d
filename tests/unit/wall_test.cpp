#include <memory>

#include "checks/conformance/conformance.hpp"
#include "core/base/contours.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/wall/steps/host_sweep.hpp"
#include "core/methods/wall/steps/ring_steps.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::wall;
using conformance::randomImage;

namespace {

std::unique_ptr<WallGrid> randomGrid(int first, int columns, int rows) {
    auto grid = std::make_unique<WallGrid>();
    const Image<float> costs = randomImage(samples, 2 * rays, rows);
    for (int ray = 0; ray < rays; ++ray) {
        std::copy_n(&costs(0, ray), samples, grid->inner[ray].begin());
        std::copy_n(&costs(0, rays + ray), samples, grid->outer[ray].begin());
    }
    grid->steps.fill(stepMm);
    grid->expectedThickness = perRay([](int ray) { return 5 + ray % 7; });
    grid->thicknessPull = 0.03F;
    grid->evenThickness = 9;
    grid->bend = 0.07F;
    grid->first = first;
    grid->columns = columns;
    grid->rows = rows;
    return grid;
}

/// The last stage's totals, with every move tried in double precision.
Image<double> naiveTotals(const WallGrid& grid) {
    Image<double> totals(grid.columns, grid.rows);
    for (int stage = 0; stage < pathStages; ++stage) {
        const Image<double> before = totals;
        const int ray = rayOfStage(stage);
        for (int cell = 0; cell < std::ssize(totals); ++cell) {
            const int x = cell % grid.columns;
            const int y = cell / grid.columns;
            double least = HUGE_VAL;
            for (int move = 0; move < 25; ++move) {
                const int dx = move % 5 - 2;
                const int dy = move / 5 - 2;
                if (!before.view().contains(x + dx, y + dy)) continue;
                least = std::min(least, before(x + dx, y + dy) + 1.0 * grid.bend * dx * dx +
                                            1.0 * taperPrice * dy * dy);
            }
            totals(x, y) = least + grid.inner[ray][grid.innerSample(x, y)] +
                           grid.outer[ray][grid.first + x] + grid.rowCost(ray, y);
        }
    }
    return totals;
}

}  // namespace

class WallTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void theSweepFindsTheCheapestWayIntoEveryCell() {
        HostTeam team;
        for (const auto& grid :
             {randomGrid(0, samples, thicknesses), randomGrid(7, nearSamples, 13),
              randomGrid(samples - nearSamples, nearSamples, thicknesses)}) {
            const Totals totals = sweep(team, *grid);
            const Image<double> wanted = naiveTotals(*grid);
            const int lastStage = (pathStages - 1) * totals.stagePitch;
            for (int y = 0; y < grid->rows; ++y) {
                for (int x = 0; x < grid->columns; ++x)
                    VERIFY_NEAR(totals.data[lastStage + y * totals.rowPitch + x], wanted(x, y),
                                1e-3);
            }
        }
    }

    void aPathPassesOverALoneCheapCell() {
        const auto grid = randomGrid(20, nearSamples, 9);
        const auto columnOn = [](int ray) { return ray < 32 ? 0 : 1; };
        for (int ray = 0; ray < rays; ++ray) grid->outer[ray][20 + columnOn(ray)] = -4;
        grid->outer[10][40] = -12;
        HostTeam team;
        Path path;
        walkBack<2, 2>(
            team, sweep(team, *grid),
            [&](int dx, int dy) { return grid->bend * dx * dx + taperPrice * dy * dy; }, path);
        for (int ray = 0; ray < rays; ++ray) QCOMPARE(path[ray].x, columnOn(ray));
    }

    void aQuantileSkipsWhatIsAbsent() {
        Image<float> values = randomImage(rays, listRows, 1, -20, 20);
        std::vector<float> present;
        for (float& value : values) {
            value = value > 12 ? absent : std::round(value * 4);
            if (value != absent) present.push_back(value);
        }
        HostTeam team;
        for (const double share : {0.0, 0.02, 0.5, 0.7, 1.0}) {
            VERIFY_NEAR(quantileOver(team, listRows, share,
                                     [&](int row, int ray) { return values(ray, row); }),
                        quantile(present, share), 0);
        }
        VERIFY_NEAR(medianOverRays(team, [](int) { return absent; }), 0, 0);
    }

    void theConvexRadiiAreThoseOfTheHull() {
        const Image<float> radii = randomImage(rays, 1, 2, -10, 40);
        const Ring ring{{5, 7}, perRay([&](int ray) { return std::max(radii[ray], 0.0F); })};
        const Ring wanted = Ring::of(convexHull(ring.contour({})), ring.centre, {});
        HostTeam team;
        PerRay hull;
        convexRadii(team, ring.radii, hull);
        for (int ray = 0; ray < rays; ++ray) VERIFY_NEAR(hull[ray], wanted.radii[ray], 1e-3);
    }

    void aRayIsThatOfTheArctangent() {
        for (int step = 0; step < 1000; ++step) {
            const double angle = 2 * std::numbers::pi * step / 1000;
            VERIFY_NEAR(rayThrough({}, {9 * std::cos(angle), 9 * std::sin(angle)}, {}),
                        rays * step / 1000.0, 2e-5);
        }
    }

    void aDepthMapHasEachPixelsDepth() {
        const Spacing spacing{1.25, 2};
        const Ring ring = Ring::circle({30, 20}, 10).about({34, 21}, spacing);
        const Image<float> depth = depthMap(ring, {15, 9, 37, 23}, spacing);
        for (int y = 0; y < depth.rows(); ++y) {
            for (int x = 0; x < depth.columns(); ++x)
                VERIFY_NEAR(depth(x, y), ring.depthOf({15.0 + x, 9.0 + y}, spacing), 1e-4);
        }
    }
};

QTEST_GUILESS_MAIN(WallTest)
#include "wall_test.moc"
