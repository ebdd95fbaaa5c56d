#include <future>

#include "core/base/registry.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/levelset/level_set.hpp"
#include "core/methods/segment/segmentation.hpp"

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

SegmentationFrame frameOf(const State& state, Volume<float> field, int threads) {
    SegmentationFrame frame{.field = std::move(field),
                            .slices = std::vector<int>(state.phi.extent().slices),
                            .steps = std::ssize(state.counts),
                            .active = state.active,
                            .activeShares = state.activeShares()};
    parallelFor(state.phi.extent().slices, threads, [&](int slice) {
        frame.slices[slice] = slice;
        const std::span<const Phi> phi = state.phi.slice(slice);
        std::transform(phi.begin(), phi.end(), frame.field.frame(slice).begin(),
                       [](Phi value) { return static_cast<float>(value) / phiInside; });
    });
    return frame;
}

SegmentationResult segment(const SegmentationRequest& request, const ParameterSet& parameters,
                           const Backend& backend, RunControl& control,
                           const SegmentationPreview& preview) {
    const RunTimer timer(backend, control);
    validate(request);
    const auto blankField = [&] {
        return Volume<float>(request.stack->pixels.extent().onePhase());
    };
    // Clearing a large field takes as long as the evolution, so it runs beside it.
    auto field =
        std::async(backend.threads() > 1 ? std::launch::async : std::launch::deferred, blankField);
    Preview show;
    if (preview)
        show = [&](const State& state) {
            preview(frameOf(state, blankField(), backend.threads()));
        };
    const Result result =
        solve(problemOf(request), parameterTable().toOptions(parameters), backend, control, show);
    SegmentationResult segmented{frameOf(result, field.get(), backend.threads()), result.summary};
    segmented.details = Json::object({{"window_centre", result.window.centre},
                                      {"half_width", result.window.halfWidth},
                                      {"updates", result.updates()},
                                      {"peak_active_share", result.peakActiveShare()}});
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
