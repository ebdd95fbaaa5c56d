#include "ui/workspaces/reading/reading_model.hpp"

#include <QRect>
#include <QScopedValueRollback>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/work/long_axis.hpp"
#include "ui/model/edit.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {

ReadingModel::ReadingModel(Session& owner) : session(owner) {
    connect(&session.document, &Document::edited, this, [this] {
        if (measuredRevision_ == session.document.readingRevision()) return;
        // The reader's eye is on the contour, and the figures can follow it.
        if (answersGesture_) Q_EMIT session.repaintUrgent();
        remeasure();
    });
    connect(&session.document, &Document::stackChanged, this, [this] {
        status_.clear();
        remeasure();
    });
    connect(this, &ReadingModel::changed, &session, &Session::repaintNeeded);
    remeasure();
}

MaskView ReadingModel::labels(work::FrameIndex frame) const {
    const auto kept = [&](const StructureInfo& info) {
        return work().keeps({info.structure, frame});
    };
    if (live_ && !live_->labels.empty() && std::ranges::none_of(structureTable, kept)) {
        const MaskView streamed = live_->labels.frame(frame.slice, frame.phase);
        if (countInside(streamed.values()) > 0) return streamed;
    }
    const LabelVolume& all = work().labels;
    return all.empty() ? MaskView() : all.frame(frame.slice, frame.phase);
}

bool ReadingModel::counts(int slice) const {
    return !measured_ || measures().lv.counts(slice) || measures().rv.counts(slice);
}

void ReadingModel::setTarget(Label label) {
    target_ = label;
    Q_EMIT changed();
}

void ReadingModel::remeasure() {
    figures_ = {};
    measuredRevision_ = session.document.readingRevision();
    measured_ = countInside(work().labels) > 0 && session.attempt([&] {
        figures_ = measure(work(), session.jobs.busy() ? 1 : availableThreads());
    });
    findRegion(live_ ? live_->labels : work().labels);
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

Job ReadingModel::analysisJob() {
    const auto accept = [this](const analysis::Result& result,
                               const std::shared_ptr<const longaxis::Tracks>& views) {
        status_ = describeRun(result.summary).replace("Converged", "Analysed");
        session.sayWarnings(result.summary);
        change("analysis", [&](work::Work& after) {
            takeAnalysis(after, result);
            takeLongAxis(after, views);
        });
        Q_EMIT changed();
        Q_EMIT analysed();
    };
    const auto run = [this, accept,
                      asked = std::make_shared<const work::Work>(
                          session.document.workForSolvers())](const JobContext& context) {
        const auto preview = [&](analysis::Progress progress) {
            context.progress(progress.share);
            context.show([this, shown = std::make_shared<analysis::Progress>(std::move(progress))] {
                live_ = shown;
                status_ = qt(shown->stage) + "…";
                findRegion(shown->labels);
                Q_EMIT changed();
            });
        };
        analysis::Result result = analyse(*asked, context.backend, context.control, preview);
        auto views = trackLongAxis(*asked, result, context.backend, context.control);
        return std::bind_front(accept, std::move(result), std::move(views));
    };
    return {"Analysing", run, [this] {
                live_.reset();
                status_.clear();
                remeasure();
            }};
}

TimedJob ReadingModel::timedJob() const {
    return {
        "The whole heart, " + qt(toText(session.document.stack()->pixels.extent())),
        [asked = session.document.workForSolvers()](const Backend& backend, RunControl& control) {
            analysis::Result result = analyse(asked, backend, control);
            return Trial{result.summary, std::move(result.labels)};
        },
        diceAgreement};
}

bool ReadingModel::change(const QString& text, const Change& apply) {
    return session.attempt([&] { Edit(session.document, text).apply(apply).commit(); });
}

void ReadingModel::changeFrame(const QString& text, work::FrameIndex frame, const Change& apply) {
    session.attempt([&] {
        Edit edit(session.document, text);
        if (const MaskView shown = labels(frame); live_ && shown.data != nullptr)
            edit.setFrame(Layer::Labels, frame.slice, frame.phase, shown);
        const QScopedValueRollback answering(answersGesture_, true);
        edit.apply(apply).commit();
    });
}

void ReadingModel::carry(work::Reach reach) {
    if (session.jobs.busy()) fail("let the running job end, or cancel it, before carrying");
    session.jobs.start(
        {"Carrying", [this, reach, source = chosen(),
                      asked = session.document.workForSolvers()](const JobContext& context) {
             return [this, carried = work::carry(asked, source, reach, context.backend)] {
                 change("carrying", [&](work::Work& after) { takeCarried(after, carried); });
             };
         }});
}

}  // namespace myofield::ui
