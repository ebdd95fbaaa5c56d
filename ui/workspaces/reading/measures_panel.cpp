#include <QGridLayout>

#include "core/base/text.hpp"
#include "core/work/report/report.hpp"
#include "ui/model/wording.hpp"
#include "ui/widgets/bullseye.hpp"
#include "ui/widgets/line_chart.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/reading/panels.hpp"

namespace myofield::ui {
namespace {

using Figure = std::optional<double>;

struct MeasureRow {
    const char* name;
    const char* unit;
    int decimals;
    report::Quantity quantity;
};
constexpr std::array<MeasureRow, 5> measureRows{{{"EDV", "ml", 0, report::Quantity::Edv},
                                                 {"ESV", "ml", 0, report::Quantity::Esv},
                                                 {"SV", "ml", 0, report::Quantity::Sv},
                                                 {"Output", "l/min", 1, report::Quantity::Output},
                                                 {"Mass", "g", 0, report::Quantity::Mass}}};

/// In the order of measureRows.
std::array<Figure, 5> figuresOf(const study::Ventricle& ventricle, double massG) {
    const auto known = [](double value) { return value > 0 ? Figure(value) : std::nullopt; };
    return {known(ventricle.edvMl), ventricle.esvMl, ventricle.svMl, ventricle.outputLPerMin,
            known(massG)};
}

QString figureText(Figure value, int decimals, const char* unit = "") {
    return value ? QString::number(*value, 'f', decimals) + unit : "–";
}

/// Gives the range in the figure's tooltip, and colours a figure that lies outside it.
void markRange(QLabel& label, const std::optional<report::RangedFigure>& figure, QString tip = {}) {
    const bool outside = figure && figure->side() != 0;
    if (figure) {
        tip += qt(concat(tip.isEmpty() ? "" : "\n", outside ? "Outside the reference" : "Reference",
                         " range: ", figure->rangeText()));
    }
    label.setToolTip(tip);
    const QString style = outside ? "QLabel { color: " + colours::warning.name() + " }" : "";
    if (label.styleSheet() != style) label.setStyleSheet(style);
}

/// One ventricle's ejection fraction, over its other figures and their indexed values.
QWidget* ventricleCard(ReadingModel& model, Structure structure) {
    const QString side = infoOf(structure).name;
    const Label label = infoOf(structure).cavity;
    auto* card = new QFrame;
    card->setProperty("role", "card");
    auto* grid = new QGridLayout(card);
    grid->setContentsMargins(9, 6, 9, 8);
    grid->setSpacing(3);
    QLabel* title = plainLabel(side + " EF");
    title->setStyleSheet("font-weight: 600; color: " + labelColour(label).name());
    QLabel* ef = plainLabel({}, "figure");
    ef->setObjectName(title->text());
    grid->addWidget(title, 0, 0);
    grid->addWidget(ef, 0, 1, 1, 2, Qt::AlignRight);
    QLabel* range = plainLabel({}, "muted");
    range->setObjectName(side + " EF interval");
    range->setToolTip("It holds an expert's value nine times in ten, and narrows as you review");
    grid->addWidget(range, 1, 0, 1, 3, Qt::AlignRight);

    std::vector<std::pair<QLabel*, QLabel*>> cells;
    for (const MeasureRow& line : std::span(measureRows).first(label == LvCavity ? 5 : 4)) {
        const int at = grid->rowCount();
        const auto& [value, indexed] = cells.emplace_back(plainLabel({}), plainLabel({}, "muted"));
        value->setObjectName(side + ' ' + line.name);
        indexed->setObjectName(value->objectName() + " indexed");
        indexed->setIndent(3);
        grid->addWidget(plainLabel(line.name, "muted"), at, 0);
        grid->addWidget(value, at, 1, Qt::AlignRight);
        grid->addWidget(indexed, at, 2, Qt::AlignRight);
    }
    grid->setColumnStretch(1, 1);
    if (label == RvCavity)
        grid->addWidget(plainLabel(" "), grid->rowCount(), 0);  // level with the LV

    const auto refresh = [=, &model] {
        const study::Measures& measures = model.measures();
        const bool usable = model.figures().unusable.empty();
        const study::Ventricle ventricle = usable ? measures.of(structure) : study::Ventricle();
        ef->setText(figureText(ventricle.efPercent, 1, "%"));
        const auto ranged = [&](report::Quantity quantity, bool indexed) {
            return usable ? rangedFigure(measures, report::patientOf(model.work()), structure,
                                         quantity, indexed)
                          : std::nullopt;
        };
        markRange(*ef, ranged(report::Quantity::Ef, false));
        const auto& interval = model.figures().review.efInterval(structure);
        range->setText(!usable    ? "not usable"
                       : interval ? qt(concat("90%: ", fixed(interval->low, 0), " to ",
                                              fixed(interval->high, 0)))
                                  : "");
        range->setVisible(!range->text().isEmpty());
        const auto figures = figuresOf(ventricle, usable && label == LvCavity ? measures.massG : 0);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const MeasureRow& line = measureRows[i];
            cells[i].first->setText(
                figureText(figures[i], line.decimals, qPrintable(QString(" ") + line.unit)));
            cells[i].second->setText(
                figures[i] ? figureText(measures.indexed(figures[i]), line.decimals) : "");
            markRange(*cells[i].first, ranged(line.quantity, false));
            markRange(*cells[i].second, ranged(line.quantity, true),
                      QString("%1 per m² of body surface").arg(line.unit));
            cells[i].second->setVisible(measures.bsaM2.has_value());
        }
    };
    QObject::connect(&model, &ReadingModel::changed, card, refresh);
    return card;
}

QWidget* growingFold(const QString& title, QWidget* content, int tallest) {
    content->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
    QWidget* whole = fold(title, content, true);
    whole->setMaximumHeight(tallest);
    return whole;
}

}  // namespace

