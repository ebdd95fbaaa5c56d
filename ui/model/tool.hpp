#pragma once

#include <QString>

#include "core/base/points.hpp"

namespace myofield::ui {

struct Scene;

/// Where the mouse is. The place may lie outside the image.
struct Pointer {
    ImagePoint at;
    int slice = 0;
    int phase = 0;
    Qt::KeyboardModifiers modifiers;
    double reachMm = 1;  ///< how near counts as "on" something at this zoom
};

/// What the left button does on the canvas.
class Tool {
public:
    struct Info {
        QString name;
        QString icon;      ///< see icon()
        QString shortcut;  ///< one key, unique within the workspace; F, H and O are taken
        QString hint;
        Qt::CursorShape cursor = Qt::CrossCursor;
        bool usesBrush = false;  ///< the canvas then shows the brush's circle and size
    };

    explicit Tool(Info info) : info_(std::move(info)) {}
    virtual ~Tool() = default;
    const Info& info() const { return info_; }

    // The canvas repaints after each of these, and shows any Error that they throw.
    virtual void press(const Pointer&) {}
    virtual void drag(const Pointer&) {}
    virtual void release(const Pointer&) {}
    virtual void hover(const Pointer&) {}
    /// A double click, or Enter.
    virtual void finish() {}
    /// Escape, or a change of frame or tool: drop the gesture in hand.
    virtual void abandon() {}
    virtual void paint(const Scene&) const {}

private:
    Info info_;
};

}  // namespace myofield::ui
