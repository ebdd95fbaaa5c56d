#include "core/heart/analysis/learned/guidance.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include "core/base/labelled_region.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/heart.hpp"
#include "core/heart/analysis/settling.hpp"

namespace myofield::analysis {
namespace {

/// The standard deviation of a correction's reach in time, as a share of the beat.
constexpr double beatShare = 0.125;
constexpr double nextSliceWeight = 0.25;
constexpr double leastWeight = 0.1;
/// From this weight on, a frame also follows a lesson on whether it holds the structure at all.
constexpr double decidingWeight = 0.7;
constexpr float furthestMm = 12;
constexpr int roomPixels = 10;

/// What the reader made of one structure in one frame.
struct Lesson {
    StructureFrame at;
    Mask labels;
    /// For each layer, how far the reader's border lies outside the proposed one, in millimetres.
    /// It is empty unless both have that layer.
    std::array<Image<float>, layers.size()> shiftMm;
    bool proposed = false;  ///< whether the proposal has the structure in that frame
    bool drawn = false;     ///< whether the reader has
};

Mask layerMask(MaskView labels, Region region, Label layer) {
    Mask mask = crop(labels, region);
    for (std::uint8_t& value : mask)
        value = value >= layer && belongsTo(value, infoOf(layer).structure);
    return mask;
}

bool holds(MaskView labels, Structure structure) {
    return std::ranges::count(labels, infoOf(structure).cavity) > 0;
}

MaskView frameOf(const LabelVolume& labels, FrameIndex at) {
    return labels.frame(at.slice, at.phase);
}

class Guide {
public:
    Guide(const LabelVolume& proposed, bool baseFirst, const Request& request, const Run& run)
        : proposed_(proposed), spacing_(request.stack->geometry.spacing), baseFirst_(baseFirst) {
        const std::set<StructureFrame> corrected(request.corrected.begin(),
                                                 request.corrected.end());
        std::set<StructureFrame> all = corrected;
        for (const auto& [label, mark] : request.strokes) {
            for (const StructureInfo& info : structureTable) {
                if (label == Background || belongsTo(label, info.structure))
                    all.insert({info.structure, {mark.slice, mark.phase}});
            }
        }
        LabelVolume everything = proposed;
        for (const StructureFrame at : all) {
            const MaskView before = frameOf(proposed, at.frame);
            lessons_.push_back({at, corrected.contains(at)
                                        ? Mask(frameOf(request.labels, at.frame))
                                        : resolveFrame(request, at, before, run.backend)});
            std::ranges::transform(lessons_.back().labels, everything.frame(0),
                                   everything.frame(0).begin(), std::bit_or());
        }
        region_ = labelledRegion(everything, roomPixels);
        parallelFor(static_cast<int>(lessons_.size()), run.backend.threads(),
                    [&](int i) { compare(lessons_[i]); });
    }

    const std::vector<Lesson>& lessons() const { return lessons_; }

    /// The structure's borders as the lessons around it suggest, or nothing if none reaches it.
    std::optional<Layers> guided(StructureFrame at) const {
        std::vector<std::pair<const Lesson*, double>> near;
        for (const Lesson& lesson : lessons_) {
            if (lesson.at == at) return std::nullopt;
            if (lesson.at.structure != at.structure) continue;
            if (rulesOut(lesson, at.frame)) return Layers();
            const double weight = weightOf(lesson.at.frame, at.frame);
            if (weight >= leastWeight && lesson.drawn) near.emplace_back(&lesson, weight);
        }
        if (near.empty()) return std::nullopt;
        const auto [nearest, most] =
            std::ranges::max(near, {}, [](auto one) { return one.second; });
        const MaskView own = frameOf(proposed_, at.frame);
        const bool missed = !holds(own, at.structure);
        if (missed && (most < decidingWeight || nearest->proposed)) return std::nullopt;

        Layers all;
        for (std::size_t k = 0; k < layers.size(); ++k) {
            if (!belongsTo(layers[k], at.structure)) continue;
            const Mask mask = layerMask(missed ? nearest->labels.view() : own, region_, layers[k]);
            const auto area = static_cast<double>(countInside(mask)) * spacing_.x * spacing_.y;
            if (area == 0) continue;
            Image<float> depth = signedDistance(mask, spacing_);
            double total = 0;
            for (const auto& [lesson, weight] : near)
                total += lesson->shiftMm[k].empty() ? 0 : weight;
            for (const auto& [lesson, weight] : near) {
                const auto share = static_cast<float>(missed ? 0 : weight / std::max(total, 1.0));
                for (std::size_t i = 0; i < lesson->shiftMm[k].size(); ++i)
                    depth[i] += share * lesson->shiftMm[k][i];
            }
            const auto radiusMm = static_cast<float>(std::sqrt(area / std::numbers::pi));
            all[k] = {region_, phasefield::driveToDepth(std::move(depth), radiusMm, spacing_),
                      SliceHints(), spacing_};
        }
        return all;
    }

private:
    void compare(Lesson& lesson) const {
        const MaskView before = frameOf(proposed_, lesson.at.frame);
        lesson.proposed = holds(before, lesson.at.structure);
        lesson.drawn = holds(lesson.labels, lesson.at.structure);
        for (std::size_t k = 0; k < layers.size(); ++k) {
            if (!belongsTo(layers[k], lesson.at.structure)) continue;
            const Mask ours = layerMask(before, region_, layers[k]);
            const Mask theirs = layerMask(lesson.labels, region_, layers[k]);
            if (countInside(ours) == 0 || countInside(theirs) == 0) continue;
            lesson.shiftMm[k] = signedDistance(theirs, spacing_);
            std::ranges::transform(
                lesson.shiftMm[k], signedDistance(ours, spacing_), lesson.shiftMm[k].begin(),
                [](float a, float b) { return std::clamp(a - b, -furthestMm, furthestMm); });
        }
    }

