#include "core/heart/strain/wall_tracking.hpp"

#include <atomic>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/strain/guide.hpp"
#include "core/heart/strain/wall_motion.hpp"
#include "core/methods/motion/warp.hpp"

namespace myofield::strain {
namespace {

bool hasLabel(std::span<const std::uint8_t> labels, Label label) {
    return std::memchr(labels.data(), label, labels.size()) != nullptr;
}

/// Labels of the wall alone get the cavity that the wall encloses.
LabelVolume withCavities(LabelVolume labels) {
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const ImageView<std::uint8_t> frame = labels.frame(slice);
        if (hasLabel(frame.values(), LvCavity) || !hasLabel(frame.values(), LvMyocardium)) continue;
        const Mask filled = withHolesFilled(maskOfLabel(frame, LvMyocardium));
        for (std::size_t i = 0; i < filled.size(); ++i) {
            if (filled[i] != 0 && frame.data[i] != LvMyocardium) frame.data[i] = LvCavity;
        }
    }
    return labels;
}

/// The slices in which `labels` show the same heart as `wall`.
std::vector<bool> slicesInAgreement(const LabelVolume& labels, int reference,
                                    const LabelVolume& wall) {
    // Two readers' walls overlap by 0.85 or so, and far less only if one of them is wrong.
    constexpr double leastDice = 0.5;
    std::vector<bool> agreed(wall.slices());
    for (int slice = 0; slice < wall.slices(); ++slice) {
        const auto given = wall.frame(slice).values();
        const auto other = labels.frame(slice, reference).values();
        agreed[slice] = countInside(given) > 0 && dice(given, other, LvMyocardium) >= leastDice &&
                        hasLabel(given, LvCavity) == hasLabel(other, LvCavity);
    }
    return agreed;
}

/// What the labels show to move out of one slice.
struct SliceLosses {
    std::vector<Departure> departures;
    bool rvLeaves = false;  ///< wholly or mostly, as the valve or the apex passes through
};

SliceLosses lossesOf(const LabelVolume& labels, int slice, int reference, Region region) {
    // Contraction alone does not take a slice of the RV below a fifth of its area.
    constexpr double leastRvShare = 0.2;
    std::vector<Mask> frames(labels.phases());
    for (int phase = 0; phase < labels.phases(); ++phase)
        frames[phase] = crop(labels.frame(slice, phase), region);
    SliceLosses losses;
    std::vector<double> areas(labels.phases());
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        std::ranges::transform(frames, areas.begin(), [label](const Mask& frame) {
            return static_cast<double>(std::ranges::count(frame, label));
        });
        for (int phase = 0; phase < labels.phases() && areas[reference] > 0; ++phase) {
            if (areas[phase] == 0) losses.departures.push_back({slice, phase, label});
        }
        if (label == RvCavity)
            losses.rvLeaves = std::ranges::min(areas) < leastRvShare * std::ranges::max(areas);
    }
    return losses;
}

/// The labels that show one slice's wall in every phase, if the image alone has guided the fields.
LabelVolume carriedThroughCycle(const motion::Tracking& tracking, MaskView wall, int slice) {
    LabelVolume carried({wall.columns, wall.rows, 1, static_cast<int>(tracking.fields.size())});
    for (int phase = 0; phase < carried.phases(); ++phase)
        carried.setFrame(0, phase, motion::carryLabels(tracking.fields[phase], wall, slice));
    return carried;
}

/// Holds the fields to the ring of each slice. Returns how far each voxel of the wall could be
/// followed, or nothing if no slice has a ring: part of a wall, drawn alone, is measured as it is.
Volume<float> refineFields(const Stack& stack, const LabelVolume& labels, const LabelVolume& wall,
                           const std::vector<bool>& guided, const motion::TrackRequest& around,
                           int threads, motion::Tracking& tracking) {
    Volume<float> tracked(wall.extent());
    std::atomic<bool> anyRing = false;
    parallelFor(static_cast<int>(around.slices.size()), threads, [&](int index) {
        const int slice = around.slices[index];
        const MaskView frame = wall.frame(slice);
        const Spacing& spacing = stack.geometry.spacing;
        std::vector<Ring> rings = guided[slice]
                                      ? ringsOf(labels, slice, around.reference, frame, spacing)
                                      : ringsOf(carriedThroughCycle(tracking, frame, slice), 0,
                                                around.reference, frame, spacing);
        if (!rings.empty()) {
            anyRing = true;
            holdToRings(std::move(rings), guided[slice] ? Borders::Labelled : Borders::Carried,
                        stack, frame, slice, around.region, tracking, tracked.frame(slice));
        }
        smoothAndUnfold(tracking, slice, around.region);
    });
    if (!anyRing) return {};
    return tracked;
}

}  // namespace

