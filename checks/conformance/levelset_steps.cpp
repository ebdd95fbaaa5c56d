#include "checks/conformance/conformance.hpp"
#include "core/base/masks.hpp"
#include "core/methods/levelset/tuning.hpp"

// Single steps of the level set's kernels, against plain loops in double precision.
namespace myofield::conformance {
namespace {

using namespace levelset;
using Offset = std::array<int, 3>;

const std::array<Extent, 5> levelSetSizes{
    {awkwardSizes[0], awkwardSizes[1], awkwardSizes[2], {19, 14, 11}, {16, 9, 7}}};

/// Random intensities and a random start, a few steps on, so that phi takes all kinds of values.
struct RoughEvolution {
    RoughEvolution(const Backend& backend, Extent size, Form form, Variant variant)
        : extent(size),
          image(randomImage(size.columns, size.rows * size.slices, 1)),
          problem{{image.data(), size}, {1, 1.25, 2}},
          step(stepRuleFor(problem, {.form = form})),
          kernels(backend.kernels<Kernels>()) {
        drive.smoothing = {0.25F, 0.2F, 0.1F};
        drive.window = {0.55F, 0.15F};
        drive.ramp = 0.1F;
        drive.shading = {.scale = {0.01F, 0.01F, 0.1F}, .lowest = 0.5F, .highest = 1.2F};
        drive.shading.coefficients[1] = 0.1F;   // z
        drive.shading.coefficients[13] = 0.2F;  // x y
        appendRuns(threshold(randomImage(size.columns, size.rows * size.slices, 2), 0.9F), 0,
                   problem.start);
        kernels->load(problem.image, {}, {});
        kernels->begin(problem.start);
        kernels->tune(drive, step, variant);
        kernels->advance(3, {});
    }

    Volume<Phi> phi() const {
        Volume<Phi> values(extent);
        kernels->readPhi(values);
        Volume<Phi> again(extent);
        kernels->readPhiOntoZeros(again);
        expect(again == values, "the two ways to read phi differ");
        return values;
    }
    LabelVolume active() const {
        LabelVolume values(extent);
        kernels->readActive(values);
        return values;
    }

