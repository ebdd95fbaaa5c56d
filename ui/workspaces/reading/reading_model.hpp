#pragma once

#include "core/work/edits.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {

/// What the views of the Analyse workspace observe. Its tools change the work through it.
class ReadingModel : public QObject {
    Q_OBJECT

public:
    using Change = std::function<void(work::Work&)>;

    explicit ReadingModel(Session& owner);

    Session& session;

    const work::Work& work() const { return session.document.work(); }
    work::FrameIndex frameOnShow() const { return {session.view.slice(), session.view.phase()}; }
    /// The chosen structure in that frame.
    work::StructureFrame chosen() const { return {infoOf(target_).structure, frameOnShow()}; }
    /// Those of a running analysis, unless the frame is corrected. Without data if there are none.
    MaskView labels(work::FrameIndex frame) const;

    /// False while nothing is labelled; the figures are then blank.
    bool measured() const { return measured_; }
    const work::Figures& figures() const { return figures_; }
    const study::Measures& measures() const { return figures_.measures; }
    /// Whether either ventricle counts in that slice, by the base and the apex that the reader set.
    bool counts(int slice) const;
    /// A square around all labels; the middle of the image without any.
    Region heartRegion() const { return heartRegion_; }
    /// The stage of a running analysis, or how the last one ended.
    const QString& status() const { return status_; }

    /// What the tools work on. Only the reader changes it.
    Label target() const { return target_; }
    void setTarget(Label label);

    Job analysisJob();
    TimedJob timedJob() const;

    /// One step of undo. A refusal is shown, and gives false.
    bool change(const QString& text, const Change& apply);
    /// The same for a change to the labels on show, which may be those of a running analysis.
    void changeFrame(const QString& text, work::FrameIndex frame, const Change& apply);
    void carry(work::Reach reach);

Q_SIGNALS:
    void changed();
    void analysed();

private:
    void remeasure();
    void findRegion(const LabelVolume& labels);

    std::shared_ptr<const analysis::Progress> live_;
    work::Figures figures_;
    long measuredRevision_ = 0;
    bool answersGesture_ = false;
    bool measured_ = false;
    Region heartRegion_;
    QString status_;
    Label target_ = LvCavity;
};

}  // namespace myofield::ui
