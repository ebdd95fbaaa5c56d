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
    TrackingInput input{.stack = document.solverStack(), .options = options};
    strain::Request& request = input.request;
    request.reference = document.edPhase();
    request.wall = document.phaseOf(Layer::Labels, request.reference);
    if (!request.wall.empty() && input.stack->view != CardiacView::LongAxis) {
        const work::Work& work = document.work();
        const work::Figures figures = measure(work);
        strain::Request reported = report::strainRequest(work, figures.measures);
        if (countInside(reported.wall) > 0) {
            request = std::move(reported);
            input.guide = work.labels;
            input.unusable = report::unusableText(figures);
        }
    }
    for (int phase = 0; phase < phases && request.wall.empty(); ++phase) {
        request.wall = labelsFromOutlines(document, phase);
        if (!request.wall.empty()) request.reference = phase;
    }
    request.excludedSlices = document.work().settings.noStrainSlices;
    request.wholeFrames = wholeFrames;
    return input;
}

TrackedCine trackCine(const TrackingInput& input, const Backend& backend, RunControl& control,
                      const motion::TrackPreview& preview) {
    const Stack& stack = *input.stack;
    const strain::Request& request = input.request;
    if (!request.wall.empty() && measurable(stack, request.wall)) {
        auto [tracking, labels, strain] = strain::trackAndMeasure(
            stack, input.guide, request, input.options, backend, control, preview);
        if (!input.unusable.empty())
            strain.warnings.insert(strain.warnings.begin(), "the figures are " + input.unusable);
        return {input.stack, std::move(tracking), std::move(labels), std::move(strain), input};
    }
    const Spacing spacing = stack.geometry.spacing;
    const motion::TrackRequest where =
        request.wholeFrames || request.wall.empty()
            ? motion::TrackRequest{request.reference}
            : motion::requestAround(request.wall, spacing, request.reference);
    return {input.stack,
            motion::track(stack.pixels, spacing, where, input.options, backend, control, preview),
            request.wall,
            {},
            input};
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
