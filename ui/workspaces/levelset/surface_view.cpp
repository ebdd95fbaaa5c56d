#include "ui/workspaces/levelset/surface_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include <numbers>

#include "core/base/masks.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/levelset/voxel_colours.hpp"

namespace myofield::ui {

SurfaceView::SurfaceView(SegmentHost& host) : host_(host) {
    setObjectName("Surface");
    setCursor(Qt::OpenHandCursor);
    poller_.setInterval(60);
    connect(&poller_, &QTimer::timeout, this, &SurfaceView::poll);
}

void SurfaceView::refresh() {
    stale_ = true;
    if (!poller_.isActive()) poller_.start();
}

void SurfaceView::poll() {
    if (coming_.valid()) {
        if (coming_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
        host_.session().attempt([this] { shown_ = coming_.get(); });
        update();
    }
    if (!std::exchange(stale_, false)) {
        poller_.stop();
        return;
    }
    const Session& session = host_.session();
    const auto frame = host_.frame();
    coming_ = std::async(
        std::launch::async,
        [frame,
         mask = frame ? LabelVolume() : session.document.phaseOf(Layer::Mask, session.view.phase()),
         spacing = session.document.stack()->geometry.spacing, passes = host_.running() ? 1 : 6] {
            surface::Mesh mesh =
                surface::extractSurface(frame ? threshold(frame->field) : mask, spacing);
            surface::smooth(mesh, passes);
            return ShadedMesh(std::move(mesh));
        });
}

void SurfaceView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.drawImage(rect(), meshPicture(shown_, orbit_, size() * devicePixelRatioF(),
                                          segmentedColour.lighter(125)));
    painter.setPen(colours::muted);
    if (shown_.mesh.triangles.empty()) {
        painter.drawText(rect(), Qt::AlignCenter, "The surface appears here");
    } else {
        painter.drawText(rect().adjusted(10, 8, 0, 0), Qt::AlignLeft | Qt::AlignTop,
                         "Drag to turn");
    }
}

void SurfaceView::mousePressEvent(QMouseEvent* event) {
    lastPosition_ = event->position();
}

void SurfaceView::mouseMoveEvent(QMouseEvent* event) {
    constexpr double radiansPerUnit = 0.01;
    constexpr double overhead = std::numbers::pi / 2;
    const QPointF moved = event->position() - std::exchange(lastPosition_, event->position());
    orbit_.turn -= radiansPerUnit * moved.x();
    orbit_.tilt = std::clamp(orbit_.tilt + radiansPerUnit * moved.y(), -overhead, overhead);
    update();
}

void SurfaceView::mouseDoubleClickEvent(QMouseEvent*) {
    orbit_ = {};
    update();
}

void SurfaceView::wheelEvent(QWheelEvent* event) {
    orbit_.zoom = std::clamp(orbit_.zoom * std::exp(event->angleDelta().y() / 800.0), 0.3, 8.0);
    update();
}

}  // namespace myofield::ui
