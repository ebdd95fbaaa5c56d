#include "core/base/statistics.hpp"
#include "core/heart/measures/wall_measures.hpp"
#include "core/work/long_axis.hpp"
#include "ui/model/project/layer_exports.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/canvas/drawing_tools.hpp"
#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parameter_form.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/run_controls.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/reading/contour_tool.hpp"
#include "ui/workspaces/reading/panels.hpp"

namespace myofield::ui {
namespace {

/// Fat near the coil often sets the automatic window, and leaves the heart dark.
DisplayWindow narrowedToBlood(DisplayWindow whole, const Stack& stack, const LabelVolume& labels) {
    std::vector<float> blood;
    for (std::size_t i = 0; i < labels.extent().onePhase().size(); ++i) {
        if (labels[i] == LvCavity) blood.push_back(stack.pixels[i]);
    }
    const double black = whole.level - whole.width / 2;
    const double width = 1.15 * (quantile(blood, 0.95) - black);
    if (blood.empty() || width <= 0 || width >= whole.width) return whole;
    return {black + width / 2, width, whole.inverted};
}

/// Fills the panel until there are measures.
QWidget* readingSteps() {
    static constexpr const char* steps[] = {
        "Press Analyse. If it finds the wrong place, click in the LV and then in the RV.",
        "Go through the flagged slices. Drag a contour to correct it.",
        "Write the report. The Motion tab shows the strain."};
    auto* card = new QFrame;
    card->setProperty("role", "card");
    QVBoxLayout* layout = column(card, 10);
    layout->setContentsMargins(12, 12, 12, 12);
    int count = 0;
    for (const char* step : steps) {
        QLabel* number = plainLabel(QString::number(++count), "key");
        number->setFixedWidth(10);
        QHBoxLayout* line = row();
        line->addWidget(number, 0, Qt::AlignTop);
        line->addWidget(note(step), 1);
        layout->addLayout(line);
    }
    return card;
}

/// Labels the whole heart, and lets the reader check, correct and report it.
class ReadingWorkspace : public Workspace {
public:
    explicit ReadingWorkspace(Session& session)
        : Workspace(session), model_(new ReadingModel(session)), review_(makeReviewPane(*model_)) {
        model_->setParent(this);
        addTools();
        QLabel* status = note();
        status->setObjectName("Outcome");
        QWidget* measures = makeMeasuresPanel(*model_);
        QWidget* curves = makeVolumeCurves(*model_);
        QWidget* thickness = makeThicknessBullseye(*model_);
        QWidget* steps = readingSteps();
        QPushButton* report = button("Report", "report", [this] {
            session_.save(exports().front());  // the PDF
        });
        report->setText("Write the PDF report");
        QPushButton* preview =
            button("Preview", "eye", [this] { previewReport(session_, *window()); });
        preview->setToolTip("Look at the report before writing it (Ctrl+P)");
        addKey(preview, Qt::CTRL | Qt::Key_P);
        QHBoxLayout* reporting = row();
        reporting->addWidget(preview);
        reporting->addWidget(report, 1);
        // Its job would cancel a running analysis.
        const auto offerPreview = [this, preview] {
            preview->setEnabled(model_->measured() && !session_.jobs.busy());
        };
        connect(&session.jobs, &JobRunner::stateChanged, this, offerPreview);
        connect(model_, &ReadingModel::changed, this, offerPreview);
        QPushButton* forget = button("Forget the clicks", {}, [this] {
            model_->change("forgetting the clicks",
                           [](work::Work& after) { after.lv = after.rv = {}; });
        });
        auto* options = new QWidget;
        column(options)->addWidget(makeModelChoice(*model_));
        options->layout()->addWidget(
            new ParameterForm(session.document, "analysis", analysis::parameters().defaults()));
        options->layout()->addWidget(forget);

        QVBoxLayout* layout = column(this, 5);
        layout->addWidget(
            new RunControls(session, "Analyse", [this] { return model_->analysisJob(); }));
        layout->addWidget(status);
        layout->addWidget(steps);
        layout->addWidget(fold("Phases, slices and patient", makeSettingsPanel(*model_)));
        layout->addWidget(measures);
        layout->addLayout(reporting);
        layout->addWidget(curves);
        layout->addWidget(thickness);
        layout->addWidget(fold("Reader and comments", makeReaderPanel(*model_)));
        layout->addWidget(fold("Options", options));
        layout->addStretch();

        connect(model_, &ReadingModel::changed, this, [=, this] {
            const bool measured = model_->measured();
            const QString hint =
                measured ? ""
                         : "Labels both ventricles in every slice and phase of a short-axis cine.";
            status->setText(model_->status().isEmpty() ? hint : model_->status());
            status->setVisible(!status->text().isEmpty());
            measures->setVisible(measured);
            const bool usable = measured && model_->figures().unusable.empty();
            curves->setVisible(usable && session_.document.stack()->pixels.phases() > 1);
            thickness->setVisible(usable);
            steps->setVisible(!measured);
            report->setEnabled(measured);
            forget->setEnabled(model_->work().lv || model_->work().rv);
        });
        connect(model_, &ReadingModel::analysed, this, &ReadingWorkspace::beginReview);
        connect(&session.document, &Document::stackChanged, this,
                &ReadingWorkspace::chooseFirstTool);
        Q_EMIT model_->changed();
    }

