#include "ui/widgets/line_chart.hpp"

#include <QLegendMarker>
#include <QLineSeries>
#include <QMouseEvent>
#include <QValueAxis>

#include "ui/widgets/chart_style.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

/// Gives the axis round ticks over `low` to `high`, and with `widen` round ends too.
void scaleAxis(QValueAxis& axis, double low, double high, bool widen) {
    if (low > high) low = high = 0;
    if (low == high) high = low + 1;
    const double rough = (high - low) / 4;
    double step = std::pow(10, std::floor(std::log10(rough)));
    step *= rough > 5 * step ? 10 : (rough > 2 * step ? 5 : (rough > step ? 2 : 1));
    axis.setTickType(QValueAxis::TicksFixed);  // no flood of ticks between the old and new scale
    axis.setRange(widen ? std::floor(low / step) * step : low,
                  widen ? std::ceil(high / step) * step : high);
    axis.setTickInterval(step);
    axis.setTickType(QValueAxis::TicksDynamic);
    axis.setLabelFormat(QString("%.%1f").arg(std::max(0, qCeil(-std::log10(step) - 1e-9))));
}

}  // namespace

struct LineChart::Parts {
    QChartView* view = darkChart();
    QValueAxis* x = nullptr;
    QValueAxis* y = nullptr;
    QLineSeries* marker = nullptr;
    std::optional<double> markerX;
    std::vector<QLineSeries*> lines;

    QLineSeries* addLine() const {
        auto* line = new QLineSeries;
        view->chart()->addSeries(line);
        line->attachAxis(x);
        line->attachAxis(y);
        return line;
    }

    void nameLine(QLineSeries* line, const QString& name) const {
        line->setName(name.toHtmlEscaped());
        view->chart()->legend()->markers(line).front()->setVisible(!name.isEmpty());
    }
};

LineChart::LineChart(const QString& xTitle, const QString& yTitle)
    : parts_(std::make_unique<Parts>()) {
    QChart& chart = *parts_->view->chart();
    parts_->x = addDarkAxis<QValueAxis>(chart, Qt::AlignBottom, xTitle);
    parts_->y = addDarkAxis<QValueAxis>(chart, Qt::AlignLeft, yTitle);
    parts_->marker = parts_->addLine();
    parts_->marker->setPen(QPen(colours::accent, 1));
    parts_->nameLine(parts_->marker, {});
    parts_->view->viewport()->installEventFilter(this);
    column(this)->addWidget(parts_->view);
    setMinimumSize(120, 150);
    setCurves({});
}

LineChart::~LineChart() = default;

QList<QPointF> LineChart::indexed(const std::vector<double>& values, double first) {
    QList<QPointF> points;
    points.reserve(std::ssize(values));
    for (const double value : values) points.append({first++, value});
    return points;
}

void LineChart::setCurves(const std::vector<Curve>& curves) {
    std::vector<QLineSeries*>& lines = parts_->lines;
    while (lines.size() < curves.size()) lines.push_back(parts_->addLine());
    for (; lines.size() > curves.size(); lines.pop_back()) {
        parts_->view->chart()->removeSeries(lines.back());
        delete lines.back();
    }
    QPointF least(HUGE_VAL, HUGE_VAL);
    QPointF most = -least;
    bool named = false;
    for (std::size_t i = 0; i < curves.size(); ++i) {
        QList<QPointF> points = curves[i].points;
        points.removeIf([](QPointF point) { return !std::isfinite(point.x() + point.y()); });
        for (const QPointF point : points) {
            least = {std::min(least.x(), point.x()), std::min(least.y(), point.y())};
            most = {std::max(most.x(), point.x()), std::max(most.y(), point.y())};
        }
        lines[i]->setPen(QPen(curves[i].colour, 1.8));
        lines[i]->replace(points);
        parts_->nameLine(lines[i], curves[i].name);
        named |= !curves[i].name.isEmpty();
    }
    parts_->view->chart()->legend()->setVisible(named);
    scaleAxis(*parts_->x, least.x(), most.x(), false);
    scaleAxis(*parts_->y, least.y(), most.y(), true);
    setMarker(parts_->markerX);
}

void LineChart::setMarker(std::optional<double> x) {
    parts_->markerX = x;
    parts_->marker->replace(x ? QList<QPointF>{{*x, parts_->y->min()}, {*x, parts_->y->max()}}
                              : QList<QPointF>());
}

bool LineChart::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseMove) {
        return false;
    }
    const auto* mouse = static_cast<QMouseEvent*>(event);
    if (!(mouse->buttons() & Qt::LeftButton)) return false;
    const double x = parts_->view->chart()->mapToValue(mouse->position(), parts_->marker).x();
    Q_EMIT picked(std::clamp(x, parts_->x->min(), parts_->x->max()));
    return true;
}

}  // namespace myofield::ui
