#include "ui/widgets/canvas/annotations.hpp"

#include "ui/model/workspace.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

constexpr QColor annotationColour(0xb4, 0xbe, 0xcc);

void paintOrientation(const Scene& scene, const QRectF& frame) {
    const Geometry& geometry = scene.stack.geometry;
    if (!geometry.oriented) return;
    const auto letters = [&](QPointF anchor, Qt::Alignment alignment, Vector3 direction) {
        scene.drawText(anchor, alignment, orientationLetters(direction), colours::accent);
    };
    const QPointF middle = frame.center();
    letters({frame.left(), middle.y()}, Qt::AlignLeft | Qt::AlignVCenter, -1 * geometry.xDirection);
    letters({frame.right(), middle.y()}, Qt::AlignRight | Qt::AlignVCenter, geometry.xDirection);
    letters({middle.x(), frame.top()}, Qt::AlignHCenter | Qt::AlignTop, -1 * geometry.yDirection);
    letters({middle.x(), frame.bottom()}, Qt::AlignHCenter | Qt::AlignBottom, geometry.yDirection);
}

void paintScaleBar(const Scene& scene, QPointF end) {
    const double longestMm = 110 / scene.unitsPerMm();
    double mm = std::pow(10, std::floor(std::log10(longestMm)));
    mm *= longestMm >= 5 * mm ? 5 : (longestMm >= 2 * mm ? 2 : 1);
    const QPointF start = end - QPointF(mm * scene.unitsPerMm(), 0);
    const QPointF tick(0, 5);
    for (const QPen& pen : {QPen(colours::backdrop, 3), QPen(annotationColour, 1.2)}) {
        scene.painter.setPen(pen);
        scene.painter.drawPolyline(QPolygonF({start - tick, start, end, end - tick}));
    }
    // A plain picture has no geometry, and so no millimetres.
    const Geometry& geometry = scene.stack.geometry;
    const bool measured = geometry.oriented || geometry.nifti || geometry.spacing != Spacing();
    scene.drawText((start + end) / 2 - QPointF(0, 3), Qt::AlignHCenter | Qt::AlignBottom,
                   QString::number(mm) + (measured ? " mm" : " px"), annotationColour);
}

void paintNextStep(const Scene& scene, const QString& text) {
    if (text.isEmpty()) return;
    const int flags = Qt::AlignHCenter | Qt::AlignBottom | Qt::TextWordWrap;
    const QRectF room = scene.viewport.adjusted(30, 0, -30, -66);
    const QRectF words = scene.painter.boundingRect(room, flags, text);
    scene.painter.setPen(QPen(colours::accent, 1));
    scene.painter.setBrush(QColor(12, 24, 38, 225));
    scene.painter.drawRoundedRect(words.adjusted(-14, -7, 14, 7), 14, 14);
    scene.painter.setPen(colours::text);
    scene.painter.drawText(room, flags, text);
}

QString frameText(const Scene& scene) {
    const Stack& stack = scene.stack;
    QString text = QString("Slice %1 / %2").arg(scene.slice + 1).arg(stack.pixels.slices());
    if (stack.pixels.phases() > 1) {
        text += QString("\nPhase %1 / %2").arg(scene.phase + 1).arg(stack.pixels.phases());
    }
    if (stack.pixels.phases() > 1 && scene.phase < std::ssize(stack.phaseTimesMs)) {
        text += QString("\n%1 ms").arg(stack.phaseTimesMs[scene.phase], 0, 'f', 0);
    }
    return text;
}

QString windowNumber(double value, double width) {
    return width >= 50 ? QString::number(value, 'f', 0) : QString::number(value, 'g', 3);
}

}  // namespace

QString orientationLetters(Vector3 direction) {
    std::array<std::pair<double, char>, 3> parts{
        {{std::abs(direction.x), direction.x > 0 ? 'L' : 'R'},
         {std::abs(direction.y), direction.y > 0 ? 'P' : 'A'},
         {std::abs(direction.z), direction.z > 0 ? 'H' : 'F'}}};
    std::sort(parts.rbegin(), parts.rend());
    QString letters(QChar(parts[0].second));
    if (parts[1].first > 0.3) letters += QChar(parts[1].second);
    return letters;
}

QString pixelReadout(const Stack& stack, int slice, int phase, ImagePoint point) {
    const PixelIndex pixel = nearestPixel(point);
    const auto frame = stack.pixels.frame(slice, phase);
    if (!frame.contains(pixel.x, pixel.y)) return {};
    return QString("x %1  y %2  value %3").arg(pixel.x).arg(pixel.y).arg(frame(pixel.x, pixel.y));
}

void paintAnnotations(const Scene& scene, const Session& session, std::optional<ImagePoint> mouse) {
    const QRectF frame = scene.viewport.adjusted(10, 8, -10, -8);
    paintOrientation(scene, frame);
    paintScaleBar(scene, frame.bottomRight() - QPointF(0, 2));
    scene.drawText(frame.topRight(), Qt::AlignRight | Qt::AlignTop, frameText(scene),
                   annotationColour);

    const Subject& subject = scene.stack.subject;
    QStringList lines;
    for (const QString& line :
         {qt(subject.patientName).replace('^', ' '), qt(subject.patientId),
          qt(scene.stack.description), session.document.solverNote(), session.view.pictureNote()}) {
        if (line.trimmed().isEmpty() || lines.contains(line)) continue;
        lines << scene.painter.fontMetrics().elidedText(line.simplified(), Qt::ElideRight,
                                                        qRound(frame.width() / 2) - 20);
    }
    scene.drawText(frame.topLeft(), Qt::AlignLeft | Qt::AlignTop, lines.join('\n'),
                   annotationColour);

    const DisplayWindow window = session.view.window();
    const QString display =
        QString("%1\nW %2  L %3  %4×")
            .arg(mouse ? pixelReadout(scene.stack, scene.slice, scene.phase, *mouse) : QString(),
                 windowNumber(window.width, window.width), windowNumber(window.level, window.width),
                 QString::number(session.view.zoom(), 'f', 1));
    scene.drawText(frame.bottomLeft(), Qt::AlignLeft | Qt::AlignBottom, display.trimmed(),
                   annotationColour);
    if (session.workspace() != nullptr) paintNextStep(scene, session.workspace()->nextStep());
}

}  // namespace myofield::ui
