#pragma once

#include "ui/model/reading.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {

QColor labelColour(Label label);

inline analysis::FrameIndex frameOf(const analysis::Stroke& stroke) {
    return {stroke.mark.slice, stroke.mark.phase};
}

/// What the views of the Analyse workspace observe, and what its tools do to the document.
class ReadingModel : public QObject {
    Q_OBJECT

public:
    enum class Reach { NextPhases, WholeCycle, NextSlices };

    explicit ReadingModel(Session& owner);

    Session& session;

    const Reading& reading() const { return session.document.reading(); }
    analysis::FrameIndex frameOnShow() const {
        return {session.view.slice(), session.view.phase()};
    }
    /// Those of a running analysis, unless the frame is corrected. Without data if there are none.
    MaskView labels(analysis::FrameIndex frame) const;
    /// A copy to edit, blank if there are none.
    Mask copyOfLabels(analysis::FrameIndex frame) const;
    /// Absent while nothing is labelled.
    const std::optional<study::Measures>& measures() const { return measures_; }
    /// Whether the slice lies between the base and the apex that the reader set.
    bool counts(int slice) const;
    /// A square around all labels; the middle of the image without any.
    Region heartRegion() const { return heartRegion_; }
    /// The stage of a running analysis, or how the last one ended.
    const QString& status() const { return status_; }

    /// What the brushes and the outline work on.
    Label target() const { return target_; }
    void setTarget(Label label);

    Job analysisJob(const ParameterSet& parameters);
    TimedJob timedJob(const ParameterSet& parameters) const;

    // Each of these is one step of undo.
    void change(const QString& text, const std::function<void(Reading&)>& apply);
    void correct(const QString& text, analysis::FrameIndex frame, MaskView corrected);
    /// Solves the stroke's frame again under it.
    void addStroke(const Mark& mark);
    void carry(Reach reach);
    /// Lets the next run solve the frame afresh.
    void release(analysis::FrameIndex frame);

Q_SIGNALS:
    void changed();
    void analysed();

private:
    /// What the measures depend on, within one stack: the labels' revision, and the settings.
    using Measurable = std::pair<long, study::Settings>;

    Measurable measurable() const;
    analysis::Request request() const;
    void accept(const analysis::Result& result);
    void remeasure();
    void findRegion(const LabelVolume& labels);

    std::shared_ptr<const analysis::Progress> live_;
    std::optional<study::Measures> measures_;
    Measurable measured_;
    Region heartRegion_;
    QString status_;
    Label target_ = LvCavity;
};

}  // namespace myofield::ui
