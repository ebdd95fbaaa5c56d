#include "ui/window/timings/size_plot.hpp"

#include <QLineSeries>
#include <QLogValueAxis>

#include "ui/widgets/chart_style.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

struct SizeLine {
    std::string variant;
    bool gpu = false;
    QList<QPointF> points;  ///< megapixels, milliseconds
};

std::vector<SizeLine> sizeLines(const std::vector<timings::Case>& cases,
                                const std::string& benchmark) {
    std::vector<SizeLine> lines;
    for (const timings::Case& pair : cases) {
        const std::optional<double> pixels = timings::pixelCount(pair.size);
        if (pair.name != benchmark || !pixels) continue;
        for (const bool gpu : {false, true}) {
            const std::optional<Json>& result = gpu ? pair.gpu : pair.cpu;
            const double seconds = result ? result->at("seconds").get<double>() : 0;
            if (!(seconds > 0)) continue;
            auto line = std::ranges::find_if(lines, [&](const SizeLine& known) {
                // A variant that is measured twice at one size is two lines.
                return known.variant == pair.variant && known.gpu == gpu &&
                       std::ranges::count(known.points, *pixels / 1e6, &QPointF::x) == 0;
            });
            if (line == lines.end()) line = lines.insert(line, {pair.variant, gpu});
            line->points.append({*pixels / 1e6, 1000 * seconds});
        }
    }
    return lines;
}

QColor variantColour(qsizetype index) {
    static constexpr std::array palette{colours::accent,          colours::warning,
                                        colours::myocardium,      colours::lv,
                                        QColor(0xb6, 0x8c, 0xff), QColor(0x3f, 0xe0, 0xd6),
                                        QColor(0xff, 0x8f, 0xd0), colours::text};
    const auto count = std::ssize(palette);
    return palette.at(index % count).darker(100 + 60 * static_cast<int>(index / count));
}

/// A disc for the GPU and a ring for the CPU, which tells them apart where a line has one point.
QImage pointMarker(const QColor& colour, bool filled) {
    QImage marker(40, 40, QImage::Format_ARGB32_Premultiplied);
    marker.fill(Qt::transparent);
    QPainter painter(&marker);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, 7));
    painter.setBrush(filled ? colour : colours::panel);
    painter.drawEllipse(5, 5, 30, 30);
    return marker;
}

/// Whole decades, and a little more: Qt drops a label that rounding puts beyond the end.
void spanDecades(QLogValueAxis& axis, double low, double high) {
    axis.setRange(0.999 * std::pow(10, std::floor(std::log10(low / 1.1))),
                  1.001 * std::pow(10, std::ceil(std::log10(high * 1.1))));
}

}  // namespace

SizePlot::SizePlot()
    : view_(darkChart()),
      empty_(note()),
      size_(addDarkAxis<QLogValueAxis>(*view_->chart(), Qt::AlignBottom, "Size (megapixels)")),
      time_(addDarkAxis<QLogValueAxis>(*view_->chart(), Qt::AlignLeft, "Time (ms)")) {
    setObjectName("Size plot");
    for (QLogValueAxis* axis : {size_, time_}) {
        axis->setLabelFormat("%g");
        axis->setGridLineColor(colours::line);
        axis->setMinorGridLineColor(colours::raised);
        axis->setMinorTickCount(8);
    }
    view_->setRenderHint(QPainter::SmoothPixmapTransform);
    view_->chart()->setTitleBrush(colours::text);
    view_->chart()->legend()->setAlignment(Qt::AlignRight);
    view_->chart()->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
    view_->chart()->legend()->setShowToolTips(true);
    empty_->setAlignment(Qt::AlignCenter);
    column(this)->addWidget(view_);
    layout()->addWidget(empty_);
    setMinimumSize(360, 200);
    plot({}, {});
}

void SizePlot::plot(const std::vector<timings::Case>& cases, const std::string& benchmark) {
    QChart& chart = *view_->chart();
    chart.removeAllSeries();
    chart.setTitle(qt(benchmark).toHtmlEscaped());
    QStringList variants;
    QPointF least(HUGE_VAL, HUGE_VAL);
    QPointF most;
    for (SizeLine& line : sizeLines(cases, benchmark)) {
        if (!variants.contains(qt(line.variant))) variants << qt(line.variant);
        const QColor colour = variantColour(variants.indexOf(qt(line.variant)));
        std::ranges::stable_sort(line.points, {}, &QPointF::x);
        for (const QPointF point : line.points) {
            least = {std::min(least.x(), point.x()), std::min(least.y(), point.y())};
            most = {std::max(most.x(), point.x()), std::max(most.y(), point.y())};
        }
        auto* series = new QLineSeries;
        series->setName(qt(line.variant).toHtmlEscaped() + (line.gpu ? ", GPU" : ", CPU"));
        series->setPen(QPen(colour, 1.6, line.gpu ? Qt::SolidLine : Qt::DashLine));
        series->setLightMarker(pointMarker(colour, line.gpu));
        series->setMarkerSize(10);
        series->append(line.points);
        chart.addSeries(series);
        series->attachAxis(size_);
        series->attachAxis(time_);
    }
    view_->setVisible(!variants.isEmpty());
    empty_->setVisible(variants.isEmpty());
    empty_->setText(benchmark.empty() ? "The plot of time against size appears here."
                                      : "This benchmark has no sizes in pixels to plot.");
    if (variants.isEmpty()) return;
    spanDecades(*size_, least.x(), most.x());
    spanDecades(*time_, least.y(), most.y());
}

}  // namespace myofield::ui
