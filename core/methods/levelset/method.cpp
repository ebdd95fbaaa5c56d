#include <numeric>

#include "core/base/registry.hpp"
#include "core/methods/levelset/level_set.hpp"
#include "core/methods/segment/air.hpp"

namespace myofield::levelset {
namespace {

void addHints(const SliceHints& hints, int slice, Problem& problem) {
    if (hints.grow.empty() && hints.keepOut.empty() && hints.probability.empty()) return;
    const Extent& extent = problem.image.extent;
    problem.hints.resize(extent.size());
    Drive* values = &problem.hints[extent.index(0, 0, slice)];
    for (std::size_t i = 0; i < hints.probability.size(); ++i) {
        const float push = std::clamp(2 * hints.probability[i] - 1, -1.0F, 1.0F);
        values[i] = static_cast<Drive>(std::lround(push * fullDrive));
    }
    for (std::size_t i = 0; i < hints.grow.size(); ++i) {
        if (hints.grow[i] != 0) values[i] = heldInside;
    }
    for (std::size_t i = 0; i < hints.keepOut.size(); ++i) {
        if (hints.keepOut[i] != 0) values[i] = heldOutside;
    }
}

Problem problemOf(const SegmentationRequest& request) {
    const Volume<float>& pixels = request.stack->pixels;
    Problem problem{{pixels.frame(0, request.phase).data, pixels.extent().onePhase()},
                    request.stack->geometry.spacing};
    for (int slice = 0; slice < pixels.slices(); ++slice) {
        const auto here = [&](const Mark& mark) { return mark.slice == slice; };
        if (request.start.empty() && request.probability.empty() &&
            std::none_of(request.marks.begin(), request.marks.end(), here)) {
            continue;
        }
        SliceHints hints = hintsFor(request, slice);
        for (const ImagePoint seed : hints.seeds) {
            const PixelIndex pixel = nearestPixel(seed);
            problem.seeds.push_back({pixel.x, pixel.y, slice});
        }
        for (std::size_t i = 0; i < std::min(hints.start.size(), hints.keepOut.size()); ++i) {
            if (hints.keepOut[i] != 0) hints.start[i] = 0;
        }
        appendRuns(hints.start, pixels.extent().index(0, 0, slice), problem.start);
        appendRuns(hints.grow, pixels.extent().index(0, 0, slice), problem.start);
        addHints(hints, slice, problem);
    }
    return problem;
}

/// Without its field.
SegmentationFrame frameOf(const State& state) {
    std::vector<int> slices(state.phi.extent().slices);
    std::iota(slices.begin(), slices.end(), 0);
    return {.slices = std::move(slices),
            .steps = std::ssize(state.counts),
            .active = state.active,
            .activeShares = state.activeShares()};
}

SegmentationResult segment(const SegmentationRequest& request, const ParameterSet& parameters,
                           const Backend& backend, RunControl& control,
                           const SegmentationPreview& preview) {
    const RunTimer timer(backend, control);
    validate(request);
    const Options options = parameterTable().toOptions(parameters);
    const Extent extent = request.stack->pixels.extent().onePhase();
    Preview show;
    if (preview) {
        show = [&](const State& state) {
            SegmentationFrame frame = frameOf(state);
            frame.field = ByteField(extent);
            std::copy(state.phi.begin(), state.phi.end(), frame.field.begin());
            preview(std::move(frame));
        };
    }
    const auto grow = [&](const SegmentationRequest& asked) {
        Result result = solve(problemOf(asked), options, backend, control, show);
        Json details = Json::object({{"window_centre", result.window.centre},
                                     {"half_width", result.window.halfWidth},
                                     {"updates", result.updates()},
                                     {"peak_active_share", result.peakActiveShare()}});
        SegmentationFrame frame = frameOf(result);
        frame.field = ByteField(extent, result.phi.release());
        return SegmentationResult{std::move(frame), result.summary, std::move(details)};
    };
    // Whoever sets the window says which intensities are wanted, and may want the background.
    SegmentationResult segmented = options.windowCentre != 0
                                       ? grow(request)
                                       : solveOutsideAir(request, Sought::AnyRegion, grow);
    timer.stamp(segmented.summary);
    return segmented;
}

const Registry<SegmentationMethod>::Add levelSetMethod({
    .name = "level-set",
    .title = "Level set",
    .help = "Grows in 3D through any tissue of even brightness, from a seed inside it.",
    .parameters = parameterTable().defaults(),
    .solve = segment,
});

}  // namespace
}  // namespace myofield::levelset
