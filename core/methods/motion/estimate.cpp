#include "core/methods/motion/estimate.hpp"

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/motion/shading.hpp"
#include "core/methods/motion/solver/frames.hpp"
#include "core/methods/motion/solver/solve_pairs.hpp"

namespace myofield::motion {
namespace {

/// `sources` holds each pair's fixed and moving slice, or in 3D the two volumes.
Estimate estimateSources(std::vector<const float*> sources, Extent extent, Spacing spacing,
                         int dimensions, const Options& options, const Backend& backend,
                         RunControl& control, const Preview& preview) {
    const RunTimer timer(backend, control);
    const Extent frame{extent.columns, extent.rows, dimensions == 3 ? extent.slices : 1};
    std::vector<std::vector<Image<float>>> evened(sources.size() / 2);
    if (options.form == Form::Default && dimensions == 2) {
        parallelFor(evened.size(), backend.threads(), [&](std::size_t pair) {
            evened[pair] =
                withLessShading({sources[2 * pair], frame.columns, frame.rows},
                                {sources[2 * pair + 1], frame.columns, frame.rows}, spacing);
            for (std::size_t i = 0; i < evened[pair].size(); ++i)
                sources[2 * pair + i] = evened[pair][i].view().data;
        });
    }
    const Frames frames(sources, 2, frame, {0, 0, extent.columns, extent.rows},
                        scalingFor(options.form), backend.threads());
    const auto kernels = backend.kernels<Kernels>();
    frames.sendTo(*kernels, backend.threads());
    const Plan plan =
        makePlan(frame, spacing, dimensions, options, Task::Pair, kernels->route(dimensions));
    std::vector<FramePair> pairs(sources.size() / 2);
    for (int i = 0; i < std::ssize(pairs); ++i) pairs[i] = frames.pair(2 * i, 2 * i + 1);

    const auto resultOf = [&](Solution solution) {
        Estimate result{{extent, plan.levels.back().lattice, std::move(solution.parts)},
                        errorCurveOf(std::move(solution.costs)),
                        {.outcome = solution.outcome,
                         .steps = solution.iterations,
                         .warnings = frames.warnings()}};
        timer.stamp(result.summary);
        return result;
    };
    std::function<void(const Solution&)> show;
    if (preview) show = [&](const Solution& solution) { preview(resultOf(solution)); };

    return resultOf(solvePairs(*kernels, plan, pairs, backend.threads(), control, show));
}

}  // namespace

Estimate estimate(const Volume<float>& fixed, const Volume<float>& moving, Spacing spacing,
                  const Options& options, const Backend& backend, RunControl& control,
                  const Preview& preview) {
    if (fixed.extent() != moving.extent()) {
        fail("the fixed image is ", toText(fixed.extent()), " but the moving one is ",
             toText(moving.extent()));
    }
    if (fixed.phases() > 1) fail("motion between two images needs one phase of each");
    const int dimensions = checkedDimensions(options, fixed.extent(), spacing);
    std::vector<const float*> sources;
    for (int slice = 0; slice < (dimensions == 3 ? 1 : fixed.slices()); ++slice) {
        sources.insert(sources.end(), {fixed.frame(slice).data, moving.frame(slice).data});
    }
    return estimateSources(sources, fixed.extent(), spacing, dimensions, options, backend, control,
                           preview);
}

Estimate estimatePairs(std::span<const ImagePair> pairs, Spacing spacing, const Options& options,
                       const Backend& backend, RunControl& control, const Preview& preview) {
    if (pairs.empty()) fail("there is no pair of images to compare");
    const Extent frame{pairs[0].fixed.columns, pairs[0].fixed.rows};
    checkedDimensions(options, frame, spacing);
    std::vector<const float*> sources;
    for (const ImagePair& pair : pairs) {
        for (const auto& image : {pair.fixed, pair.moving}) {
            const Extent extent{image.columns, image.rows};
            if (extent != frame)
                fail("one image is ", toText(frame), " but another is ", toText(extent));
            sources.push_back(image.data);
        }
    }
    return estimateSources(sources, {frame.columns, frame.rows, static_cast<int>(pairs.size())},
                           spacing, 2, options, backend, control, preview);
}

}  // namespace myofield::motion
