#pragma once

#include <QWidget>

#include "ui/model/tool.hpp"

namespace myofield::ui {

class Session;

/// Shows the current frame with the workspace's overlay, and hands the left button to the current
/// tool. A workspace's own central view may hold one.
class Canvas : public QWidget {
public:
    explicit Canvas(Session& session, QWidget* parent = nullptr);

    /// From an ImagePoint to the widget's coordinates.
    QTransform toScreen() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    enum class Drag { None, Tool, Pan, Window };

    Pointer pointerAt(QPointF position, Qt::KeyboardModifiers modifiers) const;
    void zoomAbout(QPointF position, double factor);
    void useTool(void (Tool::*action)(const Pointer&), const QMouseEvent& event);
    void finishGesture();
    void abandonGesture();

    Session& session_;
    Drag drag_ = Drag::None;
    Qt::MouseButton dragButton_ = Qt::NoButton;
    QPointF lastPosition_;
    bool hovered_ = false;
    int wheelRemainder_ = 0;
};

}  // namespace myofield::ui
