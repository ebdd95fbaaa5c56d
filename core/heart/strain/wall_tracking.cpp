#include "core/heart/strain/wall_tracking.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/strain/guide.hpp"
#include "core/heart/strain/ring_matching.hpp"
#include "core/heart/strain/wall_motion.hpp"
#include "core/methods/motion/warp.hpp"

namespace myofield::strain {
namespace {

/// Labels of the wall alone get the cavity that the wall encloses.
LabelVolume withCavities(const LabelVolume& given, int threads) {
    auto labels = LabelVolume::unset(given.extent());
    parallelFor(labels.slices(), threads, [&](int slice) {
        labels.setFrame(slice, 0, given.frame(slice));
        const ImageView<std::uint8_t> frame = labels.frame(slice);
        if (holdsLabel(frame.values(), LvCavity) || !holdsLabel(frame.values(), LvMyocardium))
            return;
        const Mask filled = withHolesFilled(maskOfLabel(frame, LvMyocardium));
        for (std::size_t i = 0; i < filled.size(); ++i) {
            if (filled[i] != 0 && frame.data[i] != LvMyocardium) frame.data[i] = LvCavity;
        }
    });
    return labels;
}

/// The slices in which `labels` show the same heart as `wall`.
std::vector<bool> slicesInAgreement(const LabelVolume& labels, int reference,
                                    const LabelVolume& wall, int threads) {
    // Two readers' walls overlap by 0.85 or so, and far less only if one of them is wrong.
    constexpr double leastDice = 0.5;
    std::vector<std::uint8_t> agreed(wall.slices());
    parallelFor(wall.slices(), threads, [&](int slice) {
        const auto given = wall.frame(slice).values();
        const auto other = labels.frame(slice, reference).values();
        agreed[slice] = countInside(given) > 0 && dice(given, other, LvMyocardium) >= leastDice &&
                        holdsLabel(given, LvCavity) == holdsLabel(other, LvCavity);
    });
    return {agreed.begin(), agreed.end()};
}

/// What the labels show to move out of one slice.
struct SliceLosses {
    std::vector<Departure> departures;
    bool rvLeaves = false;  ///< wholly or mostly, as the valve or the apex passes through
};

SliceLosses lossesOf(const LabelVolume& labels, int slice, int reference, Region region) {
    // Contraction alone does not take a slice of the RV below a fifth of its area.
    constexpr double leastRvShare = 0.2;
    // The pixels of each label in each phase, in the region's rows.
    std::array<std::vector<double>, LvCavity + 1> counts;
    counts.fill(std::vector<double>(labels.phases()));
    for (int phase = 0; phase < labels.phases(); ++phase) {
        const MaskView rows{labels.frame(slice, phase).row(region.y), labels.columns(),
                            region.rows};
        for (const Label label : {RvCavity, LvMyocardium, LvCavity})
            counts[label][phase] = static_cast<double>(countLabel(rows.values(), label));
    }
    SliceLosses losses;
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        const std::vector<double>& areas = counts[label];
        for (int phase = 0; phase < labels.phases() && areas[reference] > 0; ++phase) {
            if (areas[phase] == 0) losses.departures.push_back({slice, phase, label});
        }
        if (label == RvCavity)
            losses.rvLeaves = std::ranges::min(areas) < leastRvShare * std::ranges::max(areas);
    }
    return losses;
}

/// The rings of those of the `slices` that have one, turned with their tissue. `labelsIn(slice,
/// phase)` gives the frames that show them.
template <class LabelsIn>
std::vector<SliceRings> ringsOf(const Stack& stack, const LabelVolume& wall, int reference,
                                const std::vector<int>& slices, Borders source, Crew& crew,
                                LabelsIn labelsIn) {
    const int count = static_cast<int>(slices.size());
    const int phases = stack.pixels.phases();
    const Spacing& spacing = stack.geometry.spacing;
    std::vector<std::optional<RingReader>> readers(count);
    std::vector<std::vector<std::optional<Ring>>> found(count);
    crew.forEach(count, [&](int i) {
        readers[i] = RingReader::of(labelsIn(slices[i], reference), wall.frame(slices[i]), spacing);
        found[i].resize(phases);
    });
    crew.forEachFrame(count, phases, [&](int i, int phase) {
        if (readers[i]) found[i][phase] = readers[i]->read(labelsIn(slices[i], phase));
    });
    std::vector<SliceRings> all(count);
    crew.forEach(count, [&](int i) {
        if (readers[i]) all[i] = {slices[i], source, readers[i]->completed(found[i])};
    });
    std::erase_if(all, [](const SliceRings& one) { return one.rings.empty(); });
    followTissue(all, stack.pixels, reference, spacing, crew);
    return all;
}

std::vector<int> slicesWhere(std::vector<int> slices, const std::vector<bool>& flags, bool wanted) {
    std::erase_if(slices, [&](int slice) { return flags[slice] != wanted; });
    return slices;
}

}  // namespace

