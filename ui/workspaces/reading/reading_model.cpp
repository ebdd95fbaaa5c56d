#include "ui/workspaces/reading/reading_model.hpp"

#include <QRect>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/strokes.hpp"
#include "ui/model/edit.hpp"
#include "ui/model/sheet.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

using analysis::FrameIndex;

/// Nearest first.
std::vector<FrameIndex> neighboursOf(FrameIndex source, ReadingModel::Reach reach, Extent extent) {
    std::vector<FrameIndex> found;
    const bool slices = reach == ReadingModel::Reach::NextSlices;
    const int furthest = reach == ReadingModel::Reach::WholeCycle ? extent.phases / 2 : 1;
    for (int distance = 1; distance <= furthest; ++distance) {
        for (const int step : {distance, -distance}) {
            const FrameIndex frame =
                slices ? FrameIndex{source.slice + step, source.phase}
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

bool drawnByHand(const Reading& reading, FrameIndex frame) {
    return reading.isCorrected(frame) && !reading.isCarried(frame);
}

}  // namespace

QColor labelColour(Label label) {
    if (label == LvCavity) return colours::lv;
    return label == RvCavity ? colours::rv : colours::myocardium;
}

ReadingModel::ReadingModel(Session& owner) : session(owner) {
    connect(&session.document, &Document::edited, this, [this] {
        if (measured_ != measurable()) return remeasure();
        Q_EMIT changed();
    });
    connect(&session.document, &Document::stackChanged, this, [this] {
        status_.clear();
        remeasure();
    });
    connect(this, &ReadingModel::changed, &session, &Session::repaintNeeded);
    remeasure();
}

MaskView ReadingModel::labels(FrameIndex frame) const {
    if (live_ && !live_->labels.empty() && !reading().isCorrected(frame)) {
        const MaskView streamed = live_->labels.frame(frame.slice, frame.phase);
        if (countInside(streamed.values()) > 0) return streamed;
    }
    const LabelVolume& all = session.document.volume(Layer::Labels);
    return all.empty() ? MaskView() : all.frame(frame.slice, frame.phase);
}

Mask ReadingModel::copyOfLabels(FrameIndex frame) const {
    const Extent extent = session.document.stack()->pixels.extent();
    const MaskView present = labels(frame);
    return present.data != nullptr ? Mask(present) : Mask(extent.columns, extent.rows);
}

bool ReadingModel::counts(int slice) const {
    if (!measures_) return true;
    const study::Settings& settings = reading().settings;
    const int towardsApex = measures_->apexSlice >= measures_->baseSlice ? 1 : -1;
    return (slice - settings.baseSlice.value_or(slice)) * towardsApex >= 0 &&
           (settings.apexSlice.value_or(slice) - slice) * towardsApex >= 0;
}

void ReadingModel::setTarget(Label label) {
    target_ = label;
    Q_EMIT changed();
}

ReadingModel::Measurable ReadingModel::measurable() const {
    return {session.document.sheet(session.document.stackIndex()).labelsRevision,
            reading().settings};
}

void ReadingModel::remeasure() {
    measured_ = measurable();
    const LabelVolume& all = session.document.volume(Layer::Labels);
    measures_.reset();
    if (std::ranges::any_of(all, std::identity())) {
        session.attempt([&] {
            const int threads = session.jobs.busy() ? 1 : availableThreads();
            measures_ = study::measure(*session.document.stack(), all, reading().settings, threads);
        });
    }
    findRegion(live_ ? live_->labels : all);
    Q_EMIT changed();
}

void ReadingModel::findRegion(const LabelVolume& all) {
    const Stack& stack = *session.document.stack();
    QRect covered;
    // Every fourth phase is enough, since the region has a margin.
    for (int phase = 0; !all.empty() && phase < all.phases(); phase += 4) {
        for (int slice = 0; slice < all.slices(); ++slice) {
            const Region own = boundingRegion(all.frame(slice, phase));
            covered |= QRect(own.x, own.y, own.columns, own.rows);
        }
    }
    Region box{covered.x(), covered.y(), covered.width(), covered.height()};
    if (box.empty()) {
        const Extent extent = stack.pixels.extent();
        box = {extent.columns / 4, extent.rows / 4, extent.columns / 2 + 1, extent.rows / 2 + 1};
    }
    const Spacing spacing = stack.geometry.spacing;
    const double sideMm = 1.06 * std::max(box.columns * spacing.x, box.rows * spacing.y);
    const int columns = qCeil(sideMm / spacing.x);
    const int rows = qCeil(sideMm / spacing.y);
    heartRegion_ = {box.x + (box.columns - columns) / 2, box.y + (box.rows - rows) / 2, columns,
                    rows};
}

analysis::Request ReadingModel::request() const {
    analysis::Request asked{
        session.document.solverStack(),         reading().lv,       reading().rv, reading().strokes,
        session.document.volume(Layer::Labels), reading().corrected};
    if (asked.labels.empty()) asked.labels = LabelVolume(asked.stack->pixels.extent());
    return asked;
}

Job ReadingModel::analysisJob(const ParameterSet& parameters) {
    const auto work = [this, asked = std::make_shared<const analysis::Request>(request()),
                       options = analysis::parameters().toOptions(parameters)](
                          const JobContext& context) {
        const auto preview = [&](analysis::Progress progress) {
            context.progress(progress.share);
            context.show([this, shown = std::make_shared<analysis::Progress>(std::move(progress))] {
                live_ = shown;
                status_ = qt(shown->stage) + "…";
                findRegion(shown->labels);
                Q_EMIT changed();
            });
        };
        return [this, result = analysis::analyze(*asked, options, context.backend, context.control,
                                                 preview)] { accept(result); };
    };
    return {"Analysing", work, [this] {
                live_.reset();
                status_.clear();
                remeasure();
            }};
}

void ReadingModel::accept(const analysis::Result& result) {
    status_ = describeRun(result.summary).replace("Converged", "Analysed");
    session.sayWarnings(result.summary);
    Edit edit(session.document, "analysis");
    // Frames may have been corrected since the run began.
    for (int phase = 0; phase < result.labels.phases(); ++phase) {
        for (int slice = 0; slice < result.labels.slices(); ++slice) {
            if (reading().isCorrected({slice, phase})) continue;
            edit.setFrame(Layer::Labels, slice, phase, result.labels.frame(slice, phase));
        }
    }
    Reading after = reading();
    after.doubts = result.doubts;
    std::erase_if(after.doubts, [&](const auto& doubt) { return after.isCorrected(doubt.frame); });
    after.warnings = result.summary.warnings;
    edit.setReading(std::move(after)).commit();
    Q_EMIT changed();
    Q_EMIT analysed();
}

TimedJob ReadingModel::timedJob(const ParameterSet& parameters) const {
    return {"The whole heart, " + qt(toText(session.document.stack()->pixels.extent())),
            [asked = request(), options = analysis::parameters().toOptions(parameters)](
                const Backend& backend, RunControl& control) {
                analysis::Result result = analysis::analyze(asked, options, backend, control);
                return Trial{result.summary, std::move(result.labels)};
            },
            diceAgreement};
}

void ReadingModel::change(const QString& text, const std::function<void(Reading&)>& apply) {
    Reading after = reading();
    apply(after);
    study::validate(after.settings, session.document.stack()->pixels.extent());
    Edit(session.document, text).setReading(std::move(after)).commit();
}

void ReadingModel::correct(const QString& text, FrameIndex frame, MaskView corrected) {
    if (std::ranges::equal(corrected, copyOfLabels(frame))) return;
    Reading after = reading();
    after.claim(frame);
    Edit(session.document, text)
        .setFrame(Layer::Labels, frame.slice, frame.phase, corrected)
        .setReading(std::move(after))
        .commit();
}

void ReadingModel::addStroke(const Mark& mark) {
    const FrameIndex frame{mark.slice, mark.phase};
    Reading after = reading();
    after.strokes.push_back({target_, mark});
    // Before any analysis there is nothing to correct: the stroke waits for the run.
    if (!measures_ && !live_) return Edit(session.document, "stroke").setReading(after).commit();
    after.claim(frame);
    // One frame takes less time than a screen's refresh, so the stroke and its result can be one
    // step of undo. Threads or a GPU would only have to be woken, or wait for a running job.
    const Mask solved =
        analysis::resolveFrame({.stack = session.document.solverStack(), .strokes = after.strokes},
                               frame, copyOfLabels(frame), Backend::cpu(1));
    Edit(session.document, "stroke")
        .setFrame(Layer::Labels, frame.slice, frame.phase, solved)
        .setReading(std::move(after))
        .commit();
}

void ReadingModel::carry(Reach reach) {
    if (session.jobs.busy()) fail("let the running job end, or cancel it, before carrying");
    if (!measures_) fail("there are no contours to carry yet");
    const FrameIndex source = frameOnShow();
    std::vector<FrameIndex> targets =
        neighboursOf(source, reach, session.document.stack()->pixels.extent());
    std::erase_if(targets, [&](FrameIndex frame) { return drawnByHand(reading(), frame); });
    if (targets.empty()) fail("there is no neighbour to carry to that you have not corrected");
    analysis::Request asked = request();
    std::erase_if(asked.corrected,
                  [&](FrameIndex frame) { return std::ranges::count(targets, frame) > 0; });

    const auto accept = [this, source, targets](const std::vector<Mask>& carried) {
        Reading after = reading();
        after.claim(source);
        Edit edit(session.document, "carrying");
        for (std::size_t i = 0; i < targets.size(); ++i) {
            if (drawnByHand(after, targets[i])) continue;
            edit.setFrame(Layer::Labels, targets[i].slice, targets[i].phase, carried[i]);
            after.claim(targets[i]);
            after.carried.push_back(targets[i]);
        }
        edit.setReading(std::move(after)).commit();
    };
    session.jobs.start({"Carrying", [=, asked = std::move(asked)](const JobContext& context) {
                            return std::bind_front(
                                accept, analysis::carry(asked, source, targets, context.backend));
                        }});
}

void ReadingModel::release(FrameIndex frame) {
    change("releasing", [frame](Reading& after) {
        std::erase(after.corrected, frame);
        std::erase(after.carried, frame);
        std::erase_if(after.strokes,
                      [frame](const auto& stroke) { return frameOf(stroke) == frame; });
    });
}

}  // namespace myofield::ui
