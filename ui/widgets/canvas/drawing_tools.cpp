#include "ui/widgets/canvas/drawing_tools.hpp"

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

/// Hands over the gesture's mark, unless it is an outline of nothing.
void handOver(Mark& gesture, const MarkTaker& take) {
    Mark mark = gesture;
    gesture.points.clear();
    if (mark.points.empty()) return;
    if (mark.kind == Mark::Kind::Outline && signedArea(convexHull(mark.points)) < 1) return;
    take(std::move(mark));
}

}  // namespace

void paintMark(const Scene& scene, const Mark& mark, const QColor& colour) {
    if (mark.points.empty() || mark.slice != scene.slice || mark.phase != scene.phase) return;
    QPainter& painter = scene.painter;
    if (mark.kind == Mark::Kind::Outline) {
        scene.drawContours({mark.points}, colour, 0, Qt::DashLine);
    } else if (mark.kind == Mark::Kind::Seed) {
        painter.setPen(QPen(colours::backdrop, 1.5));
        painter.setBrush(colour);
        for (const ImagePoint point : mark.points) painter.drawEllipse(scene.at(point), 4.5, 4.5);
    } else {
        QColor faint = colour;
        faint.setAlpha(95);
        const double radius = mark.radiusMm * scene.unitsPerMm();
        if (mark.points.size() == 1) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(faint);
            painter.drawEllipse(scene.at(mark.points.front()), radius, radius);
        } else {
            painter.setPen(QPen(faint, 2 * radius, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
            painter.drawPolyline(scene.at(mark.points));
        }
    }
}

bool touches(const Mark& stroke, const Mark& mark, Spacing spacing) {
    if (mark.slice != stroke.slice || mark.phase != stroke.phase || mark.points.empty())
        return false;
    const double reach = stroke.radiusMm + mark.radiusMm;
    const std::size_t count = mark.points.size();
    const auto reaches = [&](ImagePoint point) {
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t next =
                mark.kind == Mark::Kind::Outline ? (i + 1) % count : std::min(i + 1, count - 1);
            if (distanceToSegment(point, mark.points[i], mark.points[next], spacing) <= reach)
                return true;
        }
        return false;
    };
    // A quick drag leaves gaps between its points.
    for (std::size_t i = 0; i < stroke.points.size(); ++i) {
        const ImagePoint from = stroke.points[i == 0 ? 0 : i - 1];
        const ImagePoint to = stroke.points[i];
        const double parts = 1 + std::floor(distanceMm(from, to, spacing) / stroke.radiusMm);
        for (int part = 1; part <= parts; ++part) {
            if (reaches(
                    {std::lerp(from.x, to.x, part / parts), std::lerp(from.y, to.y, part / parts)}))
                return true;
        }
    }
    return false;
}

void PointTool::press(const Pointer& pointer) {
    const PixelIndex pixel = nearestPixel(pointer.at);
    if (!document_.stack()->pixels.frame(0).contains(pixel.x, pixel.y)) {
        fail("that point is outside the image");
    }
    take_({Mark::Kind::Seed, pointer.slice, pointer.phase, {pointer.at}});
}

void StrokeTool::press(const Pointer& pointer) {
    const double radius = info().usesBrush ? view_.brushRadiusMm() : 0;
    mark_ = {mark_.kind, pointer.slice, pointer.phase, {pointer.at}, radius};
}

void StrokeTool::drag(const Pointer& pointer) {
    if (!mark_.points.empty() && pointer.at != mark_.points.back()) {
        mark_.points.push_back(pointer.at);
    }
}

void StrokeTool::release(const Pointer& pointer) {
    drag(pointer);
    handOver(mark_, take_);
}

void StrokeTool::paint(const Scene& scene) const {
    paintMark(scene, mark_, colour_);
}

void PolygonTool::press(const Pointer& pointer) {
    const Spacing spacing = document_.stack()->geometry.spacing;
    if (mark_.points.size() > 2 &&
        distanceMm(pointer.at, mark_.points.front(), spacing) < pointer.reachMm) {
        return finish();
    }
    mark_.slice = pointer.slice;
    mark_.phase = pointer.phase;
    mark_.points.push_back(pointer.at);
    next_ = pointer.at;
}

void PolygonTool::finish() {
    handOver(mark_, take_);
}

void PolygonTool::paint(const Scene& scene) const {
    if (mark_.points.empty()) return;
    const QPolygonF corners = scene.at(mark_.points);
    scene.painter.setPen(QPen(colours::accent, 1.5));
    scene.painter.drawPolyline(corners);
    scene.painter.drawLine(corners.back(), scene.at(next_));
    scene.painter.setBrush(colours::backdrop);
    for (const QPointF corner : corners) scene.painter.drawEllipse(corner, 3, 3);
}

}  // namespace myofield::ui