QWidget* makeVolumeCurves(ReadingModel& model) {
    ViewState& view = model.session.view;
    auto* chart = new LineChart({}, "ml");
    chart->setObjectName("Volume curve");
    chart->setMinimumHeight(110);
    const auto mark = [chart, &view] { chart->setMarker(view.phase() + 1); };
    QObject::connect(&view, &ViewState::frameChanged, chart, mark);
    QObject::connect(chart, &LineChart::picked, chart,
                     [&view](double phase) { view.showFrame(view.slice(), qRound(phase) - 1); });
    QObject::connect(&model, &ReadingModel::changed, chart, [=, &model] {
        const study::Measures& measures = model.measures();
        chart->setCurves({{{}, colours::rv, LineChart::indexed(measures.rv.volumeMl, 1)},
                          {{}, colours::lv, LineChart::indexed(measures.lv.volumeMl, 1)}});
        mark();
    });
    return growingFold("Volume by phase", chart, 300);
}

QWidget* makeThicknessBullseye(ReadingModel& model) {
    auto* box = new QWidget;
    auto* bullseye = new Bullseye;
    bullseye->setObjectName("Bullseye");
    bullseye->setMinimumHeight(164);
    QHBoxLayout* layout = row(box, 0);
    QVBoxLayout* choices = column(nullptr, 2);
    layout->addLayout(choices);
    layout->addWidget(bullseye, 1);
    const auto addChoice = [&](const char* name) {
        QToolButton* choice = iconButton(name, {}, {});
        choice->setCheckable(true);
        choice->setAutoExclusive(true);
        choices->addWidget(choice);
        return choice;
    };
    QToolButton* atEd = addChoice("ED");
    atEd->setToolTip("At end-diastole");
    QToolButton* atEs = addChoice("ES");
    atEs->setToolTip("At end-systole");
    choices->addStretch();
    atEd->setChecked(true);
    const auto refresh = [=, &model] {
        const study::Measures& measures = model.measures();
        atEs->setEnabled(measures.lv.esvMl.has_value());
        if (!atEs->isEnabled()) atEd->setChecked(true);
        bullseye->setValues(atEd->isChecked() ? measures.edThicknessMm : measures.esThicknessMm,
                            {0, 20, "mm", 1});
    };
    QObject::connect(atEd, &QToolButton::toggled, box, refresh);
    QObject::connect(&model, &ReadingModel::changed, box, refresh);
    return growingFold("Wall thickness", box, 360);
}

QWidget* makeMeasuresPanel(ReadingModel& model) {
    auto* panel = new QWidget;
    QHBoxLayout* cards = row();
    for (const StructureInfo& info : structureTable)
        cards->addWidget(ventricleCard(model, info.structure), 1);
    QLabel* source = note();
    source->setObjectName("Source");
    QLabel* indexing = note();
    QLabel* warnings = note();
    warnings->setObjectName("Measure warnings");
    warnings->setProperty("role", "warning");
    QVBoxLayout* layout = column(panel, 5);
    layout->addLayout(cards);
    layout->addWidget(warnings);
    layout->addWidget(source);
    layout->addWidget(indexing);
    QObject::connect(&model, &ReadingModel::changed, panel, [=, &model] {
        const study::Measures& measures = model.measures();
        std::string legend = measures.bsaM2 ? concat("The second columns are per m² (BSA ",
                                                     fixed(*measures.bsaM2, 2), " m²).")
                                            : "Set height and weight for indexed values.";
        if (const Json ranges = rangesJson(measures, report::patientOf(model.work()));
            !ranges.is_null() && !ranges.at("outside").empty()) {
            legend += " Amber figures lie outside the reference range.";
        }
        indexing->setText(qt(legend));
        indexing->setVisible(model.figures().unusable.empty());
        const study::Settings& settings = model.work().settings;
        std::string line = concat("Contours: ", describeMakers(model.work()), '.');
        if (settings.edPhase) line += concat(" ED is pinned to phase ", *settings.edPhase + 1, '.');
        if (settings.esPhase) line += concat(" ES is pinned to phase ", *settings.esPhase + 1, '.');
        source->setText(qt(line));
        const std::string unusable = report::unusableText(model.figures());
        const auto lines = unusable.empty() ? measures.warnings : std::vector{unusable};
        warnings->setText(capitalised(qt(join(lines, ".\n"))) + '.');
        warnings->setVisible(!lines.empty());
    });
    return panel;
}

}  // namespace myofield::ui
