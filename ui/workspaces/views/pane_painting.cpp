#include "ui/workspaces/views/pane_painting.hpp"

#include "ui/model/wording.hpp"
#include "ui/widgets/canvas/annotations.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

/// Far enough to cross any pane.
constexpr double lineReachMm = 400;

/// The middle of the line in which two planes meet, and its direction. Absent if they are parallel.
std::optional<std::pair<PatientPoint, Vector3>> meeting(const ImageGrid& own,
                                                        const ImageGrid& other) {
    const Vector3 way = cross(own.normal(), other.normal());
    if (length(way) < 0.1) return std::nullopt;
    const Vector3 across = cross(way, own.normal());
    const double steps =
        dot(other.origin - own.centre(), other.normal()) / dot(across, other.normal());
    return std::pair(own.centre() + steps * across, normalised(way));
}

void paintMeeting(const Scene& scene, const ImageGrid& own, const ImageGrid& other, QColor colour,
                  int alpha) {
    const auto line = meeting(own, other);
    if (!line) return;
    colour.setAlpha(alpha);
    scene.painter.setPen(QPen(colour, 1));
    const auto& [middle, way] = *line;
    scene.painter.drawLine(scene.at(own.toImage(middle + -lineReachMm * way)),
                           scene.at(own.toImage(middle + lineReachMm * way)));
}

double markSize(const Scene& scene) {
    return std::max(1.5, scene.viewport.height() / 450);
}

}  // namespace

void paintSliceLines(const Scene& scene, const ViewsModel& model, int pane) {
    const ImageGrid own = model.plane(pane).grid();
    if (pane == 0) {
        for (int other = 1; other < ViewsModel::paneCount; ++other) {
            if (const ViewsModel::Plane plane = model.plane(other); plane.stack)
                paintMeeting(scene, own, plane.grid(), colours::accent, 90);
        }
        return;
    }
    const ViewsModel::Plane shortAxis = model.plane(0);
    for (int slice = 0; slice < shortAxis.stack->pixels.slices(); ++slice) {
        const bool shown = slice == shortAxis.slice;
        paintMeeting(scene, own, longaxis::gridOf(*shortAxis.stack, slice),
                     shown ? colours::accent : colours::text, shown ? 220 : 45);
    }
}

void paintCrossings(const Scene& scene, const ViewsModel& model, const ImageGrid& grid) {
    constexpr double stepMm = 0.7;
    constexpr int steps = 300;
    const work::Work& work = model.work();
    scene.painter.setPen(QPen(colours::backdrop, 0.8));
    const double radius = 1.5 * markSize(scene);
    for (int slice = 0; !work.labels.empty() && slice < work.labels.slices(); ++slice) {
        const ImageGrid cut = longaxis::gridOf(*work.stack, slice);
        const auto line = meeting(grid, cut);
        if (!line) continue;
        const MaskView labels = work.labels.frame(slice, model.session.view.phase());
        const auto placeAt = [&](double step) {
            return line->first + step * stepMm * line->second;
        };
        std::uint8_t before = Background;
        for (int step = -steps; step <= steps; ++step) {
            const PixelIndex pixel = nearestPixel(cut.toImage(placeAt(step)));
            const std::uint8_t label =
                labels.contains(pixel.x, pixel.y) ? labels(pixel.x, pixel.y) : std::uint8_t{0};
            if (label == before) continue;
            // A border belongs to the higher of its two labels.
            scene.painter.setBrush(labelColour(static_cast<Label>(std::max(label, before))));
            scene.painter.drawEllipse(scene.at(grid.toImage(placeAt(step - 0.5))), radius, radius);
            before = label;
        }
    }
}

