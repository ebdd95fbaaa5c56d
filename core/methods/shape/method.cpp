#include "core/methods/shape/method.hpp"

#include <algorithm>

#include "core/base/masks.hpp"
#include "core/base/registry.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/segment/air.hpp"
#include "core/methods/shape/target.hpp"

namespace myofield::shape {
namespace {

/// The problems of all seeded slices, as one batch.
struct SeededProblems {
    struct Object {
        int slice = 0;
        std::size_t problem = 0;           ///< its Reading's own
        std::optional<ImagePoint> anchor;  ///< if the joined one follows it
    };

    std::vector<int> slices;
    std::vector<SliceHints> hints;  ///< for each of `slices`
    std::vector<Problem> problems;
    std::vector<Object> objects;
};

SeededProblems seededProblems(const SegmentationRequest& request, Build build,
                              const Backend& backend) {
    const int threads = backend.threads();
    SeededProblems seeded{.slices = seededSlices(request)};
    const auto count = static_cast<int>(seeded.slices.size());
    seeded.hints.resize(count);
    std::vector<std::vector<Reading>> readings(count);
    // With few slices, the CPU's threads are better spent within each.
    parallelFor(count, count < threads / 2 && backend.gpu() == nullptr ? 1 : threads, [&](int i) {
        seeded.hints[i] = hintsFor(request, seeded.slices[i]);
        const Spacing spacing = request.stack->geometry.spacing;
        if (!request.proposed) {
            readings[i] = readSeeds(request.stack->pixels.frame(seeded.slices[i], request.phase),
                                    spacing, seeded.hints[i], build, backend);
        } else if (const Mask target = threshold(seeded.hints[i].probability);
                   countInside(target) > 1) {
            readings[i].push_back({problemOfMask(target, spacing)});
        }
    });
    for (int i = 0; i < count; ++i) {
        for (Reading& reading : readings[i]) {
            seeded.objects.push_back({seeded.slices[i], seeded.problems.size()});
            seeded.problems.push_back(std::move(reading.own));
            if (!reading.joined) continue;
            seeded.objects.back().anchor = reading.anchor;
            seeded.problems.push_back(std::move(*reading.joined));
        }
    }
    return seeded;
}

/// One fit for each object.
std::vector<Fit> chosenFits(const SeededProblems& seeded, const ModelSet& models,
                            const std::vector<Fit>& fits) {
    std::vector<Fit> chosen;
    chosen.reserve(seeded.objects.size());
    for (const SeededProblems::Object& object : seeded.objects) {
        Fit& fit = chosen.emplace_back(fits[object.problem]);
        if (!object.anchor) continue;
        const Fit& joined = fits[object.problem + 1];
        const long evaluations = fit.evaluations + joined.evaluations;
        const Spacing spacing = seeded.problems[object.problem].spacing;
        if (joined.energy < fit.energy &&
            models.holds(joined.weights, joined.pose, *object.anchor, spacing))
            fit = joined;
        fit.evaluations = evaluations;
    }
    return chosen;
}

/// The field falls from 1 to 0 over two pixels. A prior of 0 and the user's strokes overrule the
/// shape.
SegmentationFrame frameOfFits(const Stack& stack, const SeededProblems& seeded,
                              const ModelSet& models, const std::vector<Fit>& fits, long steps,
                              int threads) {
    const Spacing spacing = stack.geometry.spacing;
    const auto perMm = static_cast<float>(1 / (spacing.x + spacing.y));
    SegmentationFrame frame{ByteField(stack.pixels.extent().onePhase()), seeded.slices, steps};
    parallelFor(static_cast<int>(seeded.slices.size()), threads, [&](int index) {
        Image<float> values(stack.pixels.columns(), stack.pixels.rows());
        const ImageView<float> field = values.view();
        for (std::size_t p = 0; p < fits.size(); ++p) {
            if (seeded.objects[p].slice != seeded.slices[index]) continue;
            const Image<float> distance =
                models.place(fits[p].weights, fits[p].pose, field.columns, field.rows, spacing);
            for (std::size_t i = 0; i < field.size(); ++i) {
                field.data[i] = std::clamp(0.5F + perMm * distance[i], field.data[i], 1.0F);
            }
        }
        const SliceHints& hints = seeded.hints[index];
        for (std::size_t i = 0; i < hints.probability.size(); ++i) {
            if (hints.probability[i] <= 0) field.data[i] = 0;
        }
        for (std::size_t i = 0; i < hints.grow.size(); ++i) {
            if (hints.grow[i] != 0) field.data[i] = 1;
        }
        for (std::size_t i = 0; i < hints.keepOut.size(); ++i) {
            if (hints.keepOut[i] != 0) field.data[i] = 0;
        }
        frame.field.paste(values, seeded.slices[index]);
    });
    return frame;
}

Json describeFit(const Fit& fit, int slice) {
    return Json::object({{"slice", slice},
                         {"centre", Json::array({fit.pose.centre.x, fit.pose.centre.y})},
                         {"radii_mm", Json::array({fit.pose.radiusXMm, fit.pose.radiusYMm})},
                         {"angle_degrees", fit.pose.angle * 180 / std::numbers::pi},
                         {"weights", fit.weights},
                         {"energy", fit.energy},
                         {"evaluations", fit.evaluations}});
}

void addWarnings(const SeededProblems& seeded, const Extent& extent, const Options& options,
                 Fitted& fitted) {
    constexpr double poorEnergy = 0.42;
    std::vector<std::string>& warnings = fitted.summary.warnings;
    for (const int slice : seeded.slices) {
        const auto inSlice = [slice](const auto& object) { return object.slice == slice; };
        if (std::any_of(seeded.objects.begin(), seeded.objects.end(), inSlice)) continue;
        warnings.push_back(concat(sliceName(slice, extent),
                                  " has no shape: its seed lies in no region that "
                                  "stands out from its surroundings"));
    }
    if (fitted.summary.outcome != Outcome::Converged || options.form != Form::Default) return;
    for (std::size_t p = 0; p < fitted.fits.size(); ++p) {
        if (fitted.fits[p].energy < poorEnergy) continue;
        warnings.push_back(concat("the shapes match the image poorly on ",
                                  sliceName(seeded.objects[p].slice, extent),
                                  ": check the seed and the choice of shapes"));
    }
}

SegmentationResult fitSlices(const SegmentationRequest& request, const MethodOptions& options,
                             const Backend& backend, RunControl& control,
                             const SegmentationPreview& preview) {
    std::optional<ModelSet> own;
    if (!request.shapeLibrary.empty())
        own.emplace(readLibrary(request.shapeLibrary), backend.threads());
    const ModelSet& models = own ? *own : ModelSet::generated(options.models, backend.threads());
    const SeededProblems seeded = seededProblems(request, models.build(), backend);
    if (seeded.problems.empty()) {
        fail(
            "there is nothing to fit a shape to: no seed lies in a region that stands out from "
            "its surroundings");
    }
    const auto frameOf = [&](const std::vector<Fit>& fits, long steps) {
        return frameOfFits(*request.stack, seeded, models, fits, steps, backend.threads());
    };
    FitPreview showBest;
    if (preview) {
        showBest = [&](const std::vector<Fit>& best, long steps) {
            preview(frameOf(chosenFits(seeded, models, best), steps));
        };
    }
    Fitted fitted = fit(seeded.problems, models, options, backend, control, showBest);
    fitted.fits = chosenFits(seeded, models, fitted.fits);
    addWarnings(seeded, request.stack->pixels.extent(), options, fitted);

    SegmentationResult result{frameOf(fitted.fits, fitted.summary.steps), fitted.summary};
    Json fits = Json::array();
    for (std::size_t p = 0; p < fitted.fits.size(); ++p) {
        fits.push_back(describeFit(fitted.fits[p], seeded.objects[p].slice));
    }
    result.details["fits"] = fits;
    return result;
}

SegmentationResult segmentByShape(const SegmentationRequest& request,
                                  const ParameterSet& parameters, const Backend& backend,
                                  RunControl& control, const SegmentationPreview& preview) {
    const RunTimer timer(backend, control);
    validate(request);
    const MethodOptions options = methodParameters().toOptions(parameters);
    SegmentationResult result =
        solveOutsideAir(request, Sought::AnyRegion, [&](const SegmentationRequest& asked) {
            return fitSlices(asked, options, backend, control, preview);
        });
    timer.stamp(result.summary);
    return result;
}

const Registry<SegmentationMethod>::Add shapePrior({
    .name = std::string(methodName),
    .title = "Shape prior",
    .help = "Fits a blend of example shapes, so it bridges gaps in a wall and ignores clutter",
    .parameters = methodParameters().defaults(),
    .solve = segmentByShape,
    .sliceBySlice = true,
});

}  // namespace

const ParameterTable<MethodOptions>& methodParameters() {
    static const auto table = withFitParameters(ParameterTable<MethodOptions>().add(
        &MethodOptions::models, {.name = "models",
                                 .label = "Shapes",
                                 .help = "The generated set to fit, unless a library is given",
                                 .choices = {"lv-cavity", "myocardium", "rv-cavity"}}));
    return table;
}

}  // namespace myofield::shape
