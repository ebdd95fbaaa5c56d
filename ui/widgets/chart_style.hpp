#pragma once

#include <QAbstractAxis>
#include <QChartView>
#include <QGraphicsLayout>

#include "ui/widgets/theme.hpp"

namespace myofield::ui {

inline QFont chartFont() {
    QFont font;
    font.setPixelSize(10);
    return font;
}

/// An empty chart in the window's colours, without margins.
inline QChartView* darkChart() {
    auto* view = new QChartView(new QChart);
    view->setRenderHint(QPainter::Antialiasing);
    view->setFrameShape(QFrame::NoFrame);
    view->setFocusPolicy(Qt::NoFocus);
    view->setBackgroundBrush(colours::panel);
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QChart* chart = view->chart();
    chart->setBackgroundVisible(false);
    chart->setMargins({});
    chart->layout()->setContentsMargins(0, 0, 0, 0);
    chart->legend()->setLabelColor(colours::muted);
    chart->legend()->setFont(chartFont());
    chart->legend()->setMarkerShape(QLegend::MarkerShapeCircle);
    chart->legend()->layout()->setContentsMargins(0, 0, 0, 0);
    return view;
}

template <class Axis>
Axis* addDarkAxis(QChart& chart, Qt::Alignment side, const QString& title) {
    auto* axis = new Axis;
    axis->setLabelsColor(colours::muted);
    axis->setLabelsFont(chartFont());

    axis->setTitleBrush(colours::muted);
    axis->setTitleFont(chartFont());
    axis->setTitleText(title.toHtmlEscaped());
    axis->setGridLineColor(colours::raised);
    axis->setLineVisible(false);
    chart.addAxis(axis, side);
    return axis;
}

}  // namespace myofield::ui
