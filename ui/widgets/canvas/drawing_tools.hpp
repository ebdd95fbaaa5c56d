#pragma once

#include <QColor>

#include <functional>

#include "core/methods/segment/marks.hpp"
#include "ui/model/tool.hpp"
#include "ui/model/view_state.hpp"

// Tools that gather one gesture into a Mark, and leave its meaning to their owner.
namespace myofield::ui {

using MarkTaker = std::function<void(Mark)>;

/// Paints a mark as its kind suggests.
void paintMark(const Scene& scene, const Mark& mark, const QColor& colour);

/// Whether a stroke of the brush reaches a mark of its frame.
bool touches(const Mark& stroke, const Mark& mark, Spacing spacing);

/// One click inside the image.
class PointTool : public Tool {
public:
    PointTool(Info info, const Document& document, MarkTaker take)
        : Tool(std::move(info)), document_(document), take_(std::move(take)) {}
    void press(const Pointer& pointer) override;

private:
    const Document& document_;
    MarkTaker take_;
};

/// One drag: a freehand outline, or a stroke of the brush.
class StrokeTool : public Tool {
public:
    StrokeTool(Info info, const ViewState& view, Mark::Kind kind, const QColor& colour,
               MarkTaker take)
        : Tool(std::move(info)),
          view_(view),
          mark_{kind},
          colour_(colour),
          take_(std::move(take)) {}
    void press(const Pointer& pointer) override;
    void drag(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    void abandon() override { mark_.points.clear(); }
    void paint(const Scene& scene) const override;

private:
    const ViewState& view_;
    Mark mark_;
    QColor colour_;
    MarkTaker take_;
};

/// A click at each corner, and a last one on the first corner.
class PolygonTool : public Tool {
public:
    PolygonTool(Info info, const Document& document, MarkTaker take)
        : Tool(std::move(info)), document_(document), take_(std::move(take)) {}
    void press(const Pointer& pointer) override;
    void hover(const Pointer& pointer) override { next_ = pointer.at; }
    void finish() override;
    void abandon() override { mark_.points.clear(); }
    void paint(const Scene& scene) const override;

private:
    const Document& document_;
    Mark mark_{Mark::Kind::Outline};
    ImagePoint next_;
    MarkTaker take_;
};

}  // namespace myofield::ui