void paintOutline(const Scene& scene, const longaxis::View& view) {
    const longaxis::Outline& outline = view.phases[scene.phase];
    const auto pen = [&](const QColor& colour, const std::string& doubt) {
        const bool used =
            !view.leftOut && (view.accepted || (doubt.empty() && view.wallDoubt.empty()));
        scene.painter.setPen(QPen(colour, markSize(scene), used ? Qt::SolidLine : Qt::DotLine));
    };
    const auto handle = [&](ImagePoint at) {
        const double half = 2.6 * markSize(scene);
        scene.painter.drawRect(
            QRectF(scene.at(at) - QPointF(half, half), QSizeF(2 * half, 2 * half)));
    };
    scene.painter.setBrush(Qt::NoBrush);
    const auto& [red, green, blue] = longaxis::atriumColour;
    pen(QColor(red, green, blue), view.atriumDoubt);
    scene.painter.drawPolyline(scene.at(outline.wholeAtrium()));
    pen(colours::myocardium, {});
    scene.painter.drawPolyline(scene.at(outline.epicardium));
    pen(colours::lv, {});
    scene.painter.drawPolyline(scene.at(outline.endocardium));
    for (const ImagePoint at : {outline.mitral()[0], outline.mitral()[1], outline.apex()})
        handle(at);
    pen(colours::rv, view.tricuspidDoubt);
    for (const ImagePoint at : outline.tricuspid) handle(at);
}

void paintCursor(const Scene& scene, const ImageGrid& grid, PatientPoint cursor) {
    // It is faint where it lies off this plane by more than half a usual slice step.
    constexpr double nearMm = 5;
    QColor colour = colours::text;
    colour.setAlpha(std::abs(dot(cursor - grid.origin, grid.normal())) <= nearMm ? 255 : 90);
    scene.painter.setPen(QPen(colour, markSize(scene)));
    const QPointF at = scene.at(grid.toImage(cursor));
    for (const QPointF way : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)})
        scene.painter.drawLine(at + 2.5 * markSize(scene) * way, at + 7 * markSize(scene) * way);
}

void paintRuler(const Scene& scene, ImagePoint from, ImagePoint to) {
    scene.painter.setPen(QPen(colours::warning, markSize(scene), Qt::SolidLine, Qt::RoundCap));
    scene.painter.drawLine(scene.at(from), scene.at(to));
    const double mm = distanceMm(from, to, scene.stack.geometry.spacing);
    scene.drawText(scene.at(to) + QPointF(10, 0), Qt::AlignLeft | Qt::AlignVCenter,
                   QString("%1 mm").arg(mm, 0, 'f', 1), colours::warning);
}

void paintCaptions(const Scene& scene, const ViewsModel& model, int pane) {
    const ViewsModel::Plane plane = model.plane(pane);
    const QRectF frame = scene.viewport.adjusted(10, 8, -10, -8);
    QString title = qt(scene.stack.description).simplified();
    if (pane == 0)
        title = QString("Slice %1 / %2").arg(scene.slice + 1).arg(scene.stack.pixels.slices());
    if (plane.view != nullptr) title = nameOf(plane.view->chambers);
    scene.drawText(frame.topLeft(), Qt::AlignLeft | Qt::AlignTop,
                   scene.painter.fontMetrics().elidedText(title, Qt::ElideRight,
                                                          qRound(frame.width() / 2) - 20));
    if (scene.phase < std::ssize(scene.stack.phaseTimesMs)) {
        scene.drawText(frame.topRight(), Qt::AlignRight | Qt::AlignTop,
                       QString("%1 ms").arg(scene.stack.phaseTimesMs[scene.phase], 0, 'f', 0),
                       colours::muted);
    }
    if (scene.stack.geometry.oriented) {
        const QTransform back = scene.toScreen.inverted();
        const auto letters = [&](QPointF anchor, Qt::Alignment alignment) {
            const auto inPatient = [&](QPointF at) {
                return plane.grid().toPatient({back.map(at).x(), back.map(at).y()});
            };
            const Vector3 way = normalised(inPatient(anchor) - inPatient(frame.center()));
            scene.drawText(anchor, alignment, orientationLetters(way), colours::accent);
        };
        letters({frame.left(), frame.center().y()}, Qt::AlignLeft | Qt::AlignVCenter);
        letters({frame.center().x(), frame.top()}, Qt::AlignHCenter | Qt::AlignTop);
    }
    if (pane == 0) {
        scene.drawText(
            frame.bottomLeft(), Qt::AlignLeft | Qt::AlignBottom,
            qt(basalShareText(model.work(), model.figures(), {scene.slice, scene.phase})));
    } else if (plane.view != nullptr &&
               !whyUnusable(*model.work().longAxis, plane.view->chambers).empty()) {
        scene.drawText(frame.bottomLeft(), Qt::AlignLeft | Qt::AlignBottom, "Gives no figures",
                       colours::warning);
    }
}

}  // namespace myofield::ui
