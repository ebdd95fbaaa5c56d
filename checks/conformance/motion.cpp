#include "checks/conformance/conformance.hpp"
#include "checks/conformance/motion_fixtures.hpp"
#include "core/methods/motion/maps.hpp"
#include "core/methods/motion/tracking.hpp"

namespace myofield::conformance {
namespace {

constexpr Spacing cubicVoxels{1.5, 1.5, 1.5};
constexpr Spacing thickSlices{1.4, 1.7, 8};

motion::Estimate estimateKnown(const KnownMotion& known, const motion::Options& options,
                               const Backend& backend, Spacing spacing = thickSlices) {
    RunControl control;
    return motion::estimate(known.fixed(), known.moving(), spacing, options, backend, control);
}

void expectStill(const motion::Estimate& result, const std::string& what) {
    const motion::DenseField dense = result.field.dense();
    for (const Volume<float>* shifts : {&dense.x, &dense.y, &dense.z}) {
        expectAllNear(*shifts, std::vector<float>(shifts->size()), 0, what);
    }
    for (const float error : result.errorCurve)
        expect(std::isfinite(error), what, " has a NaN in its curve");
}

const Add knownWarp(
    {"motion/recovers-a-twisting-field", [](const Backend& backend) {
         // Batches whose matrices fit a GPU's shared memory and do not, and one pair large enough
         // to be shared out.
         for (const Extent extent : {Extent{37, 53, 3}, Extent{161, 131, 2}, Extent{257, 229}}) {
             const KnownMotion known{extent, 2.5};
             for (const auto optimizer :
                  {motion::Optimizer::LevenbergMarquardt, motion::Optimizer::GaussNewton}) {
                 const motion::Estimate result =
                     estimateKnown(known, {.optimizer = optimizer, .smoothness = 0.002}, backend);
                 expectAtMost(known.errorOf(result.field), 0.15, "the error at " + toText(extent));
                 expectAtMost(result.errorCurve.back(), 0.5, "the end of the error curve");
             }
         }
     }});

const Add knownPotential(
    {"motion/published-form-recovers-a-gradient-field", [](const Backend& backend) {
         KnownMotion known{{67, 53}, 2, 0};
         for (const auto optimizer :
              {motion::Optimizer::LevenbergMarquardt, motion::Optimizer::GaussNewton}) {
             const motion::Options options{.form = motion::Form::Published,
                                           .optimizer = optimizer,
                                           .nodes = 10,
                                           .iterations = 8};
             expectAtMost(known.errorOf(estimateKnown(known, options, backend, cubicVoxels).field),
                          0.2, "the error");
         }
     }});

const Add knownVolume(
    {"motion/recovers-a-field-in-3d", [](const Backend& backend) {
         const KnownMotion known{{37, 29, 23}, 2, 1, true};
         for (const double latticeMm : {9.0, 3.5}) {
             const motion::Estimate result = estimateKnown(
                 known, {.latticeMm = latticeMm, .smoothness = 0.002, .levels = 2, .iterations = 4},
                 backend, cubicVoxels);
             expect(result.field.lattice.dimensions == 3, "cubic voxels were solved in plane");
             expectAtMost(known.errorOf(result.field), 0.25, "the error");
         }
     }});

const Add foldBarrier(
    {"motion/a-shrinking-ball-does-not-fold-the-field", [](const Backend& backend) {
         RunControl control;
         for (const Extent extent : {Extent{53, 47}, Extent{27, 25, 23}}) {
             const auto ball = [&](double radius) {
                 Volume<float> volume(extent);
                 KnownMotion{extent}.forVoxels([&](int x, int y, int z) {
                     const double distance =
                         std::hypot(x - extent.columns / 2.0, y - extent.rows / 2.0,
                                    z - (extent.slices - 1) / 2.0);
                     volume(x, y, z) =
                         static_cast<float>(1 / (1 + std::exp(2 * (distance - radius))));
                 });
                 return volume;
             };
             const motion::Field field =
                 motion::estimate(ball(9), ball(extent.slices > 1 ? 4.5 : 2.5), cubicVoxels, {},
                                  backend, control)
                     .field;
             expectAtMost(
                 field.at({extent.columns / 2.0 + 9, extent.rows / 2.0}, extent.slices / 2).x, -3,
                 "the rim's shift");
             expectNear(foldedShare(field), 0, 0, "the folded share at " + toText(extent));
         }
     }});

const Add noMotion(
    {"motion/identical-or-uniform-images-do-not-move", [](const Backend& backend) {
         RunControl control;
         for (const Extent extent :
              {awkwardSizes[0], awkwardSizes[1], Extent{1, 9}, Extent{9, 2, 3}}) {
             const Volume<float> image = KnownMotion{extent}.moving();
             const Volume<float> flat(extent, 7);
             for (const auto form : {motion::Form::Default, motion::Form::Published}) {
                 const auto between = [&](const Volume<float>& a, const Volume<float>& b) {
                     return motion::estimate(a, b, cubicVoxels, {.form = form}, backend, control);
                 };
                 expectStill(between(image, image), "the field of identical images");
                 expectStill(between(flat, Volume<float>(extent, 9)),
                             "the field of uniform images");
                 expectStill(between(flat, image), "the field to a uniform image");
             }
         }
     }});

const Add watching({"motion/previews-do-not-change-the-field", [](const Backend& backend) {
                        const KnownMotion known{{37, 53, 2}};
                        RunControl control;
                        control.setWatchInterval(1e-6);
                        int previews = 0;
                        const motion::Estimate watched = motion::estimate(
                            known.fixed(), known.moving(), thickSlices, {}, backend, control,
                            [&](const motion::Estimate& now) {
                                ++previews;
                                expectAtMost(known.errorOf(now.field), 1.5, "a preview's error");
                            });
                        const motion::Estimate plain = estimateKnown(known, {}, backend);
                        expectAtLeast(previews, 5, "the previews");
                        expect(
                            watched.field == plain.field && watched.errorCurve == plain.errorCurve,
                            "the watched run differs");
                    }});

const Add phantomTracking({"motion/tracks-the-phantom", [](const Backend& backend) {
                               const study::Phantom phantom =
                                   study::makePhantom({.size = 96, .slices = 1, .phases = 8});
                               const LabelVolume labels = phantom.labels.copyOfPhase(2);
                               const Spacing spacing = phantom.stack->geometry.spacing;
                               RunControl control;
                               const motion::Tracking tracking = motion::track(
                                   phantom.stack->pixels, spacing,
                                   motion::requestAround(labels, spacing, 2), {}, backend, control);
                               for (int phase = 0; phase < 8; ++phase) {
                                   expectAtMost(
                                       myocardialError(phantom, tracking.fields[phase], 2, phase),
                                       0.5, concat("the error in phase ", phase));
                               }
                           }});

}  // namespace
}  // namespace myofield::conformance