    Extent extent;
    Image<float> image;
    Problem problem;
    DriveRule drive;
    StepRule step;
    std::unique_ptr<Kernels> kernels;
};

template <class Visit>
void forEachVoxelOf(const Extent& extent, Visit&& visit) {
    for (int z = 0; z < extent.slices; ++z) {
        for (int y = 0; y < extent.rows; ++y) {
            for (int x = 0; x < extent.columns; ++x) visit(x, y, z);
        }
    }
}

double plainDrive(const RoughEvolution& run, int x, int y, int z) {
    const auto tap = [](int d, double w) { return d == 1 ? 1 - 2 * w : w; };
    double smoothed = 0;
    forEachVoxelOf({3, 3, 3}, [&](int i, int j, int k) {
        smoothed += tap(i, 0.25) * tap(j, 0.2) * tap(k, 0.1) *
                    run.problem.image(x + i - 1, y + j - 1, z + k - 1);
    });
    const double gain = std::min(1 + 0.01 * z + 0.2e-4 * x * y, 1.2);
    return std::clamp((0.15 - std::abs(smoothed / gain - 0.55)) / 0.1, -1.0, 1.0);
}

struct PlainStep {
    double change = 0;
    double slope = 0;
};

PlainStep plainStep(const StepRule& rule, const VolumeView<Phi>& phi, Voxel v, double drive) {
    const std::array<double, 3> h{rule.inverseSpacing.x, rule.inverseSpacing.y,
                                  rule.inverseSpacing.z};
    const auto at = [&](int a, int alongA, int b = 0, int alongB = 0) -> double {
        Offset d{};
        d[a] += alongA;
        d[b] += alongB;
        return phi(v.x + d[0], v.y + d[1], v.z + d[2]);
    };
    const double centre = at(0, 0);
    double laplacian = 0;
    double alongNormal = 0;
    double squaredGradient = 0;
    double squaredSlope = 0;
    for (int a = 0; a < 3; ++a) {
        const double first = (at(a, 1) - at(a, -1)) / 2 * h[a];
        const double second = (at(a, 1) - 2 * centre + at(a, -1)) * h[a] * h[a];
        laplacian += second;
        squaredGradient += first * first;
        for (int b = 0; b < 3; ++b) {
            const double mixed =
                (at(a, 1, b, 1) - at(a, 1, b, -1) - at(a, -1, b, 1) + at(a, -1, b, -1)) / 4;
            alongNormal +=
                first * (a == b ? second : mixed * h[a] * h[b]) * (at(b, 1) - at(b, -1)) / 2 * h[b];
        }
        const double highest = std::max({at(a, -1), centre, at(a, 1)});
        const double lowest = std::min({at(a, -1), centre, at(a, 1)});
        const double upwind = drive > 0 ? highest - centre : centre - lowest;
        const double ofSign = lowest < 127.5 && highest > 127.5 ? 127.5 : 0;
        squaredSlope += std::pow((rule.published ? upwind : ofSign) * h[a], 2);
    }
    const double curvature = laplacian - (alongNormal + laplacian / 8) / (squaredGradient + 0.25);
    const double slope = std::sqrt(squaredSlope);
    return {rule.curvatureRate * curvature + rule.driveRate * drive * slope, slope};
}

void checkOneStep(const Backend& backend, Form form) {
    constexpr double rounding = 2;  // of the drive to a byte, and of phi
    for (const Extent& extent : levelSetSizes) {
        const RoughEvolution run(backend, extent, form, Variant::Dense);
        const Volume<Phi> before = run.phi();
        run.kernels->advance(1, {});
        const Volume<Phi> after = run.phi();
        forEachVoxelOf(extent, [&](int x, int y, int z) {
            const double phi = before(x, y, z);
            const auto [change, slope] =
                plainStep(run.step, {before.data(), extent}, {x, y, z}, plainDrive(run, x, y, z));
            const double still =
                run.step.stillRate * std::max(slope, run.step.published ? 127.5 : 0);
            double wanted = std::clamp(phi + change, 0.0, 255.0);
            if (form == Form::Robust && slope == 0) {
                wanted = phi > 127.5 ? 255 : 0;
            } else if (after(x, y, z) == phi && std::abs(change) < still + 1) {
                wanted = phi;
            }
            if (std::abs(after(x, y, z) - wanted) <= rounding) return;
            expectNear(after(x, y, z), wanted, rounding,
                       concat("phi at ", x, ",", y, ",", z, " of ", toText(extent)));
        });
    }
}

/// Whether `marked` holds for a voxel within that city-block distance.
template <class Marked>
bool anyWithin(const Extent& extent, Voxel v, int reach, const Marked& marked) {
    bool found = false;
    const int side = 2 * reach + 1;
    forEachVoxelOf({side, side, side}, [&](int i, int j, int k) {
        const Voxel other{v.x + i - reach, v.y + j - reach, v.z + k - reach};
        if (std::abs(i - reach) + std::abs(j - reach) + std::abs(k - reach) > reach) return;
        found = found || (VolumeView<Phi>{nullptr, extent}.contains(other) && marked(other));
    });
    return found;
}

void checkList(const Backend& backend, Variant variant) {
    for (const Extent& extent : {levelSetSizes[1], levelSetSizes[3], levelSetSizes[4]}) {
        const RoughEvolution run(backend, extent, Form::Published, variant);
        run.kernels->advance(20, {});
        const Volume<Phi> before = run.phi();
        const LabelVolume listed = run.active();
        const StepCount count = run.kernels->advance(1, {}).at(0);
        const Volume<Phi> after = run.phi();
        const LabelVolume next = run.active();
        expectNear(count.updated, countInside(listed), 0, "the count of updates");

        const auto changed = [&](Voxel v) { return before(v.x, v.y, v.z) != after(v.x, v.y, v.z); };
        const auto inside = [&](Voxel v) { return before(v.x, v.y, v.z) > 127; };
        const auto atContour = [&](Voxel v) {
            return listed(v.x, v.y, v.z) != 0 &&
                   anyWithin(extent, v, 1, [&](Voxel other) { return inside(other) != inside(v); });
        };
        StepCount plain;
        forEachVoxelOf(extent, [&](int x, int y, int z) {
            const Voxel v{x, y, z};
            plain.changed += changed(v);
            plain.gained += (after(x, y, z) > 127) - inside(v);
            expect(listed(x, y, z) != 0 || !changed(v), "a voxel outside the list changed");
            const bool wanted = variant == Variant::Sparse
                                    ? anyWithin(extent, v, 1, changed)
                                    : changed(v) || anyWithin(extent, v, 2, atContour);
            expect(wanted == (next(x, y, z) != 0), "the list is wrong at ", x, ",", y, ",", z);
        });
        expect(plain.changed > 0, "nothing moved");
        expectNear(count.changed, plain.changed, 0, "the count of changes");
        expectNear(count.gained, plain.gained, 0, "the gain in volume");
    }
}

/// Every voxel is active: many for each thread of a GPU.
void checkCrowdedList(const Backend& backend) {
    const Volume<float> image({161, 127, 67});
    Problem problem{{image.data(), image.extent()}};
    for (std::uint32_t i = 0; i < image.size(); i += 2) problem.start.push_back({i, 1});
    const auto afterOneStep = [&](Variant variant) {
        const auto kernels = backend.kernels<Kernels>();
        kernels->load(problem.image, {}, {});
        kernels->begin(problem.start);
        kernels->tune({}, stepRuleFor(problem, {}), variant);
        expectNear(kernels->advance(1, {}).at(0).updated, image.size(), 0, "the count of updates");
        Volume<Phi> phi(image.extent());
        kernels->readPhi(phi);
        return phi;
    };
    expect(afterOneStep(Variant::Sparse) == afterOneStep(Variant::Dense),
           "the sparse step differs from the dense one");
}

const Add levelSetCrowdedList({"level-set/crowded-list", checkCrowdedList});
const Add levelSetRobustStep({"level-set/robust-step",
                              [](const Backend& backend) { checkOneStep(backend, Form::Robust); }});
const Add levelSetPublishedStep({"level-set/published-step", [](const Backend& backend) {
                                     checkOneStep(backend, Form::Published);
                                 }});
const Add levelSetActiveList({"level-set/active-list",
                              [](const Backend& backend) { checkList(backend, Variant::Sparse); }});
const Add levelSetNarrowBand({"level-set/narrow-band", [](const Backend& backend) {
                                  checkList(backend, Variant::NarrowBand);
                              }});

}  // namespace
}  // namespace myofield::conformance
