#include "core/heart/analysis/learned/learned.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/learned/ends.hpp"
#include "core/heart/analysis/learned/forcing.hpp"
#include "core/heart/analysis/learned/guidance.hpp"
#include "core/heart/analysis/learned/lapses.hpp"
#include "core/heart/analysis/learned/uncertainty.hpp"

namespace myofield::analysis {
namespace {

/// ED and ES are seen in all views. That can move them to other phases, which are then seen so too.
constexpr int mostSecondLooks = 3;
/// The frames that each thread gets between two previews.
constexpr int framesPerBatch = 24;
/// This many fill a GPU. It works on one batch while the host sees to the one before and after.
constexpr int framesPerGpuBatch = 120;

class LearnedRun {
public:
    LearnedRun(const Request& request, const Setting& setting, const Place& place, const Run& run)
        : request_(request), run_(run), proposal_(setting, place) {}

    const Proposal& proposal() const { return proposal_; }

    /// ED and ES come first, since a reader can start on them while the others stream in.
    void propose(Extremes guess) {
        const std::vector<int> key = withoutCloseLook(guess);
        Proposal::Look running = begin(proposal_.cutOut(key), network::Views::all());
        const std::vector<std::vector<int>> batches = batchesWithout(key);
        network::Views view;
        for (std::size_t i = 0; i < batches.size(); ++i) {
            Proposal::Cuttings cuttings = proposal_.cutOut(batches[i]);
            // The first look says which way up to show the other phases.
            if (i == 0) {
                take(running);
                view = network::Views(standardView(proposal_));
            }
            Proposal::Look next = begin(std::move(cuttings), view);
            if (i > 0) take(running);
            running = std::move(next);
        }
        take(running);
        for (int look = 0; look < mostSecondLooks; ++look) {
            const std::vector<int> moved = withoutCloseLook(extremesOf(proposal_));
            if (moved.empty()) break;
            running = begin(proposal_.cutOut(moved), network::Views::all());
            take(running);
        }
        mendRvLapses(proposal_, run_.backend.threads());
    }

    /// Draws those phases into `labels`.
    Summary settlePhases(std::span<const int> phases, LabelVolume& labels) const {
        const int slices = proposal_.slices();
        std::vector<Layers> frames(phases.size() * slices);
        std::vector<LabelView> into(frames.size());
        const int count = static_cast<int>(phases.size());
        forEachFrame(slices, count, run_.backend.threads(), [&](int slice, int phase) {
            const FrameIndex at{slice, phases[phase]};
            const int i = slice * count + phase;
            frames[i] = layersOf(proposal_, at, labels.extent());
            into[i] = labels.frame(at.slice, at.phase);
        });
        return settle(std::move(frames), into, proposal_.window().spacing, run_.backend,
                      run_.control);
    }

private:
    std::vector<int> withoutCloseLook(Extremes extremes) const {
        std::vector<int> phases{extremes.fullest};
        if (extremes.emptiest != extremes.fullest) phases.push_back(extremes.emptiest);
        std::erase_if(phases, [&](int phase) { return proposal_.viewsOf(phase) > 1; });
        return phases;
    }

    std::vector<std::vector<int>> batchesWithout(const std::vector<int>& key) const {
        int frames = framesPerBatch * run_.backend.threads();
        if (run_.backend.gpu() != nullptr) frames = std::min(frames, framesPerGpuBatch);
        const int phases = std::max(1, frames / proposal_.slices());
        std::vector<std::vector<int>> batches;
        for (int phase = 0; phase < proposal_.phases(); ++phase) {
            if (std::ranges::count(key, phase) > 0) continue;
            if (batches.empty() || std::ssize(batches.back()) == phases) batches.emplace_back();
            batches.back().push_back(phase);
        }
        return batches;
    }

    Proposal::Look begin(Proposal::Cuttings cuttings, network::Views views) const {
        if (run_.control.cancelled()) throw Stopped();
        return proposal_.begin(std::move(cuttings), views);
    }

    void take(Proposal::Look& look) {
        if (run_.control.awaitTurn() == RunControl::Pace::Stop) throw Stopped();
        const std::vector<int> phases = look.phases;
        const bool fresh = proposal_.viewsOf(phases.front()) == 0;
        proposal_.take(std::move(look));
        decideEnds(proposal_);
        if (!run_.preview || !fresh) return;
        const Stopwatch previewing;
        if (shown_.empty()) shown_ = LabelVolume(request_.stack->pixels.extent());
        settlePhases(phases, shown_);
        seen_ += static_cast<double>(phases.size());
        if (run_.control.cancelled()) throw Stopped();
        run_.preview({shown_, 0.1 + 0.8 * seen_ / proposal_.phases(), "Labelling the phases"});
        run_.control.addIdleSeconds(previewing.seconds());
    }

