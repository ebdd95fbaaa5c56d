#include <QBoxLayout>
#include <QLabel>

#include "core/base/masks.hpp"
#include "core/methods/motion/compensation.hpp"
#include "core/methods/motion/maps.hpp"
#include "core/methods/motion/warp.hpp"
#include "ui/model/edit.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/canvas/drawing_tools.hpp"
#include "ui/widgets/check_box.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/line_chart.hpp"
#include "ui/widgets/parameter_form.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/run_controls.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/motion/field_painting.hpp"
#include "ui/workspaces/motion/motion_exports.hpp"
#include "ui/workspaces/motion/strain_panel.hpp"
#include "ui/workspaces/segment/segment_tools.hpp"

namespace myofield::ui {
namespace {

/// In the order of the "Show" list.
enum class MotionDisplay { Arrows, Grid, Magnitude, Jacobian, Predicted, Difference, Contours };

QString fidelityText(const motion::Compensation& result) {
    const auto line = [](const QString& name, const motion::Fidelity& fidelity) {
        const QString psnr =
            std::isfinite(fidelity.psnrDb) ? QString::number(fidelity.psnrDb, 'f', 1) : "∞";
        return QString("%1: MSE %2, PSNR %3 dB").arg(name).arg(fidelity.mse, 0, 'g', 4).arg(psnr);
    };
    return QStringList{line("No motion", result.still), line("Field", result.field),
                       line("Blocks", result.blocks),
                       QString("Parameters: field %1, blocks %2")
                           .arg(result.parameters)
                           .arg(result.blockParameters)}
        .join('\n');
}

/// What has changed that the strain depends on, as the start of a sentence; empty if nothing has.
QString changeBetween(const TrackingInput& then, const TrackingInput& now) {
    if (then.request.wall != now.request.wall || then.guide != now.guide ||
        then.request.reference != now.request.reference) {
        return "The contours have changed";
    }
    if (then.request.excludedSlices != now.request.excludedSlices)
        return "The slices that count have changed";
    return then.options == now.options ? "" : "The parameters have changed";
}

class MotionWorkspace final : public Workspace {
public:
    explicit MotionWorkspace(Session& session)
        : Workspace(session), strain_(std::make_unique<StrainPanel>(session.view)) {
        for (auto& tool : segmentTools(session)) {
            const QString& name = tool->info().name;
            if (name.endsWith("contour") || name == "Eraser") addTool(std::move(tool));
        }
        layOut();
        connect(display_, &QComboBox::currentIndexChanged, this, &MotionWorkspace::refreshDisplay);
        connect(flagging_, &QCheckBox::toggled, this, &MotionWorkspace::refreshDisplay);
        connect(&session.view, &ViewState::frameChanged, this, &MotionWorkspace::compareWithBlocks);
        connect(&session.view, &ViewState::frameChanged, this, &MotionWorkspace::showExclusion);
        connect(form_, &ParameterForm::changed, this, [this] {
            if (result_) showResult();
        });
        connect(excluding_, &QCheckBox::clicked, this, &MotionWorkspace::excludeSlice);
        connect(&session.view, &ViewState::playingChanged, this,
                &MotionWorkspace::compareWithBlocks);
        connect(&session.document, &Document::leavingStack, this, [this](bool closingStudy) {
            if (closingStudy) results_.clear();
        });
        connect(&session.document, &Document::stackChanged, this, &MotionWorkspace::showResult);
        connect(&session.document, &Document::edited, this, [this] {
            showExclusion();
            if (result_) showResult();
        });
        showResult();
    }

    void paintImage(const Scene& scene) override {
        if (!shown() || !compensating()) return;
        Image<float> picture = predicted(scene);
        DisplayWindow window = session_.view.window();
        if (display() == MotionDisplay::Difference) {
            const ImageView<const float> fixed = referenceFrame(scene);
            std::transform(fixed.begin(), fixed.end(), picture.begin(), picture.begin(),
                           std::minus());
            window.level = 0;
        }
        scene.drawPicture(greyPicture(picture, window));
    }

    void paintOverlay(const Scene& scene) override {
        if (const TrackedCine* cine = shown(); cine != nullptr && !compensating()) {
            const motion::Field& field = cine->tracking.fields.at(scene.phase);
            if (display() == MotionDisplay::Arrows) paintArrows(scene, field);
            if (display() == MotionDisplay::Grid) paintWarpedGrid(scene, field);
            if (display() == MotionDisplay::Magnitude) paintMagnitude(scene, field);
            if (display() == MotionDisplay::Jacobian) paintJacobian(scene, field);
            if (flagging_->isChecked() && !live_) {
                paintDoubts(
                    scene, field,
                    motion::doubtMap(field, scene.slice, referenceFrame(scene), predicted(scene)));
            }
            if (!cine->labels.empty())
                paintCarriedLabels(scene, field, cine->labels.frame(scene.slice));
            if (!cine->strain.leftOut.empty())
                paintLeftOut(scene, field, cine->strain.leftOut.frame(scene.slice));
        }
        if (const LabelVolume& labels = session_.document.volume(Layer::Labels);
            !shown() && scene.phase < labels.phases() && !labels.empty()) {
            scene.drawLabels(labels.frame(scene.slice, scene.phase));
        }
        if (!shown() || !compensating()) paintDrawnContours(scene);
    }

