#pragma once

#include <QWidget>

#include <memory>
#include <optional>

namespace myofield::ui {

/// Curves over one axis, which scale themselves. Cheap enough to set at display rate.
class LineChart : public QWidget {
    Q_OBJECT

public:
    struct Curve {
        QString name;  ///< in the legend, unless empty
        QColor colour;
        QList<QPointF> points;
    };

    LineChart(const QString& xTitle, const QString& yTitle);
    ~LineChart() override;

    /// The points (first, values[0]), (first + 1, values[1]) and so on.
    static QList<QPointF> indexed(const std::vector<double>& values, double first = 0);

    /// Points that are not finite are left out.
    void setCurves(const std::vector<Curve>& curves);
    /// A vertical line, as for the phase on show.
    void setMarker(std::optional<double> x);

Q_SIGNALS:
    /// The user clicked or dragged at `x`.
    void picked(double x);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace myofield::ui