bool coversEveryPhase(const Stack& stack, const LabelVolume& labels) {
    if (labels.extent() != stack.pixels.extent()) return false;
    const std::size_t size = labels.extent().onePhase().size();
    for (int phase = 0; phase < labels.phases(); ++phase) {
        // The wall is soonest found in the middle.
        const MaskView middle = labels.frame(labels.slices() / 2, phase);
        if (holdsLabel(middle.values().subspan(middle.size() / 2), LvMyocardium)) continue;
        if (!holdsLabel({labels.frame(0, phase).data, size}, LvMyocardium)) return false;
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
    const int threads = backend.threads();
    motion::checkReference(cine.extent(), reference);
    TrackedStrain result{.labels = std::move(request.wall)};
    if (result.labels.empty())
        result.labels = labels.extent() == cine.extent() ? labels.copyOfPhase(reference) : labels;
    checkLabels(stack, result.labels);
    const bool shortAxis = stack.view != CardiacView::LongAxis;
    const LabelVolume wall = shortAxis ? withCavities(result.labels, threads) : result.labels;

    // Strain is measured within slices, and on thin ones a 3D field would take many times as long.
    if (options.dimensions == motion::Dimensions::Auto)
        options.dimensions = motion::Dimensions::Two;
    const bool published = options.form == motion::Form::Published;
    const motion::TrackRequest around = motion::requestAround(wall, spacing, reference);
    motion::TrackRequest where =
        request.wholeFrames ? motion::TrackRequest{reference, {0, 0, cine.columns(), cine.rows()}}
                            : around;
    std::vector<bool> guided(cine.slices());
    if (!published && coversEveryPhase(stack, labels))
        guided = slicesInAgreement(labels, reference, wall, threads);
    const bool anyGuided = std::ranges::count(guided, true) > 0;

    // The labels' rings do not depend on the fields, so they are found during the tracking.
    const bool refined = !published && shortAxis && options.dimensions == motion::Dimensions::Two;
    RingHolds holds(wall, reference);
    if (refined && anyGuided) {
        where.meanwhile = [&](const motion::Lattice& lattice, Crew& crew) {
            const auto labelled = [&](int slice, int phase) { return labels.frame(slice, phase); };
            holds.add(ringsOf(stack, wall, reference, slicesWhere(around.slices, guided, true),
                              Borders::Labelled, crew, labelled),
                      lattice, crew);
        };
    }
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
    if (refined) {
        const auto carried = [&](int slice, int phase) {
            return motion::carryLabels(tracking.fields[phase], wall.frame(slice), slice);
        };
        Crew::run(threads, [&](Crew& crew) {
            holds.add(ringsOf(stack, wall, reference, slicesWhere(around.slices, guided, false),
                              Borders::Carried, crew, carried),
                      tracking.fields[0].lattice, crew);
        });
        // Without any ring, as when part of a wall is drawn alone, all of it is measured as it is.
        coverage.tracked = holds.apply(around.region, tracking, threads);
        smoothAndUnfold(tracking, around.slices, around.region, threads);
    }
    std::vector<SliceLosses> losses(cine.slices());
    parallelFor(cine.slices(), threads, [&](int slice) {
        if (guided[slice]) losses[slice] = lossesOf(labels, slice, reference, around.region);
    });
    coverage.rvLeavesSlice.reserve(losses.size());
    for (const SliceLosses& own : losses) coverage.rvLeavesSlice.push_back(own.rvLeaves);

    result.strain = measure(tracking, stack, wall, std::move(coverage), threads);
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
        const bool walled = label == LvCavity && holdsLabel(frame.values(), LvMyocardium);
        std::ranges::replace(frame, label, walled ? LvMyocardium : Background);
    }
    return carried;
}

}  // namespace myofield::strain
