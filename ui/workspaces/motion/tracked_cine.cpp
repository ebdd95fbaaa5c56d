#include "ui/workspaces/motion/tracked_cine.hpp"

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/work/report/report.hpp"

namespace myofield::ui {
namespace {

/// The drawn contours of one frame, and its mask, largest first.
std::vector<Mask> outlinedRegions(const Document& document, int slice, int phase) {
    const Extent extent = document.stack()->pixels.extent();
    std::vector<Mask> regions;
    for (const Mark& mark : document.marks()) {
        if (mark.kind != Mark::Kind::Outline || mark.slice != slice || mark.phase != phase)
            continue;
        fillPolygon(mark.points, 1, regions.emplace_back(extent.columns, extent.rows));
    }
    const LabelVolume& mask = document.volume(Layer::Mask);
    if (!mask.empty() && countInside(mask.frame(slice, phase)) > 0) {
        // A contour within a mask was only its start.
        std::erase_if(regions, [&](const Mask& region) {
            return countInside(region) < countInside(mask.frame(slice, phase));
        });
        regions.emplace_back(mask.frame(slice, phase));
    }
    std::ranges::sort(regions,
                      [](const Mask& a, const Mask& b) { return countInside(a) > countInside(b); });
    return regions;
}

bool mostlyWithin(const Mask& inner, const Mask& outer) {
    std::size_t shared = 0;
    for (std::size_t i = 0; i < inner.size(); ++i) shared += inner[i] != 0 && outer[i] != 0;
    return shared * 10 > countInside(inner) * 9;
}

LabelVolume labelsFromOutlines(const Document& document, int phase) {
    LabelVolume labels(document.stack()->pixels.extent().onePhase());
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const std::vector<Mask> regions = outlinedRegions(document, slice, phase);
        for (auto region = regions.begin(); region != regions.end(); ++region) {
            const bool wall = std::any_of(region + 1, regions.end(), [&](const Mask& smaller) {
                return mostlyWithin(smaller, *region);
            });
            for (std::size_t i = 0; i < region->size(); ++i) {
                if ((*region)[i] != 0) labels.frame(slice).data[i] = wall ? LvMyocardium : LvCavity;
            }
        }
    }
    return countInside(labels) > 0 ? labels : LabelVolume();
}

bool measurable(const Stack& stack, const LabelVolume& labels) {
    return stack.view == CardiacView::LongAxis ||
           std::ranges::find(labels, LvMyocardium) != labels.end();
}

}  // namespace

TrackingInput trackingInput(const Document& document, const motion::Options& options,
                            bool wholeFrames) {
    const int phases = document.stack()->pixels.phases();
    if (phases < 2) fail("this stack has one phase, and motion needs a cine");
    TrackingInput input{document.solverStack(), document.edPhase(), {}, options, wholeFrames};
    input.labels = document.phaseOf(Layer::Labels, input.reference);
    if (!input.labels.empty() && input.stack->view != CardiacView::LongAxis) {
        input.measures = measure(document.work()).measures;
        LabelVolume wall = report::labelsToTrack(document.work().labels, input.measures);
        if (countInside(wall) > 0) {
            input.labels = std::move(wall);
            input.work = std::make_shared<const work::Work>(document.workForSolvers());
        }
    }
    for (int phase = 0; phase < phases && input.labels.empty(); ++phase) {
        input.labels = labelsFromOutlines(document, phase);
        if (!input.labels.empty()) input.reference = phase;
    }
    return input;
}

TrackedCine trackCine(const TrackingInput& input, const Backend& backend, RunControl& control,
                      const motion::TrackPreview& preview) {
    if (input.work && !input.wholeFrames) {
        auto tracked = report::trackWall(*input.work, input.measures, backend, control, preview)
                           .value_or(strain::TrackedStrain());
        return {input.stack, std::move(tracked.tracking), input.labels, std::move(tracked.strain)};
    }
    const Stack& stack = *input.stack;
    const Spacing spacing = stack.geometry.spacing;
    const motion::TrackRequest request =
        input.wholeFrames || input.labels.empty()
            ? motion::TrackRequest{input.reference}
            : motion::requestAround(input.labels, spacing, input.reference);
    TrackedCine cine{
        input.stack,
        motion::track(stack.pixels, spacing, request, input.options, backend, control, preview),
        input.labels};
    if (!control.cancelled() && !cine.labels.empty() && measurable(stack, cine.labels)) {
        cine.strain = strain::measure(cine.tracking, stack, cine.labels, {}, backend.threads());
    }
    return cine;
}

double meanDisagreement(const motion::Tracking& first, const motion::Tracking& second) {
    double sum = 0;
    double moving = 0;
    for (std::size_t phase = 0; phase < first.fields.size(); ++phase) {
        const motion::DenseField a = first.fields[phase].dense();
        const motion::DenseField b = second.fields[phase].dense();
        for (std::size_t i = 0; i < a.x.size(); ++i) {
            if (a.x[i] == 0 && b.x[i] == 0) continue;  // outside what was tracked
            sum += std::hypot(a.x[i] - b.x[i], a.y[i] - b.y[i]);
            ++moving;
        }
    }
    return moving > 0 ? sum / moving : 0;
}

}  // namespace myofield::ui
