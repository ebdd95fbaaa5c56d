#include "ui/widgets/canvas/scene.hpp"

#include <QPainterPath>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {

// The passes alternate in sign (Taubin), so that the outlines do not shrink.
std::vector<Contour> fairOutlines(MaskView mask) {
    std::vector<Contour> outlines = smoothOutlines(mask);
    for (Contour& outline : outlines) {
        const std::size_t count = outline.size();
        for (int pass = 0; pass < 40 && count > 24; ++pass) {
            const double weight = pass % 2 == 0 ? 0.6 : -0.61;
            const Contour was = outline;
            for (std::size_t i = 0; i < count; ++i) {
                const ImagePoint before = was[(i + count - 1) % count];
                const ImagePoint after = was[(i + 1) % count];
                outline[i].x += weight * ((before.x + after.x) / 2 - was[i].x);
                outline[i].y += weight * ((before.y + after.y) / 2 - was[i].y);
            }
        }
    }
    return outlines;
}

QPolygonF Scene::at(const Contour& points) const {
    QPolygonF polygon;
    polygon.reserve(static_cast<qsizetype>(points.size()));
    for (const ImagePoint point : points) polygon.append(at(point));
    return polygon;
}

void Scene::drawPicture(const QImage& picture, bool smooth) const {
    painter.save();
    painter.setTransform(toScreen, true);
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setRenderHint(QPainter::SmoothPixmapTransform, smooth);
    painter.drawImage(QPointF(-0.5, -0.5), picture);
    painter.restore();
}

void Scene::drawContours(const std::vector<Contour>& contours, const QColor& colour, double fill,
                         Qt::PenStyle style) const {
    QPainterPath path;
    for (const Contour& contour : contours) {
        path.addPolygon(at(contour));
        path.closeSubpath();
    }
    if (fill > 0) {
        QColor inside = colour;
        inside.setAlphaF(static_cast<float>(fill));
        painter.fillPath(path, inside);
    }
    const double width = viewport.height() < 160 ? 1 : std::max(1.8, viewport.height() / 650);
    painter.strokePath(path, QPen(colour, width, style, Qt::RoundCap, Qt::RoundJoin));
}

void Scene::drawField(ImageView<const float> field, const QColor& colour) const {
    drawPicture(tintedPicture(field, colour, 0.22));
    drawContours(traceContours(field), colour);
}

void Scene::drawMask(MaskView mask, const QColor& colour) const {
    drawContours(fairOutlines(mask), colour, 0.22);
}

void Scene::drawLabels(MaskView labels) const {
    Mask ventricle(labels);
    for (std::uint8_t& value : ventricle) value = value == LvMyocardium || value == LvCavity;
    drawContours(fairOutlines(maskOfLabel(labels, RvCavity)), colours::rv);
    drawContours(fairOutlines(ventricle), colours::myocardium);
    drawContours(fairOutlines(maskOfLabel(labels, LvCavity)), colours::lv);
}

void Scene::drawText(QPointF anchor, Qt::Alignment alignment, const QString& text,
                     const QColor& colour) const {
    const auto flags = static_cast<int>(alignment) | Qt::TextDontClip;
    const QRectF place(anchor, QSizeF());
    if (text.isEmpty()) return;
    painter.setPen(colour);
    const QRectF words = painter.boundingRect(place, flags, text);
    painter.save();
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(7, 9, 12, 175));
    painter.drawRoundedRect(words.adjusted(-4, -1, 4, 1), 3, 3);
    painter.restore();
    painter.drawText(place, flags, text);
}

}  // namespace myofield::ui