    ~ReadingWorkspace() override { delete review_; }

    QWidget* companionView() override { return review_; }
    TimedJob timedJob() override { return model_->timedJob(); }

    QString nextStep() const override {
        if (model_->measured() || session_.jobs.busy()) return {};
        if (session_.document.stack()->view == CardiacView::LongAxis) {
            return "This is a long-axis view. Analyse needs the short-axis stack";
        }
        if (!model_->work().lv) return "Press Analyse, or click in the LV of a middle slice";
        return model_->work().rv ? "Press Analyse" : "Now click in the RV";
    }

    std::vector<Export> exports() override { return layerExports(session_, Layer::Labels); }

    void paintOverlay(const Scene& scene) override {
        const work::Work& work = model_->work();
        if (const MaskView labels = model_->labels({scene.slice, scene.phase});
            labels.data != nullptr) {
            // A ventricle is faint beyond its base and the apex.
            Mask counted(labels);
            const Mask blank(labels.columns, labels.rows);
            scene.painter.setOpacity(0.35);
            for (const StructureInfo& info : structureTable) {
                if (!model_->measured() ||
                    model_->measures().of(info.structure).counts(scene.slice))
                    continue;
                scene.drawLabels(withStructure(blank, info.structure, labels));
                counted = withStructure(counted, info.structure, blank);
            }
            scene.painter.setOpacity(1);
            scene.drawLabels(counted);
            if (work.settings.papillary == study::Papillary::Myocardium) {
                Mask muscles(labels.columns, labels.rows);
                const auto image = scene.stack.pixels.frame(scene.slice, scene.phase);
                for (const std::size_t i : study::papillaryPixels(image, counted)) muscles[i] = 1;
                scene.drawMask(muscles, colours::myocardium);
            }
        }
        scene.drawText({scene.viewport.center().x(), scene.viewport.bottom() - 50},
                       Qt::AlignHCenter | Qt::AlignBottom,
                       qt(basalShareText(work, model_->figures(), {scene.slice, scene.phase})));
        for (const analysis::Stroke& stroke : work.strokes) {
            const bool out = stroke.mark.kind == Mark::Kind::KeepOut;
            paintMark(scene, stroke.mark, out ? colours::accent : labelColour(stroke.label));
        }
        if (model_->measured() && !clicking()) return;
        for (const auto& [click, label] : {std::pair{work.lv, LvCavity}, {work.rv, RvCavity}}) {
            if (click)
                paintMark(scene, {Mark::Kind::Seed, click->slice, 0, {click->point}},
                          labelColour(label));
        }
    }

protected:
    void showEvent(QShowEvent* event) override {
        if (!event->spontaneous()) chooseFirstTool();
    }

private:
    enum ToolIndex { ClickLv, ClickRv, DragContour };

