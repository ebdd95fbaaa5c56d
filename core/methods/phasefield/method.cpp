#include <algorithm>

#include "core/base/masks.hpp"
#include "core/base/registry.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/forcing_targets.hpp"
#include "core/methods/segment/segmentation.hpp"

namespace myofield::phasefield {
namespace {

SegmentationResult segmentSlices(const SegmentationRequest& request, const ParameterSet& values,
                                 const Backend& backend, RunControl& control,
                                 const SegmentationPreview& preview) {
    const RunTimer timer(backend, control);
    validate(request);
    const Options options = parameters().toOptions(values);
    const Volume<float>& pixels = request.stack->pixels;
    const Spacing spacing = request.stack->geometry.spacing;
    const std::vector<int> slices = seededSlices(request);

    std::vector<SliceHints> hints(slices.size());
    std::vector<Region> regions(slices.size());
    std::vector<Problem> problems(slices.size());
    parallelFor(static_cast<int>(slices.size()), backend.threads(), [&](int i) {
        hints[i] = hintsFor(request, slices[i]);
        Patch patch =
            patchFor({pixels.frame(slices[i], request.phase), spacing}, hints[i], options);
        regions[i] = patch.region;
        problems[i] = std::move(patch.problem);
    });

    const auto frameOf = [&](const std::vector<Image<float>>& fields, long steps) {
        SegmentationFrame frame{Volume<float>(pixels.extent().onePhase()), slices, steps};
        for (std::size_t i = 0; i < fields.size(); ++i) {
            Image<float> field = fields[i];
            for (float& value : field) value = std::clamp(value, 0.0F, 1.0F);
            stampStrokes(field, hints[i], regions[i]);
            paste(field, regions[i].x, regions[i].y, frame.field.frame(slices[i]));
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
            result.summary.warnings.push_back(
                concat("nothing was found around the seed in slice ", slice));
        }
    }
    timer.stamp(result.summary);
    return result;
}

const Registry<SegmentationMethod>::Add phaseFieldMethod(
    {"phase-field", "Phase field",
     "Grows from a seed to the wall of the LV cavity, or over any even region, slice by slice.",
     parameters().defaults(), segmentSlices, true});

}  // namespace
}  // namespace myofield::phasefield