    QWidget* companionView() override { return strain_->hasStrain() ? strain_.get() : nullptr; }

    QString nextStep() const override {
        if (session_.document.stack()->pixels.phases() < 2)
            return "Motion needs a cine: this stack has one phase";
        if (session_.jobs.busy()) return {};
        if (shown()) {
            const bool still =
                session_.view.phase() == shown()->tracking.reference && !session_.view.playing();
            return still ? "Motion is measured from this phase. Press Space to play the cine" : "";
        }
        if (!session_.document.volume(Layer::Labels).empty()) return "Press Track for the strain";
        if (session_.document.stack()->view == CardiacView::LongAxis) {
            return "For longitudinal strain, draw the LV cavity's contour, then press Track";
        }
        return "Press Track. For strain, first run Analyse or draw both borders of the wall";
    }

    std::vector<Export> exports() override { return motionExports(session_, result_); }

    TimedJob timedJob() override {
        const auto run = [input = currentInput()](const Backend& backend, RunControl& control) {
            const motion::Tracking tracking = trackCine(input, backend, control).tracking;
            return Trial{tracking.summary, tracking};
        };
        const auto agreement = [](const std::any& first, const std::any& second) {
            const double pixels = meanDisagreement(std::any_cast<const motion::Tracking&>(first),
                                                   std::any_cast<const motion::Tracking&>(second));
            return QString("Fields differ by %1 pixels on average").arg(pixels, 0, 'f', 4);
        };
        return {"Tracking the cine", run, agreement};
    }

private:
    void layOut() {
        display_->addItems({"Arrows", "Warped grid", "Magnitude", "Jacobian", "Predicted frame",
                            "Difference", "Contours only"});
        flagging_->setChecked(true);
        flagging_->setToolTip("Magenta: the field folds. Amber: the images match poorly.");
        wholeFrames_->setToolTip("Otherwise only the heart's surroundings, which is much faster.");
        excluding_->setToolTip("It still counts for the volumes and the mass.");
        outcome_->setObjectName("Outcome");
        fidelity_->setObjectName("Fidelity");
        errors_->setObjectName("Error curve");
        errors_->setFixedHeight(150);
        QVBoxLayout* curve = column(convergence_, 4);
        curve->addWidget(heading("Mismatch while solving"));
        curve->addWidget(errors_);
        curve->addWidget(note("It steps up where a finer level of detail begins."));

        QVBoxLayout* layout = column(this);
        layout->addWidget(new RunControls(session_, "Track", [this] { return makeJob(); }));
        layout->addWidget(outcome_);
        layout->addWidget(wholeFrames_);
        layout->addWidget(excluding_);
        layout->addWidget(heading("Show"));
        layout->addWidget(display_);
        layout->addWidget(flagging_);
        layout->addWidget(fidelity_);
        layout->addWidget(convergence_);
        layout->addWidget(fold("Parameters", form_));
        layout->addStretch();
    }

    const TrackedCine* shown() const { return live_ ? live_.get() : result_.get(); }
    MotionDisplay display() const { return static_cast<MotionDisplay>(display_->currentIndex()); }
    /// Both of these pictures lie on the reference phase, where the overlays do not belong.
    bool compensating() const {
        return display() == MotionDisplay::Predicted || display() == MotionDisplay::Difference;
    }

    ImageView<const float> referenceFrame(const Scene& scene) const {
        return shown()->stack->pixels.frame(scene.slice, shown()->tracking.reference);
    }
    Image<float> predicted(const Scene& scene) const {
        return motion::warpSlice(shown()->tracking.fields.at(scene.phase), shown()->stack->pixels,
                                 scene.slice, scene.phase);
    }

    void paintDrawnContours(const Scene& scene) const {
        for (Mark mark : session_.document.marks()) {
            if (mark.kind != Mark::Kind::Outline || mark.slice != scene.slice) continue;
            if (shown() && mark.phase != scene.phase) {
                mark.points =
                    shown()->tracking.carry(mark.points, mark.slice, mark.phase, scene.phase);
                mark.phase = scene.phase;
            }
            paintMark(scene, mark, markColour(mark.kind));
        }
    }

    TrackingInput currentInput() const {
        return trackingInput(session_.document, motion::parameters().toOptions(form_->values()),
                             wholeFrames_->isChecked());
    }

    void showExclusion() {
        const Document& document = session_.document;
        excluding_->setChecked(document.stack() && document.work().settings.noStrainSlices.contains(
                                                       session_.view.slice()));
    }

