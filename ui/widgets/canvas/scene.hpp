#pragma once

#include <QPainter>

#include "core/base/stack.hpp"
#include "ui/model/pictures.hpp"

namespace myofield::ui {

/// One frame being painted. The painter works in screen units, so lines stay thin at any zoom.
struct Scene {
    QPainter& painter;
    const Stack& stack;
    int slice;
    int phase;
    QTransform toScreen;  ///< from an ImagePoint
    QRectF viewport;

    QPointF at(ImagePoint point) const { return toScreen.map(QPointF(point.x, point.y)); }
    QPolygonF at(const Contour& points) const;
    double unitsPerMm() const { return toScreen.m11() / stack.geometry.spacing.x; }

    /// A picture on the stack's grid of pixels.
    void drawPicture(const QImage& picture, bool smooth = true) const;
    /// `fill` is the opacity of the inside.
    void drawContours(const std::vector<Contour>& contours, const QColor& colour, double fill = 0,
                      Qt::PenStyle style = Qt::SolidLine) const;
    /// A translucent field from 0 to 1, with its contour at one half.
    void drawField(ImageView<const float> field, const QColor& colour) const;
    void drawMask(MaskView mask, const QColor& colour) const;
    /// The RV, epicardial and endocardial contours of a frame of Label values.
    void drawLabels(MaskView labels) const;
    /// Text that reads on any background. `alignment` says which of its corners is at `anchor`.
    void drawText(QPointF anchor, Qt::Alignment alignment, const QString& text,
                  const QColor& colour = Qt::white) const;
};

/// A mask's outlines without the last ripple of the pixel grid, which shows when zoomed in.
std::vector<Contour> fairOutlines(MaskView mask);

}  // namespace myofield::ui