bool coversEveryPhase(const Stack& stack, const LabelVolume& labels) {
    if (labels.extent() != stack.pixels.extent()) return false;
    const std::size_t size = labels.extent().onePhase().size();
    for (int phase = 0; phase < labels.phases(); ++phase) {
        if (!hasLabel({labels.frame(0, phase).data, size}, LvMyocardium)) return false;
    }
    return true;
}

TrackedStrain trackAndMeasure(const Stack& stack, const LabelVolume& labels, Request request,
                              motion::Options options, const Backend& backend, RunControl& control,
                              const motion::TrackPreview& preview) {
    const RunTimer timer(backend, control);
    const Volume<float>& cine = stack.pixels;
    const Spacing& spacing = stack.geometry.spacing;
    const int reference = request.reference;
    motion::checkReference(cine.extent(), reference);
    TrackedStrain result{.labels = std::move(request.wall)};
    if (result.labels.empty())
        result.labels = labels.extent() == cine.extent() ? labels.copyOfPhase(reference) : labels;
    checkLabels(stack, result.labels);
    const bool shortAxis = stack.view != CardiacView::LongAxis;
    const LabelVolume wall = shortAxis ? withCavities(result.labels) : result.labels;

    // Strain is measured within slices, and on thin ones a 3D field would take many times as long.
    if (options.dimensions == motion::Dimensions::Auto)
        options.dimensions = motion::Dimensions::Two;
    const bool published = options.form == motion::Form::Published;
    const motion::TrackRequest around = motion::requestAround(wall, spacing, reference);
    const motion::TrackRequest where =
        request.wholeFrames ? motion::TrackRequest{reference, {0, 0, cine.columns(), cine.rows()}}
                            : around;
    std::vector<bool> guided(cine.slices());
    if (!published && coversEveryPhase(stack, labels))
        guided = slicesInAgreement(labels, reference, wall);
    const bool anyGuided = std::ranges::count(guided, true) > 0;
    motion::Tracking& tracking = result.tracking;
    tracking = anyGuided ? trackWithLabels(cine, labels, guided, spacing, where, options, backend,
                                           control, preview)
                         : motion::track(cine, spacing, where, options, backend, control, preview);
    if (tracking.summary.outcome == Outcome::Cancelled) return result;

    // As in the report, labels of every phase also show the segments where the base opens.
    std::vector<std::string> assumed;
    if (shortAxis && !request.segments && anyGuided && labels.copyOfPhase(reference) == wall) {
        request.segments = layOutSegments(labels, reference, stack.geometry);
        assumed = request.segments->warnings;
    }
    Coverage coverage{.segments = std::move(request.segments),
                      .excludedSlices = std::move(request.excludedSlices)};
    if (!published && shortAxis && options.dimensions == motion::Dimensions::Two)
        coverage.tracked =
            refineFields(stack, labels, wall, guided, around, backend.threads(), tracking);
    std::vector<SliceLosses> losses(cine.slices());
    parallelFor(cine.slices(), backend.threads(), [&](int slice) {
        if (guided[slice]) losses[slice] = lossesOf(labels, slice, reference, around.region);
    });
    coverage.rvLeavesSlice.reserve(losses.size());
    for (const SliceLosses& own : losses) coverage.rvLeavesSlice.push_back(own.rvLeaves);

    result.strain = measure(tracking, stack, wall, std::move(coverage), backend.threads());
    result.strain.warnings.insert(result.strain.warnings.begin(), assumed.begin(), assumed.end());
    result.strain.guidedByLabels = anyGuided;
    for (const SliceLosses& own : losses)
        std::ranges::copy(own.departures, std::back_inserter(result.strain.departures));
    timer.stamp(tracking.summary);
    return result;
}

LabelVolume trackedLabels(const motion::Tracking& tracking, const LabelVolume& labels,
                          const Strain& strain, int threads) {
    LabelVolume carried = motion::carryLabels(tracking, labels, threads);
    for (const auto& [slice, phase, label] : strain.departures) {
        // A cavity that closes within its wall has not left.
        const ImageView<std::uint8_t> frame = carried.frame(slice, phase);
        const bool walled = label == LvCavity && hasLabel(frame.values(), LvMyocardium);
        std::ranges::replace(frame, label, walled ? LvMyocardium : Background);
    }
    return carried;
}

}  // namespace myofield::strain