    double weightOf(FrameIndex from, FrameIndex to) const {
        const int slices = std::abs(from.slice - to.slice);
        const int phases = proposed_.phases();
        const int apart = std::abs(from.phase - to.phase);
        if (slices > 1 || (apart > 0 && phases < leastCinePhases)) return 0;
        const double deviations = std::min(apart, phases - apart) / (beatShare * phases);
        return std::exp(-deviations * deviations / 2) * (slices == 0 ? 1 : nextSliceWeight);
    }

    /// Where the reader has removed a ventricle near one of its ends, it ends before that slice.
    bool rulesOut(const Lesson& lesson, FrameIndex frame) const {
        const auto [slice, phase] = lesson.at.frame;
        if (lesson.drawn || !lesson.proposed) return false;
        if (weightOf(lesson.at.frame, {slice, frame.phase}) < decidingWeight) return false;
        if (frame.slice == slice) return true;
        int beyond = 0;
        int within = 0;
        for (int other = 0; other < proposed_.slices(); ++other) {
            if (other != slice && holds(proposed_.frame(other, phase), lesson.at.structure))
                ++((other < slice) == (frame.slice < slice) ? beyond : within);
        }
        // Only towards the base: an empty slice near the apex may just be a spoilt image.
        return beyond <= 1 && within > beyond && (frame.slice < slice) == baseFirst_;
    }

    const LabelVolume& proposed_;
    Spacing spacing_;
    bool baseFirst_;
    Region region_;
    std::vector<Lesson> lessons_;
};

void replace(LabelVolume& labels, StructureFrame at, MaskView from, Structure prevailing) {
    labels.setFrame(at.frame.slice, at.frame.phase,
                    withStructure(frameOf(labels, at.frame), at.structure, from, prevailing));
}

}  // namespace

void followReader(LabelVolume& labels, bool baseFirst, const Request& request, const Run& run) {
    if (request.corrected.empty() && request.strokes.empty()) return;
    const LabelVolume proposed = labels;
    const Guide guide(proposed, baseFirst, request, run);
    const int frames = run.options.neighbours ? labels.slices() * labels.phases() : 0;
    for (const StructureInfo& info : structureTable) {
        const auto placeOf = [&](int index) {
            return StructureFrame{info.structure,
                                  {index % labels.slices(), index / labels.slices()}};
        };
        std::vector<std::optional<Layers>> all(frames);
        parallelFor(frames, run.backend.threads(),
                    [&](int i) { all[i] = guide.guided(placeOf(i)); });
        std::vector<StructureFrame> places;
        std::vector<Layers> guided;
        for (int i = 0; i < frames; ++i) {
            if (!all[i]) continue;
            places.push_back(placeOf(i));
            guided.push_back(std::move(*all[i]));
        }
        std::vector<Mask> settled(places.size(), Mask(labels.columns(), labels.rows()));
        settle(std::move(guided), std::vector<LabelView>(settled.begin(), settled.end()),
               request.stack->geometry.spacing, run.backend, run.control);
        for (std::size_t i = 0; i < places.size(); ++i)
            replace(labels, places[i], settled[i], Structure::Lv);
    }
    // The LV's lessons come first. An RV that the reader drew prevails over a proposed LV alone.
    std::set<FrameIndex> readersLv;
    for (const Lesson& lesson : guide.lessons()) {
        if (lesson.at.structure == Structure::Lv) readersLv.insert(lesson.at.frame);
        replace(labels, lesson.at, lesson.labels,
                readersLv.contains(lesson.at.frame) ? Structure::Lv : Structure::Rv);
    }
}

}  // namespace myofield::analysis
