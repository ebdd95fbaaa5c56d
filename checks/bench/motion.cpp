#include "checks/bench/bench.hpp"
#include "checks/conformance/motion_fixtures.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/heart/strain/wall_tracking.hpp"

namespace myofield::bench {
namespace {

/// Times `solve`, which returns a Summary; `describe` then adds the accuracy of its last result.
template <class Solve, class Describe>
void recordMotion(const Run& run, const std::string& variant, const std::string& size, Solve solve,
                  Describe describe) {
    GpuDevice* gpu = run.backend().gpu();
    if (gpu != nullptr) gpu->takePeakBytes();
    Summary summary;
    const double seconds = run.time([&] {
        RunControl control;
        summary = solve(control);
    });
    Json extra = describe();
    extra["steps"] = summary.steps;
    if (gpu != nullptr) {
        extra["transfer_seconds"] = summary.transferSeconds;
        extra["device_mb"] = static_cast<double>(gpu->takePeakBytes()) / 1e6;
    }
    run.record(variant, size, seconds, extra);
}

/// `errorOf` gives the mean end-point error of a field.
template <class ErrorOf>
void timePair(const Run& run, const std::string& variant, const Volume<float>& fixed,
              const Volume<float>& moving, Spacing spacing, const motion::Options& options,
              ErrorOf errorOf) {
    const Extent& extent = fixed.extent();
    motion::Estimate result;
    recordMotion(
        run, variant,
        concat(extent.columns, "x", extent.rows,
               extent.slices > 1 ? concat("x", extent.slices) : ""),
        [&](RunControl& control) {
            result = motion::estimate(fixed, moving, spacing, options, run.backend(), control);
            return result.summary;
        },
        [&] {
            // A refused step leaves the error as it was, and needs no new matrix.
            std::vector<float> errors = result.errorCurve;
            const auto gains = std::unique(errors.begin(), errors.end()) - errors.begin() - 1;
            return Json::object({{"error_pixels", errorOf(result.field)},
                                 {"residual", result.errorCurve.back()},
                                 {"accepted_steps", gains}});
        });
}

void timePaperCases(const Run& run) {
    for (const int side : run.sizes({192, 512})) {
        const study::Phantom phantom = study::makePhantom({.size = side, .slices = 1, .phases = 3});
        const int systole = phantom.heart.esPhase();
        const Volume<float>& cine = phantom.stack->pixels;
        const auto time = [&](const std::string& variant, const motion::Options& options) {
            timePair(run, variant, cine.copyOfPhase(0), cine.copyOfPhase(systole),
                     phantom.stack->geometry.spacing, options, [&](const motion::Field& field) {
                         return conformance::myocardialError(phantom, field, 0, systole);
                     });
        };
        // No tolerance, so that all 100 iterations are taken.
        motion::Options options{.form = motion::Form::Published,
                                .nodes = side == 512 ? 24 : 12,
                                .iterations = 100,
                                .tolerance = 0};
        time("published-lm", options);
        options.optimizer = motion::Optimizer::GaussNewton;
        time("published-gn", options);
        time("default", {});
    }
}

void timeVolumes(const Run& run) {
    for (const int side : run.sizes({64, 128})) {
        const conformance::KnownMotion known{{side, side, side}, 4, 1, true, 2};
        timePair(run, "default", known.fixed(), known.moving(), {1.4, 1.4, 1.4}, {},
                 [&](const motion::Field& field) { return known.errorOf(field); });
    }
}

void timeCine(const Run& run) {
    for (const int side : run.sizes({128, 256})) {
        const study::Phantom phantom = study::makePhantom({.size = side});
        const Stack& stack = *phantom.stack;
        const LabelVolume labels = phantom.labels.copyOfPhase(0);
        const std::string size =
            concat(side, "x", side, "x", stack.pixels.slices(), "x", stack.pixels.phases());
        const int systole = phantom.heart.esPhase();
        const study::TrueStrain truth = phantom.heart.strain(systole);
        strain::TrackedStrain result;
        const auto errorsOf = [&](const strain::Strain& found) {
            return Json::object(
                {{"error_pixels", conformance::myocardialError(
                                      phantom, result.tracking.fields[systole], 0, systole)},
                 {"gcs_error", found.circumferential.peak - truth.circumferentialPercent},
                 {"grs_error", found.radial.peak - truth.radialPercent}});
        };

        const auto timeTracking = [&](const Run& on, const std::string& variant,
                                      const motion::TrackRequest& request) {
            recordMotion(
                on, variant, size,
                [&](RunControl& control) {
                    result.tracking = motion::track(stack.pixels, stack.geometry.spacing, request,
                                                    {}, on.backend(), control);
                    return result.tracking.summary;
                },
                [&] { return errorsOf(strain::measure(result.tracking, stack, labels)); });
        };

        const motion::TrackRequest heart = motion::requestAround(labels, stack.geometry.spacing, 0);
        timeTracking(run, "whole-frames", {});
        timeTracking(run, "heart", heart);
        if (run.backend().gpu() == nullptr && run.backend().threads() > 1 && side == 256) {
            const Run alone = run.on(Backend::cpu(1));
            timeTracking(alone, "whole-frames-1-thread", {});
            timeTracking(alone, "heart-1-thread", heart);
        }
        recordMotion(
            run, "heart-with-strain", size,
            [&](RunControl& control) {
                result =
                    strain::trackAndMeasure(stack, phantom.labels, {}, {}, run.backend(), control);
                return result.tracking.summary;
            },
            [&] { return errorsOf(result.strain); });
    }
}

const Add motionPair({"motion-pair",
                      "One pair of images: the paper's two cases, and the default form",
                      timePaperCases, true});
const Add motionVolume({"motion-volume", "One pair of volumes, in 3D", timeVolumes});
const Add motionCine({"motion-cine", "Tracking the phantom's 12 slices through 20 phases", timeCine,
                      true});

}  // namespace
}  // namespace myofield::bench
