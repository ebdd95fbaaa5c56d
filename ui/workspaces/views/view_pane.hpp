#pragma once

#include <QWidget>

#include "ui/workspaces/views/views_model.hpp"

namespace myofield::ui {

/// One of the views that stand together. The left button drags a point of an outline, sets the
/// shared cursor or measures; the right button sets the grey levels, and the middle one pans.
class ViewPane : public QWidget {
public:
    ViewPane(ViewsModel& model, int pane);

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

private:
    enum class Gesture { None, Handle, Cursor, Ruler, Pan, Window };

    ImagePoint imageAt(QPointF position) const;
    std::optional<longaxis::Handle> handleAt(QPointF position) const;
    DisplayWindow greyLevels() const;
    void follow(QPointF position);
    void abandonDrag();

    ViewsModel& model_;
    int pane_;
    std::weak_ptr<const Stack> shown_;  ///< the stack that the next four belong to
    DisplayWindow window_;              ///< the short axis has the session's instead
    double zoom_ = 1;
    QPointF pan_;
    std::optional<std::array<ImagePoint, 2>> ruler_;
    int rulerSlice_ = 0;

    Gesture gesture_ = Gesture::None;
    QPointF pressed_;
    QPointF last_;
    longaxis::Handle handle_;
    std::optional<longaxis::View> dragged_;  ///< as it will be when the button is let go
    int wheelRemainder_ = 0;
};

}  // namespace myofield::ui