    void addTools() {
        using Kind = Mark::Kind;
        addTool(std::make_unique<PointTool>(
            Tool::Info{"Click the LV", "lv", "L", "Click in the LV cavity, in a middle slice."},
            session_.document, [this](const Mark& mark) { click(&work::Work::lv, mark); }));
        addTool(std::make_unique<PointTool>(
            Tool::Info{"Click the RV", "rv", "R", "Click in the RV cavity, in a middle slice."},
            session_.document, [this](const Mark& mark) { click(&work::Work::rv, mark); }));
        addTool(std::make_unique<ContourTool>(*model_));

        const auto addStroke = [this](Tool::Info info, Kind kind, MarkTaker take) {
            info.usesBrush = kind != Kind::Outline;
            addTool(std::make_unique<StrokeTool>(info, session_.view, kind, colours::accent,
                                                 std::move(take)));
        };
        const auto drawing = [this](const Mark& mark) {
            const char* text = mark.kind == Kind::Outline ? "redrawing"
                               : mark.kind == Kind::Grow  ? "brush"
                                                          : "eraser";
            model_->changeFrame(text, {mark.slice, mark.phase},
                                [&](work::Work& after) { draw(after, model_->target(), mark); });
        };
        const auto solving = [this](const Mark& mark) {
            model_->changeFrame("stroke", {mark.slice, mark.phase}, [&](work::Work& after) {
                work::addStroke(after, {model_->target(), mark}, session_.document.solverStack());
            });
        };
        addStroke({"Brush", "brush", "B",
                   "Paint the chosen structure: 1 is the LV, 2 the wall, 3 the RV."},
                  Kind::Grow, drawing);
        addStroke({"Eraser", "eraser", "E", "Take pixels from the chosen structure."},
                  Kind::KeepOut, drawing);
        addStroke({"Redraw", "freehand", "C", "Draw the chosen structure's contour afresh."},
                  Kind::Outline, drawing);
        addStroke({"Grow here", "grow", "G",
                   "Mark what belongs to the chosen structure; the frame is solved again."},
                  Kind::Grow, solving);
        addStroke({"Keep out", "keep-out", "K",
                   "Mark what does not belong to it; the frame is solved again."},
                  Kind::KeepOut, solving);
    }

    bool clicking() const {
        return session_.tool() == tools()[ClickLv].get() ||
               session_.tool() == tools()[ClickRv].get();
    }

    void chooseFirstTool() {
        if (session_.workspace() != this) return;
        session_.setTool(tools()[model_->measured() ? DragContour : ClickLv].get());
    }

    void click(std::optional<analysis::Click> work::Work::*cavity, const Mark& mark) {
        model_->change("click", [&](work::Work& after) {
            after.*cavity = {mark.points.front(), mark.slice};
        });
        session_.view.showFrame(mark.slice, 0);  // the phase that clicks belong to
        const work::Work& work = model_->work();
        if (work.lv && work.rv) return session_.jobs.start(model_->analysisJob());
        session_.setTool(tools()[work.lv ? ClickRv : ClickLv].get());
    }

    /// Shows end-diastole, and closes in on the heart unless the reader has set the view.
    void beginReview() {
        if (session_.workspace() != this || !model_->measured()) return;
        if (clicking()) chooseFirstTool();
        ViewState& view = session_.view;
        view.showFrame(view.slice(), model_->measures().edPhase);
        const Stack& stack = *session_.document.stack();
        if (const DisplayWindow whole = automaticWindow(stack.pixels, stack.inverted);
            view.window() == whole) {
            view.setWindow(narrowedToBlood(whole, stack, session_.document.volume(Layer::Labels)));
        }
        if (view.zoom() != 1) return;
        const Region heart = model_->heartRegion();
        view.lookAt({heart.x + heart.columns / 2.0, heart.y + heart.rows / 2.0},
                    std::max(1.0, stack.pixels.columns() / (1.25 * heart.columns)));
    }

    ReadingModel* model_;
    QWidget* review_;
};

const Registry<WorkspaceEntry>::Add readingEntry(
    {"analyse", "Analyse", "heart", 10,
     [](Session& session) { return std::make_unique<ReadingWorkspace>(session); }});

}  // namespace
}  // namespace myofield::ui
