#include "ui/workspaces/segment/segment_tools.hpp"

#include "core/base/contours.hpp"
#include "ui/model/edit.hpp"
#include "ui/widgets/canvas/drawing_tools.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

/// Marks go whole; the mask loses the pixels under the stroke.
void erase(Document& document, const Mark& stroke) {
    const Spacing spacing = document.stack()->geometry.spacing;
    std::vector<Mark> marks = document.marks();
    std::erase_if(marks, [&](const Mark& mark) { return touches(stroke, mark, spacing); });
    Edit edit(document, "eraser");
    edit.setMarks(std::move(marks));
    if (const LabelVolume& mask = document.volume(Layer::Mask); !mask.empty()) {
        Mask frame(mask.frame(stroke.slice, stroke.phase));
        paintStroke(stroke.points, stroke.radiusMm, spacing, 0, frame);
        edit.setFrame(Layer::Mask, stroke.slice, stroke.phase, frame);
    }
    edit.commit();
}

}  // namespace

QColor markColour(Mark::Kind kind) {
    if (kind == Mark::Kind::Seed) return colours::rv;
    return kind == Mark::Kind::KeepOut ? colours::lv : colours::accent;
}

std::vector<std::unique_ptr<Tool>> segmentTools(Session& session, const MarkTaker& afterStroke) {
    using Kind = Mark::Kind;
    Document& document = session.document;
    const auto adding = [&document](const char* what) {
        return [&document, what](Mark mark) {
            Edit(document, what).addMark(std::move(mark)).commit();
        };
    };
    const auto prior = [add = adding("stroke"), afterStroke](Mark mark) {
        add(mark);
        if (afterStroke) afterStroke(std::move(mark));
    };
    std::vector<std::unique_ptr<Tool>> tools;
    const auto addStroke = [&](Tool::Info info, Kind kind, const QColor& colour, MarkTaker take) {
        info.usesBrush = kind != Kind::Outline;
        tools.push_back(
            std::make_unique<StrokeTool>(info, session.view, kind, colour, std::move(take)));
    };

    tools.push_back(std::make_unique<PointTool>(
        Tool::Info{"Seed", "seed", "S", "Click inside the structure, in each slice to be solved."},
        document, adding("seed")));
    addStroke({"Freehand contour", "freehand", "C", "Drag a closed contour round the structure."},
              Kind::Outline, markColour(Kind::Outline), adding("contour"));
    tools.push_back(std::make_unique<PolygonTool>(
        Tool::Info{"Polygon contour", "polygon", "P",
                   "Click each corner. Double-click or Enter closes the contour; Escape drops it."},
        document, adding("contour")));
    addStroke({"Grow here", "grow", "G", "Paint what belongs to the structure."}, Kind::Grow,
              markColour(Kind::Grow), prior);
    addStroke({"Keep out", "keep-out", "K", "Paint where the front must not go."}, Kind::KeepOut,
              markColour(Kind::KeepOut), prior);
    addStroke({"Eraser", "eraser", "E", "Drag over seeds, contours, strokes or the mask."},
              Kind::KeepOut, colours::text,
              [&document](const Mark& stroke) { erase(document, stroke); });
    return tools;
}

void clearPhase(Session& session) {
    Document& document = session.document;
    const int phase = session.view.phase();
    const Extent extent = document.stack()->pixels.extent();
    std::vector<Mark> marks = document.marks();
    std::erase_if(marks, [phase](const Mark& mark) { return mark.phase == phase; });
    Edit edit(document, "clearing");
    edit.setMarks(std::move(marks));
    const Mask blank(extent.columns, extent.rows);
    for (int slice = 0; slice < extent.slices; ++slice)
        edit.setFrame(Layer::Mask, slice, phase, blank);
    edit.commit();
}

}  // namespace myofield::ui
