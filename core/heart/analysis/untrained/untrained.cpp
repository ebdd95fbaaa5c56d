#include "core/heart/analysis/untrained/untrained.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/heart/analysis/doubts.hpp"
#include "core/heart/analysis/labelling.hpp"
#include "core/heart/analysis/untrained/extent.hpp"
#include "core/heart/analysis/untrained/left_ventricle.hpp"
#include "core/heart/analysis/untrained/locate.hpp"
#include "core/heart/analysis/untrained/right_ventricle.hpp"
#include "core/heart/analysis/untrained/valve_plane.hpp"
#include "core/heart/analysis/untrained/weak_walls.hpp"
#include "core/heart/analysis/usability.hpp"

namespace myofield::analysis {
namespace {

struct Stage {
    const char* name;
    const char* progress;  ///< shown from its start; null keeps what is shown
    std::function<void()> run;
};

/// These solvers err more than a reader does, most of all in the RV. With these factors, their EF
/// intervals held the expert's figure in nine of ten of 79 ACDC patients.
std::vector<Doubt> widened(std::vector<Doubt> doubts) {
    for (Doubt& doubt : doubts) doubt.spreadMl *= doubt.structure == Structure::Lv ? 1.4F : 5.5F;
    return doubts;
}

std::vector<FrameIndex> firstFrames(const Heart& heart, int count) {
    std::vector<FrameIndex> frames(count);
    for (int index = 0; index < count; ++index) frames[index] = heart.frameAt(index);
    return frames;
}

void describeExtent(const Heart& heart, Result& result) {
    int first = heart.middleSlice;
    int last = heart.middleSlice;
    for (const FrameIndex at : firstFrames(heart, heart.frames())) {
        if (!heart[at].left || !heart[at].inside) continue;
        first = std::min(first, at.slice);
        last = std::max(last, at.slice);
    }
    result.baseFirst = heart.towardsApex > 0;
    result.baseSlice = result.baseFirst ? first : last;
    result.apexSlice = result.baseFirst ? last : first;
}

/// A click in air, or in the RV, still gives a wall: but a faint one, or far from round.
bool looksLikeLeftVentricle(const Heart& heart, Click click) {
    const FrameIndex start{heart.middleSlice, 0};
    if (heart[start].corrected) return true;
    const wall::Walls& walls = *heart[start].left;
    const ImageView<const float> pixels = heart.image(start).pixels;
    std::vector<float> sample;
    const std::size_t stride = pixels.size() / 4096 | 1;  // odd, so that it visits every column
    sample.reserve(pixels.size() / stride + 1);
    for (std::size_t i = 0; i < pixels.size(); i += stride) sample.push_back(pixels.data[i]);
    return walls.levels.contrast() > 0.1 * (quantile(sample, 0.95) - quantile(sample, 0.05)) &&
           walls.outer.ovalness() < 0.15 && walls.outer.depthOf(click.point, heart.spacing()) > 0;
}

std::vector<std::string> warningsOf(const Heart& heart, const Result& result) {
    std::vector<std::string> warnings;
    if (!looksLikeLeftVentricle(heart, result.lv)) {
        warnings.emplace_back(
            "what was labelled does not look like a left ventricle: check the clicks");
    }
    if (!result.rv) warnings.emplace_back("no right ventricle was found: click in its cavity");
    if (const auto& click = heart.request().rv; click && !heart[{click->slice, 0}].rightCorrected) {
        const PixelIndex pixel = nearestPixel(click->point);
        if (result.labels(pixel.x, pixel.y, click->slice) != RvCavity) {
            warnings.emplace_back("the right ventricle's contour misses its click: check both");
        }
    }
    return warnings;
}

}  // namespace

Result searchWalls(const Request& request, const Run& run) {
    const Options& options = run.options;
    const Backend& backend = run.backend;
    RunControl& control = run.control;
    const int threads = backend.threads();
    Heart heart(request);
    Carrier carrier;
    const Stopwatch uploading;
    wall::Searcher searcher(backend, request.stack->pixels);
    run.times.push_back({"upload", uploading.seconds()});
    Result result{.madeBy = untrainedName};
    const std::vector<Stage> stages{
        {"find", "Finding the heart",
         [&] { result.lv = request.lv ? *request.lv : findLeft(*request.stack, {}, searcher); }},
        {"slices", "Following the LV through the slices",
         [&] { followLeftThroughSlices(heart, result.lv, options, searcher); }},
        {"motion", "Measuring motion",
         [&] {
             if (!options.motion || heart.phases() == 1) return;
             carrier = Carrier(heart, firstFrames(heart, heart.slices()), backend, control);
         }},
        {"phases", "Following the LV through the phases",
         [&] { followLeftThroughPhases(heart, carrier, options, searcher); }},
        {"extent", nullptr, [&] { decideLeftExtent(heart, threads); }},
        {"neighbours", "Reconciling neighbours",
         [&] {
             if (options.neighbours) reconcileLeft(heart, carrier, searcher);
         }},
        {"shape prior", nullptr,
         [&] {
             if (options.shapePrior) supportWeakWalls(heart, backend, control);
         }},
        {"RV", "Following the RV",
         [&] {
             heart.takeCorrected(Structure::Rv);
             result.rv = request.rv ? request.rv : findRight(heart);
             if (result.rv) followRight(heart, *result.rv, carrier, options, searcher);
         }},
        {"valves", nullptr,
         [&] {
             decideRightExtent(heart, threads);
             fadeAtValves(heart);
         }},
        {"phase field", "Settling the borders",
         [&] {
             result.labels = LabelVolume(request.stack->pixels.extent());
             const std::vector<FrameIndex> frames = firstFrames(heart, heart.frames());
             std::vector<LabelView> views;
             views.reserve(frames.size());
             for (const FrameIndex at : frames)
                 views.push_back(result.labels.frame(at.slice, at.phase));
             result.summary = labelFrames(heart, frames, views, backend, control);
         }},
        {"doubts", "Checking the result",
         [&] { result.doubts = widened(doubtsAbout(result.labels, request, threads)); }}};

    for (std::size_t i = 0; i < stages.size() && control.awaitTurn() != RunControl::Pace::Stop;
         ++i) {
        if (run.preview && stages[i].progress != nullptr) {
            const Stopwatch previewing;
            run.preview({result.labels.empty() ? sketchLabels(heart, threads) : result.labels,
                         static_cast<double>(i) / static_cast<double>(stages.size()),
                         stages[i].progress});
            control.addIdleSeconds(previewing.seconds());
        }
        const Stopwatch running;
        stages[i].run();
        run.times.push_back({stages[i].name, running.seconds()});
    }
    if (control.cancelled()) return {};
    if (!request.lv && !cavityStandsOut(*request.stack, result.labels, 0))
        fail("no left ventricle was found: click in its cavity");
    describeExtent(heart, result);
    result.summary.warnings = warningsOf(heart, result);
    return result;
}

}  // namespace myofield::analysis