    void excludeSlice(bool excluded) {
        const auto change = [&, slice = session_.view.slice()](work::Work& after) {
            after.settings.noStrainSlices.erase(slice);
            if (excluded) after.settings.noStrainSlices.insert(slice);
        };
        Edit(session_.document, "choosing the slices for strain").apply(change).commit();
    }

    Job makeJob() {
        const auto work = [this, input = currentInput()](const JobContext& context) -> Delivery {
            const auto preview = [&](const motion::Tracking& tracking) {
                context.show([this, cine = std::make_shared<TrackedCine>(
                                        TrackedCine{input.stack, tracking})] {
                    live_ = cine;
                    refreshDisplay();
                });
            };
            return [this, cine = std::make_shared<TrackedCine>(trackCine(
                              input, context.backend, context.control, preview))] { accept(cine); };
        };
        return {"Tracking", work, [this] {
                    live_ = nullptr;
                    refreshDisplay();
                }};
    }

    void accept(std::shared_ptr<const TrackedCine> cine) {
        Summary summary = cine->tracking.summary;
        summary.warnings.insert(summary.warnings.end(), cine->strain.warnings.begin(),
                                cine->strain.warnings.end());
        session_.sayWarnings(summary);
        results_[session_.document.stackIndex()] = std::move(cine);
        showResult();
    }

    /// That of the current stack. Its strain holds only for the contours and settings that gave it.
    void showResult() {
        result_ = results_[session_.document.stackIndex()];
        outcome_->setText("Follows the wall through the cine, and measures its strain.");
        if (result_) {
            outcome_->setText(QString("From phase %1. %2")
                                  .arg(result_->tracking.reference + 1)
                                  .arg(describeRun(result_->tracking.summary)));
        }
        if (result_ && !result_->labels.empty()) {
            if (const QString change = changeBetween(result_->input, currentInput());
                !change.isEmpty()) {
                result_ =
                    std::make_shared<TrackedCine>(TrackedCine{result_->stack, result_->tracking});
                outcome_->setText(change + ". Press Track for the strain.");
            } else if (!result_->input.unusable.empty()) {
                outcome_->setText("The figures are " + qt(result_->input.unusable));
            }
        }
        showExclusion();
        strain_->setStrain(result_ ? result_->strain : strain::Strain());
        refreshDisplay();
        Q_EMIT session_.workspaceChanged();
    }

    void refreshDisplay() {
        display_->setEnabled(shown() != nullptr);
        flagging_->setEnabled(shown() != nullptr);
        convergence_->setVisible(shown() != nullptr);
        if (shown()) {
            const std::vector<float>& curve = shown()->tracking.errorCurve;
            errors_->setCurves(
                {{{}, colours::accent, LineChart::indexed({curve.begin(), curve.end()})}});
        }
        compareWithBlocks();
        Q_EMIT session_.repaintNeeded();
    }

    /// Block matching takes longer than a frame of the cine, so it waits for a pause.
    void compareWithBlocks() {
        matcher_.cancel();
        const bool wanted = result_ && !live_ && compensating();
        fidelity_->setVisible(wanted);
        fidelity_->setText(
            session_.view.playing() ? "Pause the cine to compare with block matching." : "");
        if (!wanted || session_.view.playing()) return;
        const auto work = [this, cine = result_, slice = session_.view.slice(),
                           phase = session_.view.phase()](const JobContext&) -> Delivery {
            const Volume<float>& pixels = cine->stack->pixels;
            const QString text =
                fidelityText(motion::compensate(cine->tracking.fields.at(phase), pixels, pixels,
                                                slice, cine->tracking.reference, phase));
            return [this, text] { fidelity_->setText(text); };
        };
        matcher_.start({"Matching blocks", work});
    }

    std::map<int, std::shared_ptr<const TrackedCine>> results_;  ///< by stack
    std::shared_ptr<const TrackedCine> result_;
    std::shared_ptr<const TrackedCine> live_;  ///< while the solver runs
    std::unique_ptr<StrainPanel> strain_;
    QCheckBox* wholeFrames_ = checkBox("Track whole frames");
    QCheckBox* excluding_ = checkBox("No strain from this slice");
    QLabel* outcome_ = note();
    QComboBox* display_ = new ChoiceField("Show");
    QCheckBox* flagging_ = checkBox("Flag folds and poor matches");
    QLabel* fidelity_ = note();
    QWidget* convergence_ = new QWidget;
    LineChart* errors_ = new LineChart("Iteration", "Error");
    ParameterForm* form_ =
        new ParameterForm(session_.document, "motion", motion::parameters().defaults());
    JobRunner matcher_;
};

const Registry<WorkspaceEntry>::Add motionEntry(
    {"motion", "Motion", "motion", 30,
     [](Session& session) { return std::make_unique<MotionWorkspace>(session); }});

}  // namespace
}  // namespace myofield::ui
