#include "ui/widgets/bullseye.hpp"

#include <QPainter>
#include <QPainterPath>

#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

constexpr int segmentCount = 16;
constexpr double barRoom = 52;
constexpr double letterRoom = 14;

/// Degrees run anticlockwise from the right, so anterior is at 90 and the septum at 180.
struct Sector {
    double inner;
    double outer;
    double middle;
    double sweep;
};

Sector sectorOf(int segment, double radius) {
    const int ring = segment / 6;
    const double sweep = ring == 2 ? 90 : 60;
    const double depth = 0.29 * radius;
    return {radius - (ring + 1) * depth, radius - ring * depth, 90 + segment % 6 * sweep, sweep};
}

QPainterPath outlineOf(const Sector& sector) {
    const auto circle = [](double r) { return QRectF(-r, -r, 2 * r, 2 * r); };
    const double from = sector.middle - sector.sweep / 2;
    QPainterPath path;
    path.arcMoveTo(circle(sector.outer), from);
    path.arcTo(circle(sector.outer), from, sector.sweep);
    path.arcTo(circle(sector.inner), from + sector.sweep, -sector.sweep);
    path.closeSubpath();
    return path;
}

void drawCentred(QPainter& painter, QPointF centre, const QString& text) {
    painter.drawText(QRectF(centre, QSizeF()), Qt::AlignCenter | Qt::TextDontClip, text);
}

void paintColourBar(QPainter& painter, const QRectF& bar, const Bullseye::Scale& scale) {
    QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
    for (int stop = 0; stop <= 4; ++stop) {
        gradient.setColorAt(stop / 4.0, mapColour(scale.map, stop / 4.0));
    }
    painter.fillRect(bar, gradient);
    const double x = bar.center().x();
    drawCentred(painter, {x, bar.top() - 9}, QString("%1 %2").arg(scale.high).arg(scale.unit));
    drawCentred(painter, {x, bar.bottom() + 9}, QString::number(scale.low));
}

}  // namespace

Bullseye::Bullseye() {
    setMinimumSize(220, 190);
}

void Bullseye::setValues(std::vector<double> values, Scale scale) {
    values_ = std::move(values);
    scale_ = std::move(scale);
    update();
}

void Bullseye::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const double radius = std::min(width() - barRoom - letterRoom, 1.0 * height()) / 2 - letterRoom;
    QFont small = font();
    small.setPixelSize(std::clamp(qRound(radius / 9), 10, 16));
    painter.setFont(small);
    painter.translate((width() - barRoom + letterRoom) / 2, height() / 2.0);

    for (int segment = 0; segment < segmentCount; ++segment) {
        const double value = segment < std::ssize(values_) ? values_[segment] : NAN;
        const bool known = std::isfinite(value);
        const QColor fill =
            known ? mapColour(scale_.map, (value - scale_.low) / (scale_.high - scale_.low))
                  : colours::raised;
        const Sector sector = sectorOf(segment, radius);
        painter.setPen(QPen(colours::panel, 1.5));
        painter.setBrush(fill);
        painter.drawPath(outlineOf(sector));
        if (!known) continue;
        painter.setPen(qGray(fill.rgb()) > 135 ? colours::backdrop : QColor(Qt::white));
        drawCentred(painter,
                    QLineF::fromPolar((sector.inner + sector.outer) / 2, sector.middle).p2(),
                    QString::number(value, 'f', scale_.decimals));
    }

    small.setPixelSize(10);
    painter.setFont(small);
    painter.setPen(colours::muted);
    drawCentred(painter, {0, -radius - 8}, "anterior");
    drawCentred(painter, {0, radius + 7}, "inferior");
    paintColourBar(painter, {radius + 28, -0.6 * radius, 7, 1.2 * radius}, scale_);
    painter.rotate(-90);
    drawCentred(painter, {0, -radius - 8}, "septal");
    drawCentred(painter, {0, radius + 7}, "lateral");
}

}  // namespace myofield::ui