    const Request& request_;
    const Run& run_;
    Proposal proposal_;
    LabelVolume shown_;
    double seen_ = 0;
};

/// The point that lies deepest within the cavity's widest slice, in the first phase.
std::optional<Click> middleOf(const LabelVolume& labels, Label cavity) {
    int widest = 0;
    std::size_t most = 0;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const std::size_t count = countLabel(labels.frame(slice).values(), cavity);
        if (count > most) std::tie(widest, most) = std::pair(slice, count);
    }
    if (most == 0) return std::nullopt;
    const Mask mask = maskOfLabel(labels.frame(widest), cavity);
    const Region region = boundingRegion(mask, 1);
    const Image<float> depth = signedDistance(crop(mask.view(), region));
    const auto [y, x] = std::div(static_cast<int>(std::ranges::max_element(depth) - depth.begin()),
                                 depth.columns());
    return Click{{1.0 * (region.x + x), 1.0 * (region.y + y)}, widest};
}

bool hits(const LabelVolume& labels, Click click, Structure structure) {
    const PixelIndex pixel = nearestPixel(click.point);
    for (int phase = 0; phase < labels.phases(); ++phase) {
        if (belongsTo(labels(pixel.x, pixel.y, click.slice, phase), structure)) return true;
    }
    return false;
}

/// Fills in all that follows from the labels.
void describe(const Request& request, const Place& place, int threads, Result& result) {
    const LabelVolume& labels = result.labels;
    std::vector<std::atomic<bool>> walled(labels.slices());
    forEachFrame(labels.slices(), labels.phases(), threads, [&](int slice, int phase) {
        if (!walled[slice] && holdsLabel(labels.frame(slice, phase).values(), LvMyocardium))
            walled[slice] = true;
    });
    std::vector<int> holding;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        if (walled[slice]) holding.push_back(slice);
    }
    if (!holding.empty()) {
        result.baseSlice = result.baseFirst ? holding.front() : holding.back();
        result.apexSlice = result.baseFirst ? holding.back() : holding.front();
    }
    const std::optional<Click> lv = request.lv ? request.lv : middleOf(labels, LvCavity);
    result.lv = lv.value_or(Click{place.lvCentre, labels.slices() / 2});
    result.rv = request.rv ? request.rv : middleOf(labels, RvCavity);

    std::vector<std::string>& warnings = result.summary.warnings;
    if (request.lv && !hits(labels, *request.lv, Structure::Lv))
        warnings.emplace_back("the left ventricle was found away from its click: check the clicks");
    if (request.rv && !hits(labels, *request.rv, Structure::Rv))
        warnings.emplace_back("the right ventricle's contour misses its click: check both");
    if (!holdsLabel(labels, RvCavity))
        warnings.emplace_back("no right ventricle was found: draw it, if the images show one");
}

}  // namespace

std::optional<Result> analyzeLearned(const Request& request, const network::Model& model,
                                     const Run& run) {
    const Setting setting{*request.stack, model, run.backend, run.control};
    const Stopwatch watch;
    double lastSeconds = 0;
    const auto finished = [&](const char* stage) {
        run.times.push_back({stage, watch.seconds() - lastSeconds});
        lastSeconds = watch.seconds();
    };
    try {
        const Extent extent = request.stack->pixels.extent();
        Result result{.labels = LabelVolume::unset(extent),
                      .madeBy = concat(model.name(), " (", model.digest(), ")")};
        if (run.preview) run.preview({LabelVolume(extent), 0, "Finding the heart"});
        const std::optional<Place> place = findHeart(setting, request.lv);
        if (!place) return std::nullopt;
        finished("find");

        LearnedRun learned(request, setting, *place, run);
        learned.propose(place->guess);
        result.baseFirst = learned.proposal().baseFirst;
        finished("network");

        std::vector<int> phases(result.labels.phases());
        std::iota(phases.begin(), phases.end(), 0);
        result.summary = learned.settlePhases(phases, result.labels);
        followReader(result.labels, result.baseFirst, request, run);
        finished("phase field");

        result.doubts = doubtsAbout(learned.proposal(), request);
        describe(request, *place, run.backend.threads(), result);
        finished("doubts");
        return result;
    } catch (const Stopped&) {
        return Result();
    }
}

}  // namespace myofield::analysis
