#include "ui/workspaces/levelset/section_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "ui/widgets/theme.hpp"

namespace myofield::ui {

VoxelColours voxelColoursOf(SegmentHost& host) {
    return {host.frame(), host.session().document.volume(Layer::Mask), host.session().view.phase()};
}

void paintCrosshair(QPainter& painter, const QRectF& within, QPointF centre) {
    constexpr double gap = 10;
    QColor colour = colours::accent;
    colour.setAlpha(150);
    painter.setPen(QPen(colour, 1, Qt::DashLine));
    painter.drawLine(centre - QPointF(gap, 0), QPointF(within.left(), centre.y()));
    painter.drawLine(centre + QPointF(gap, 0), QPointF(within.right(), centre.y()));
    painter.drawLine(centre - QPointF(0, gap), QPointF(centre.x(), within.top()));
    painter.drawLine(centre + QPointF(0, gap), QPointF(centre.x(), within.bottom()));
}

SectionView::SectionView(SegmentHost& host, PixelIndex& cursor, Along along)
    : host_(host), cursor_(cursor), along_(along) {
    setObjectName(along == Along::Row ? "Row section" : "Column section");
    setCursor(Qt::CrossCursor);
    const auto repaint = [this] { update(); };
    connect(&host.session(), &Session::repaintNeeded, this, repaint);
    connect(&host.session().view, &ViewState::displayChanged, this, repaint);
    connect(&host.session().document, &Document::solverStackChanged, this, repaint);
}

QSize SectionView::cutSize() const {
    const Extent extent = host_.session().document.stack()->pixels.extent();
    return {along_ == Along::Row ? extent.columns : extent.rows, extent.slices};
}

QTransform SectionView::toScreen() const {
    const Spacing spacing = host_.session().document.stack()->geometry.spacing;
    const double acrossMm = along_ == Along::Row ? spacing.x : spacing.y;
    const QSizeF cut = cutSize();
    const double unitsPerMm =
        std::min(width() / (cut.width() * acrossMm), height() / (cut.height() * spacing.z));
    return QTransform::fromTranslate(width() / 2.0, height() / 2.0)
        .scale(unitsPerMm * acrossMm, unitsPerMm * spacing.z)
        .translate(-cut.width() / 2, -cut.height() / 2);
}

void SectionView::paintEvent(QPaintEvent*) {
    const Session& session = host_.session();
    const auto stack = session.document.solverStack();
    const VoxelColours colourOf = voxelColoursOf(host_);
    const QSize cut = cutSize();
    Image<float> values(cut.width(), cut.height());
    QImage overlay(cut, QImage::Format_ARGB32);
    for (int line = 0; line < cut.height(); ++line) {
        const int slice = cut.height() - 1 - line;
        auto* tints = reinterpret_cast<QRgb*>(overlay.scanLine(line));
        for (int i = 0; i < cut.width(); ++i) {
            const PixelIndex at =
                along_ == Along::Row ? PixelIndex{i, depth()} : PixelIndex{depth(), i};
            values(i, line) = stack->pixels(at.x, at.y, slice, session.view.phase());
            tints[i] = colourOf(at.x, at.y, slice);
        }
    }

    QPainter painter(this);
    painter.fillRect(rect(), colours::backdrop);
    const QTransform transform = toScreen();
    const QRectF target = transform.mapRect(QRectF({0, 0}, cut));
    painter.drawImage(target, greyPicture(values, session.view.window()));
    if (session.view.overlaysShown()) {
        painter.drawImage(target, overlay);
        const QPointF centre(across() + 0.5, cut.height() - 0.5 - session.view.slice());
        paintCrosshair(painter, target, transform.map(centre));
    }
    painter.setPen(colours::text);
    painter.drawText(
        rect().adjusted(10, 8, 0, 0), Qt::AlignLeft | Qt::AlignTop,
        QString(along_ == Along::Row ? "Across slices, y = %1" : "Across slices, x = %1")
            .arg(depth()));
}

void SectionView::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void SectionView::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    const QPointF at = toScreen().inverted().map(event->position());
    const QSize cut = cutSize();
    across() = std::clamp(static_cast<int>(at.x()), 0, cut.width() - 1);
    ViewState& view = host_.session().view;
    view.showFrame(static_cast<int>(cut.height() - at.y()), view.phase());
    Q_EMIT host_.session().repaintNeeded();
}

void SectionView::wheelEvent(QWheelEvent* event) {
    const Extent extent = host_.session().document.stack()->pixels.extent();
    wheelRemainder_ += event->angleDelta().y();
    depth() = std::clamp(depth() - wheelRemainder_ / QWheelEvent::DefaultDeltasPerStep, 0,
                         (along_ == Along::Row ? extent.rows : extent.columns) - 1);
    wheelRemainder_ %= QWheelEvent::DefaultDeltasPerStep;
    Q_EMIT host_.session().repaintNeeded();
}

}  // namespace myofield::ui
