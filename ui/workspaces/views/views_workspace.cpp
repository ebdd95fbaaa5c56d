#include <QGridLayout>

#include "core/base/error.hpp"
#include "ui/model/project/layer_exports.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/check_box.hpp"
#include "ui/widgets/line_chart.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/run_controls.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/views/beating_view.hpp"
#include "ui/workspaces/views/view_pane.hpp"

namespace myofield::ui {
namespace {

QString asSentence(const std::string& clause) {
    QString text = qt(clause);
    return text.isEmpty() ? text : text.replace(0, 1, text[0].toUpper()) + '.';
}

void showText(QLabel& label, const QString& text) {
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

/// Each figure, and below them why any is missing.
QWidget* longAxisFigures(ViewsModel& model) {
    auto* card = new QFrame;
    card->setProperty("role", "card");
    QVBoxLayout* layout = column(card, 4);
    layout->setContentsMargins(12, 10, 12, 10);
    std::vector<QLabel*> values;
    for (const longaxis::FigureInfo& info : longaxis::figureTable) {
        QHBoxLayout* line = row();
        line->addWidget(plainLabel(info.name), 1);
        line->addWidget(values.emplace_back(plainLabel({})));
        values.back()->setObjectName(info.name);
        layout->addLayout(line);
    }
    QLabel* causes = note();
    causes->setObjectName("Long-axis causes");
    layout->addWidget(causes);
    QObject::connect(&model, &ViewsModel::changed, card, [=, &model] {
        const auto& function = model.figures().longAxis;
        card->setVisible(function && model.figures().unusable.empty());
        if (!function) return;
        QStringList lines;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const longaxis::FigureInfo& info = longaxis::figureTable.at(i);
            const longaxis::Figure& figure = (*function).*info.figure;
            values[i]->setText(figure.value ? QString("%1 %2")
                                                  .arg(*figure.value, 0, 'f', info.decimals)
                                                  .arg(info.unit)
                                                  .replace('-', "−")
                                            : "–");
            if (!figure.value) lines << asSentence(figure.cause);
        }
        for (const std::string& warning : function->warnings) lines << asSentence(warning);
        lines.removeDuplicates();
        showText(*causes, lines.join('\n'));
    });
    return card;
}

/// Whether one view counts, and the reader's word against its doubts.
QWidget* viewChoices(ViewsModel& model, longaxis::Chambers chambers) {
    const QString name = nameOf(chambers);
    auto* line = new QWidget;
    QCheckBox* use = checkBox("Use the " + name + " view");
    QCheckBox* accept = checkBox("Accept the " + name + " view");
    accept->setText("Accept");
    accept->setToolTip("Take its dotted contours and hinges as right, in every phase");
    row(line)->addWidget(use, 1);
    line->layout()->addWidget(accept);
    const auto bind = [&](QCheckBox* box, bool longaxis::View::*member, bool when) {
        QObject::connect(box, &QCheckBox::clicked, line, [=, &model](bool checked) {
            model.change("choosing the views", [&](work::Work& after) {
                changeView(after, chambers,
                           [&](longaxis::View& view) { view.*member = checked == when; });
            });
        });
    };
    bind(use, &longaxis::View::leftOut, false);
    bind(accept, &longaxis::View::accepted, true);
    QObject::connect(&model, &ViewsModel::changed, line, [=, &model] {
        const auto& tracks = model.work().longAxis;
        const longaxis::View* view = tracks ? tracks->find(chambers) : nullptr;
        line->setVisible(view != nullptr && !view->phases.empty());
        if (view == nullptr) return;
        use->setChecked(!view->leftOut);
        accept->setChecked(view->accepted);
        accept->setVisible(!(view->wallDoubt + view->tricuspidDoubt + view->atriumDoubt).empty());
    });
    return line;
}

QWidget* mitralPlaneChoice(ViewsModel& model) {
    auto* part = new QWidget;
    QCheckBox* cuts = checkBox("End the LV at the mitral plane");
    QLabel* outcome = note();
    column(part, 2)->addWidget(cuts);
    part->layout()->addWidget(outcome);
    QObject::connect(cuts, &QCheckBox::clicked, part, [&model](bool checked) {
        model.change("the mitral plane", [&](work::Work& after) {
            changeLongAxis(after, [&](longaxis::Tracks& tracks) { tracks.cutsBase = checked; });
        });
    });
    QObject::connect(&model, &ViewsModel::changed, part, [=, &model] {
        const work::Figures& figures = model.figures();
        part->setVisible(figures.longAxis != nullptr);
        if (!figures.longAxis) return;
        cuts->setChecked(model.work().longAxis->cutsBase);
        QStringList lines;
        if (const study::Ventricle& lv = figures.measures.lv;
            lv.efPercent && figures.unusable.empty())
            lines << qt(concat("Short axis: EDV ", fixed(lv.edvMl, 0), " ml, EF ",
                               fixed(*lv.efPercent, 0), "%."));
        if (!figures.longAxis->uncutCause.empty())
            lines << asSentence("whole slices count, since " + figures.longAxis->uncutCause);
        showText(*outcome, lines.join(' '));
    });
    return part;
}

QWidget* longAxisCurves(ViewsModel& model) {
    auto* chart = new LineChart("Phase", "%");
    chart->setMinimumHeight(170);
    ViewState& view = model.session.view;
    QObject::connect(&model, &ViewsModel::changed, chart, [chart, &model] {
        const std::array tints{colours::accent, colours::myocardium, colours::lv};
        std::vector<LineChart::Curve> curves;
        const auto& function = model.figures().longAxis;
        for (std::size_t i = 0; function && i < function->views.size(); ++i) {
            const longaxis::ViewFunction& own = function->views[i];
            QList<QPointF> points = LineChart::indexed(own.strainPercent);
            for (QPointF& point : points)
                point.setX(1 + point.x() * model.work().labels.phases() /
                                   static_cast<double>(points.size()));
            if (!points.empty()) curves.push_back({keyOf(own.chambers), tints.at(i), points});
        }
        chart->setCurves(curves);
    });
    QObject::connect(&view, &ViewState::frameChanged, chart, [chart, &view] {
        if (chart->isVisible()) chart->setMarker(view.phase() + 1);
    });
    QObject::connect(chart, &LineChart::picked, chart,
                     [&view](double x) { view.showFrame(view.slice(), qRound(x) - 1); });
    return chart;
}

/// The long-axis views beside the short axis, with the figures that come from them.
class ViewsWorkspace : public Workspace {
public:
    explicit ViewsWorkspace(Session& session)
        : Workspace(session), model_(new ViewsModel(session)), panes_(new QWidget) {
        model_->setParent(this);
        addTool(std::make_unique<Tool>(
            Tool::Info{"Point", "nudge", "D",
                       "Drag a hinge or a contour, or click to go to that place in every view."}));
        addTool(std::make_unique<Tool>(
            Tool::Info{"Ruler", "ruler", "M", "Drag to measure a distance."}));
        model_->pointer = tools()[0].get();
        model_->ruler = tools()[1].get();

        auto* grid = new QGridLayout(panes_);
        grid->setContentsMargins(0, 0, 0, 0);
        grid->setSpacing(2);
        for (int pane = 0; pane < ViewsModel::paneCount; ++pane)
            grid->addWidget(new ViewPane(*model_, pane), pane / 2, pane % 2);

        QLabel* status = note();
        QCheckBox* standard = checkBox("Standard orientation");
        standard->setToolTip(
            "Turn the views so that the RV is on the left and the apex points down");
        standard->setChecked(model_->standardOrientation());
        connect(standard, &QCheckBox::toggled, model_, &ViewsModel::setStandardOrientation);

        QVBoxLayout* layout = column(this, 5);
        layout->addWidget(
            new RunControls(session, "Track", [this] { return model_->trackingJob(); }));
        layout->addWidget(status);
        layout->addWidget(longAxisFigures(*model_));
        layout->addWidget(mitralPlaneChoice(*model_));
        for (const longaxis::Chambers chambers : longaxis::allChambers)
            layout->addWidget(viewChoices(*model_, chambers));
        layout->addWidget(standard);
        layout->addWidget(fold("Both ventricles in 3D", new BeatingView(*model_)));
        layout->addWidget(fold("Longitudinal strain", longAxisCurves(*model_)));
        layout->addStretch();

        connect(model_, &ViewsModel::changed, this,
                [this, status] { showText(*status, advice()); });
        for (const auto signal : {&Document::edited, &Document::stackChanged}) {
            connect(&session.document, signal, this, [this] {
                if (session_.workspace() == this) model_->refresh();
            });
        }
        connect(&session, &Session::workspaceChanged, this, [this] {
            if (session_.workspace() == this) model_->refresh();
        });
    }

    ~ViewsWorkspace() override { delete panes_; }

    QWidget* centralView() override { return panes_; }
    std::vector<Export> exports() override { return layerExports(session_, Layer::Labels); }
    TimedJob timedJob() override {
        fail("there is nothing to time here: the views are tracked mostly on the CPU");
    }

private:
    QString advice() const {
        const work::Work& work = model_->work();
        if (work.stack->view == CardiacView::LongAxis)
            return "Choose the short-axis stack on the left, and this view will stand beside it.";
        if (work.crossingCines.empty()) return "No long-axis cine crosses this stack.";
        if (work.labels.empty())
            return "Analyse the short axis, and the views are named and tracked with it.";
        if (!model_->figures().unusable.empty())
            return "There are no figures, since the short axis is not usable.";
        return work.longAxis ? "" : "Press Track to name the views and follow their contours.";
    }

    ViewsModel* model_;
    QWidget* panes_;
};

const Registry<WorkspaceEntry>::Add viewsEntry(
    {"views", "Views", "views", 50,
     [](Session& session) { return std::make_unique<ViewsWorkspace>(session); }});

}  // namespace
}  // namespace myofield::ui
