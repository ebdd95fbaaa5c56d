#include "ui/widgets/line_chart.hpp"

#include <QLegendMarker>
#include <QLineSeries>
#include <QMouseEvent>
#include <QValueAxis>

#include "ui/widgets/chart_style.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

/// Gives the axis at most that many round intervals over `low` to `high`, and with `widen` round
/// ends too. Qt shows dots for labels that are crowded.
void scaleAxis(QValueAxis& axis, double low, double high, int intervals, bool widen) {
    if (low > high) low = high = 0;
    if (low == high) high = low + std::max(1.0, std::abs(low));
    const double unit = std::pow(10, std::floor(std::log10((high - low) / intervals)));
    double step = unit;
    for (const int factor : {1, 2, 5, 10, 20}) {
        step = factor * unit;
        if (std::ceil(high / step) - std::floor(low / step) <= intervals) break;
    }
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
    QPointF least;
    QPointF most;

    QLineSeries* addLine() const {
        auto* line = new QLineSeries;
        view->chart()->addSeries(line);
        line->attachAxis(x);
        line->attachAxis(y);
        return line;
    }

    void placeMarker() const {
        marker->replace(markerX ? QList<QPointF>{{*markerX, y->min()}, {*markerX, y->max()}}
                                : QList<QPointF>());
    }

    void rescale(int height) const {
        const int taken = 24 + (x->titleText().isEmpty() ? 0 : 20) +
                          (view->chart()->legend()->isVisible() ? 26 : 0);
        scaleAxis(*x, least.x(), most.x(), 5, false);
        scaleAxis(*y, least.y(), most.y(), std::clamp((height - taken) / 25 - 1, 2, 6), true);
        placeMarker();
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

LineChart::~LineChart() {
    parts_->view->viewport()->removeEventFilter(this);
}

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
    QPointF& least = parts_->least = {HUGE_VAL, HUGE_VAL};
    QPointF& most = parts_->most = -least;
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
    parts_->rescale(height());
}

void LineChart::setMarker(std::optional<double> x) {
    parts_->markerX = x;
    parts_->placeMarker();
}

bool LineChart::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Resize) parts_->rescale(height());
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
