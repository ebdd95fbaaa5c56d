#pragma once

#include <QTimer>

#include <future>

#include "ui/workspaces/levelset/mesh_picture.hpp"
#include "ui/workspaces/segment/method_extension.hpp"

namespace myofield::ui {

/// The segmented object in 3D. Dragging turns it, and the wheel zooms. The surface is extracted in
/// the background, always from the newest state.
class SurfaceView : public QWidget {
public:
    explicit SurfaceView(SegmentHost& host);

    void refresh();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void poll();

    SegmentHost& host_;
    ShadedMesh shown_;
    Orbit orbit_;
    QPointF lastPosition_;
    bool stale_ = false;
    std::future<ShadedMesh> coming_;
    QTimer poller_;
};

}  // namespace myofield::ui
