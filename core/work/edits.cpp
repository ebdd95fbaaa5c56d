#include "core/work/edits.hpp"

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/work/label_edits.hpp"
#include "core/work/long_axis.hpp"

namespace myofield::work {
namespace {

void setLabels(Work& work, FrameIndex frame, MaskView labels) {
    if (work.labels.empty()) work.labels = LabelVolume(work.stack->pixels.extent());
    work.labels.setFrame(frame.slice, frame.phase, labels);
}

/// Call it before the labels of those frames change. While a person draws a heart from nothing, its
/// largest and smallest phases mean nothing yet.
void pinPhases(Work& work, std::span<const FrameIndex> frames) {
    study::Settings& settings = work.settings;
    if (settings.edPhase && settings.esPhase) return;
    if (work.madeBy.empty() && work.framesMadeBy(Maker::Import) == 0) return;
    const study::Measures measures = measureWithLongAxis(work, 1).measures;
    if (!measures.lv.efPercent) return;
    for (const FrameIndex frame : frames) {
        if (frame.phase == measures.edPhase) settings.edPhase = frame.phase;
        if (frame.phase == measures.esPhase) settings.esPhase = frame.phase;
    }
}

void claim(Work& work, StructureFrame at, Maker maker) {
    work.makers[at] = maker;
    work.accepted.erase(at);
}

/// Nearest first.
std::vector<FrameIndex> neighboursOf(FrameIndex source, Reach reach, Extent extent) {
    std::vector<FrameIndex> found;
    const int furthest = reach == Reach::WholeCycle ? extent.phases / 2 : 1;
    for (int distance = 1; distance <= furthest; ++distance) {
        for (const int step : {distance, -distance}) {
            const FrameIndex frame =
                reach == Reach::NextSlices
                    ? FrameIndex{source.slice + step, source.phase}
                    : FrameIndex{source.slice,
                                 (source.phase + step + extent.phases) % extent.phases};
            if (frame.slice >= 0 && frame.slice < extent.slices && frame != source &&
                std::ranges::count(found, frame) == 0) {
                found.push_back(frame);
            }
        }
    }
    return found;
}

/// `frame` with that structure from `labels`, and the other one whole if the work keeps it.
Mask withMade(const Work& work, StructureFrame at, MaskView labels) {
    const bool keepsRight = at.structure == Structure::Lv && work.keeps({Structure::Rv, at.frame});
    return withStructure(labelsAt(work, at.frame), at.structure, labels,
                         keepsRight ? Structure::Rv : Structure::Lv);
}

}  // namespace

Mask labelsAt(const Work& work, FrameIndex frame) {
    if (work.labels.empty()) return {work.stack->pixels.columns(), work.stack->pixels.rows()};
    return Mask(work.labels.frame(frame.slice, frame.phase));
}

void takeAnalysis(Work& work, const analysis::Result& result) {
    // Filling in the phases around an imported ED and ES leaves the figures as they were.
    if (work.madeBy.empty()) {
        std::vector<FrameIndex> imported;
        for (const auto& [at, maker] : work.makers) {
            if (maker == Maker::Import) imported.push_back(at.frame);
        }
        pinPhases(work, imported);
    }
    for (int phase = 0; phase < result.labels.phases(); ++phase) {
        for (int slice = 0; slice < result.labels.slices(); ++slice) {
            const FrameIndex frame{slice, phase};
            const MaskView solved = result.labels.frame(slice, phase);
            const bool left = !work.keeps({Structure::Lv, frame});
            const bool right = !work.keeps({Structure::Rv, frame});
            if (left && right) {
                setLabels(work, frame, solved);
            } else if (left || right) {
                setLabels(work, frame,
                          withMade(work, {left ? Structure::Lv : Structure::Rv, frame}, solved));
            }
        }
    }
    const auto kept = [&](const analysis::Doubt& doubt) {
        return work.keeps({doubt.structure, doubt.frame});
    };
    std::erase_if(work.doubts, std::not_fn(kept));
    std::ranges::copy_if(result.doubts, std::back_inserter(work.doubts), std::not_fn(kept));
    work.madeBy = result.madeBy;
    work.warnings = result.summary.warnings;
}

void takeImport(Work& work, const LabelVolume& labels, std::span<const int> phases,
                std::vector<std::string> warnings, bool reviewed, int threads) {
    if (labels.extent() != work.stack->pixels.extent()) {
        fail("labels of ", toText(labels.extent()), " do not fit images of ",
             toText(work.stack->pixels.extent()));
    }
    if (!work.madeBy.empty() && std::ssize(phases) < labels.phases()) {
        std::vector<FrameIndex> frames;
        for (const int phase : phases) frames.push_back({0, phase});
        pinPhases(work, frames);
    }
    std::set<StructureFrame> taken;
    // The RV comes first, so that an LV which is about to be replaced takes nothing from it.
    for (const Structure structure : {Structure::Rv, Structure::Lv}) {
        if (std::ranges::none_of(labels, [&](auto value) { return belongsTo(value, structure); }))
            continue;
        for (const int phase : phases) {
            for (int slice = 0; slice < labels.slices(); ++slice) {
                const StructureFrame at{structure, {slice, phase}};
                setLabels(work, at.frame,
                          withStructure(labelsAt(work, at.frame), structure,
                                        labels.frame(slice, phase), structure));
                release(work, at);
                claim(work, at, Maker::Import);
                if (reviewed) work.accepted.insert(at);
                taken.insert(at);
            }
        }
    }
    const auto isTaken = [&](const analysis::Doubt& doubt) {
        return taken.contains({doubt.structure, doubt.frame});
    };
    std::erase_if(work.doubts, isTaken);
    if (!taken.empty()) {
        std::ranges::copy_if(
            analysis::findDoubts({.stack = work.stack, .labels = work.labels}, threads),
            std::back_inserter(work.doubts), isTaken);
    }
    if (std::ssize(work.makers) == std::ssize(structureTable) * labels.slices() * labels.phases())
        work.madeBy.clear();
    work.warnings = std::move(warnings);
}

void correct(Work& work, StructureFrame at, MaskView labels) {
    const Mask before = labelsAt(work, at.frame);
    const Mask after = withStructure(before, at.structure, labels);
    if (after == before) return;
    pinPhases(work, {&at.frame, 1});
    setLabels(work, at.frame, after);
    claim(work, at, Maker::Person);
}

void draw(Work& work, Label label, const Mark& mark) {
    const StructureFrame at{infoOf(label).structure, {mark.slice, mark.phase}};
    const Mask labels = labelsAt(work, at.frame);
    Mask drawn(labels.columns(), labels.rows());
    if (mark.kind == Mark::Kind::Outline) {
        fillPolygon(mark.points, 1, drawn);
        return correct(work, at, withOutline(labels, label, drawn));
    }
    paintStroke(mark.points, mark.radiusMm, work.stack->geometry.spacing, 1, drawn);
    correct(work, at, withBrush(labels, label, drawn, mark.kind == Mark::Kind::KeepOut));
}

void remove(Work& work, StructureFrame at) {
    correct(work, at, Mask(work.stack->pixels.columns(), work.stack->pixels.rows()));
}

void addStroke(Work& work, const analysis::Stroke& stroke, std::shared_ptr<const Stack> images) {
    const StructureFrame at{infoOf(stroke.label).structure, {stroke.mark.slice, stroke.mark.phase}};
    analysis::Request request{.stack = std::move(images), .strokes = work.strokes};
    request.strokes.push_back(stroke);
    if (std::ranges::any_of(work.labels, std::identity())) {
        // One frame takes less time than a screen's refresh. Threads or a GPU would only have to
        // be woken, or wait for a running job.
        correct(work, at, resolveFrame(request, at, labelsAt(work, at.frame), Backend::cpu(1)));
    }
    work.strokes = std::move(request.strokes);
}

Carried carry(const Work& work, StructureFrame source, Reach reach, const Backend& backend) {
    if (work.labels.empty()) fail("there are no contours to carry yet");
    Carried carried{source, neighboursOf(source.frame, reach, work.labels.extent())};
    std::erase_if(carried.targets, [&](FrameIndex frame) {
        return work.makerOf({source.structure, frame}) == Maker::Person;
    });
    if (carried.targets.empty())
        fail("there is no neighbour to carry to that you have not corrected");
    analysis::Request request = requestOf(work, true);
    std::erase_if(request.corrected, [&](StructureFrame at) {
        return at.structure == source.structure &&
               std::ranges::count(carried.targets, at.frame) > 0;
    });
    carried.labels = analysis::carry(request, source, carried.targets, backend);
    return carried;
}

void takeCarried(Work& work, const Carried& carried) {
    std::vector<FrameIndex> frames = carried.targets;
    frames.push_back(carried.source.frame);
    pinPhases(work, frames);
    // Whoever carries a frame that the analysis made has found it right.
    if (!work.keeps(carried.source)) work.accepted.insert(carried.source);
    for (std::size_t i = 0; i < carried.targets.size(); ++i) {
        const StructureFrame at{carried.source.structure, carried.targets[i]};
        if (work.makerOf(at) == Maker::Person) continue;  // since the carry began
        setLabels(work, at.frame, withMade(work, at, carried.labels[i]));
        claim(work, at, Maker::Carry);
    }
}

void accept(Work& work, StructureFrame at) {
    const Figures figures = measure(work);
    for (const analysis::Flag& flag : figures.review.flags) {
        const int phase = flag.frame.phase;
        const bool measured =
            phase == figures.measures.edPhase || phase == figures.measures.esPhase;
        if (flag.structure == at.structure && flag.frame.slice == at.frame.slice &&
            (phase == at.frame.phase || !measured)) {
            work.accepted.insert({flag.structure, flag.frame});
        }
    }
}

bool isOn(const analysis::Stroke& stroke, StructureFrame at) {
    return FrameIndex{stroke.mark.slice, stroke.mark.phase} == at.frame &&
           (stroke.label == Background || belongsTo(stroke.label, at.structure));
}

void release(Work& work, StructureFrame at) {
    work.makers.erase(at);
    work.accepted.erase(at);
    std::erase_if(work.strokes, [&](const analysis::Stroke& stroke) { return isOn(stroke, at); });
}

}  // namespace myofield::work
