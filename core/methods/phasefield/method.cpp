#include <algorithm>

#include "core/base/masks.hpp"
#include "core/base/registry.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/forcing_targets.hpp"
#include "core/methods/segment/air.hpp"

namespace myofield::phasefield {
namespace {

/// A run to a stop time has not converged: the paper's constant forcing never lets the front rest.
void reportStopTime(const Options& options, SegmentationResult& result) {
    if (options.target != Target::Paper || result.summary.outcome != Outcome::Converged) return;
    result.summary.outcome = Outcome::LimitReached;
    result.summary.warnings.push_back(concat(
        "the front was stopped at the stop time of ", options.stopTime,
        ", not at rest: with the paper's constant forcing, the result depends on that time"));
}

SegmentationResult evolveSlices(const SegmentationRequest& request, const Options& options,
                                const Backend& backend, RunControl& control,
                                const SegmentationPreview& preview) {
    const Volume<float>& pixels = request.stack->pixels;
    const Spacing spacing = request.stack->geometry.spacing;
    const std::vector<int> slices = seededSlices(request);

    std::vector<SliceHints> hints(slices.size());
    std::vector<Region> regions(slices.size());
    std::vector<Problem> problems(slices.size());
    std::vector<std::uint8_t> unsupported(slices.size());
    parallelFor(static_cast<int>(slices.size()), backend.threads(), [&](int i) {
        hints[i] = hintsFor(request, slices[i]);
        const wall::Slice slice{pixels.frame(slices[i], request.phase), spacing};
        Patch patch = request.proposed && options.target != Target::Paper
                          ? proposalPatch(slice, hints[i])
                          : patchFor(slice, hints[i], options);
        regions[i] = patch.region;
        unsupported[i] = patch.unsupported;
        problems[i] = std::move(patch.problem);
    });

    const auto frameOf = [&](const std::vector<Image<float>>& fields, long steps) {
        SegmentationFrame frame{ByteField(pixels.extent().onePhase()), slices, steps};
        for (std::size_t i = 0; i < fields.size(); ++i) {
            Image<float> field = fields[i];
            stampStrokes(field, hints[i], regions[i]);
            frame.field.paste(field, slices[i], regions[i].x, regions[i].y);
        }
        return frame;
    };
    FieldPreview show;
    if (preview) show = [&](const auto& fields, long steps) { preview(frameOf(fields, steps)); };
    const Evolved evolved =
        evolve(problems, evolutionFor(pixels.columns(), pixels.rows(), spacing, options), backend,
               control, show);

    SegmentationResult result{frameOf(evolved.fields, evolved.summary.steps), evolved.summary};
    for (const int slice : slices) {
        if (!control.cancelled() && countInside(threshold(result.frame.field.frame(slice))) == 0) {
            result.summary.warnings.push_back("nothing was found around the seed in " +
                                              sliceName(slice, pixels.extent()));
        }
    }
    for (std::size_t i = 0; i < slices.size(); ++i) {
        if (unsupported[i] == 0) continue;
        result.summary.warnings.push_back(concat(
            "the image shows no clear border at the outline in ",
            sliceName(slices[i], pixels.extent()), ", so the contour stayed near what was drawn"));
    }
    reportStopTime(options, result);
    return result;
}

SegmentationResult segmentSlices(const SegmentationRequest& request, const ParameterSet& values,
                                 const Backend& backend, RunControl& control,
                                 const SegmentationPreview& preview) {
    const RunTimer timer(backend, control);
    validate(request);
    const Options options = parameters().toOptions(values);
    const bool seeksBlood = options.target == Target::LvCavity && !request.proposed;
    SegmentationResult result =
        solveOutsideAir(request, seeksBlood ? Sought::Blood : Sought::AnyRegion,
                        [&](const SegmentationRequest& asked) {
                            return evolveSlices(asked, options, backend, control, preview);
                        });
    timer.stamp(result.summary);
    return result;
}

const Registry<SegmentationMethod>::Add phaseFieldMethod(
    {"phase-field", "Phase field",
     "Grows from a seed to the wall of the LV cavity, or over any even region, slice by slice.",
     parameters().defaults(), segmentSlices, true});

}  // namespace
}  // namespace myofield::phasefield
