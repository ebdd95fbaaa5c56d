#include "ui/workspaces/reading/contour_tool.hpp"

#include "core/base/contours.hpp"
#include "core/work/label_edits.hpp"
#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

/// The distance of each point from point `from`, along the contour by the shorter way.
std::vector<double> distancesAlong(const Contour& contour, std::size_t from, Spacing spacing) {
    const std::size_t count = contour.size();
    std::vector<double> along(count);
    double length = 0;
    for (std::size_t step = 0; step < count; ++step) {
        const std::size_t i = (from + step) % count;
        along[i] = length;
        length += distanceMm(contour[i], contour[(i + 1) % count], spacing);
    }
    for (double& distance : along) distance = std::min(distance, length - distance);
    return along;
}

}  // namespace

ContourTool::ContourTool(ReadingModel& model)
    : Tool({"Drag a contour", "nudge", "D",
            "Drag a contour of the chosen ventricle. The brush size sets how much of it follows.",
            Qt::ArrowCursor, true}),
      model_(model) {}

void ContourTool::hover(const Pointer& pointer) {
    abandon();
    const MaskView labels = model_.labels({pointer.slice, pointer.phase});
    if (labels.data == nullptr) return;
    const Spacing spacing = model_.session.document.stack()->geometry.spacing;
    double nearest = std::max(pointer.reachMm, model_.session.view.brushRadiusMm());
    for (const LabelInfo& info : labelTable) {
        // At the septum the two ventricles' contours coincide, so only the chosen one can be
        // gripped.
        if (info.structure != model_.chosen().structure) continue;
        const Label label = info.label;
        for (const Contour& contour : smoothOutlines(work::enclosedBy(labels, label))) {
            const auto distanceTo = [&](ImagePoint at) {
                return distanceMm(at, pointer.at, spacing);
            };
            const auto closest = std::ranges::min_element(contour, {}, distanceTo);
            if (distanceTo(*closest) >= nearest) continue;
            nearest = distanceTo(*closest);
            grip_ = {label, contour, static_cast<std::size_t>(closest - contour.begin())};
        }
    }
}

void ContourTool::press(const Pointer& pointer) {
    hover(pointer);
    pressed_ = pointer.at;
    if (grip_ || !model_.measured()) return;
    model_.session.say(
        QString("No contour of the %1 lies there. Press 1 for the LV, or 3 for the RV.")
            .arg(infoOf(model_.chosen().structure).name));
}

void ContourTool::drag(const Pointer& pointer) {
    if (!grip_) return;
    const Spacing spacing = model_.session.document.stack()->geometry.spacing;
    // A long pull widens, so that it makes no spike.
    const double sigma =
        1.5 * model_.session.view.brushRadiusMm() + 0.6 * distanceMm(pointer.at, pressed_, spacing);
    const std::vector<double> along = distancesAlong(grip_->contour, grip_->point, spacing);
    pulled_ = grip_->contour;
    for (std::size_t i = 0; i < pulled_.size(); ++i) {
        const double weight = std::exp(-0.5 * std::pow(along[i] / sigma, 2));
        pulled_[i].x += weight * (pointer.at.x - pressed_.x);
        pulled_[i].y += weight * (pointer.at.y - pressed_.y);
    }
}

void ContourTool::release(const Pointer& pointer) {
    drag(pointer);
    if (!grip_) return;
    const analysis::FrameIndex frame{pointer.slice, pointer.phase};
    const Mask labels(model_.labels(frame));
    Mask before(labels.columns(), labels.rows());
    Mask after = before;
    fillPolygon(grip_->contour, 1, before);
    fillPolygon(pulled_, 1, after);
    const bool hole = signedArea(grip_->contour) < 0;
    const Label label = grip_->label;
    Mask inside = work::enclosedBy(labels, label);
    for (std::size_t i = 0; i < inside.size(); ++i) {
        if (before[i] != after[i]) inside[i] = (after[i] != 0) != hole;
    }
    abandon();
    model_.changeFrame("contour drag", frame, [&](work::Work& changed) {
        correct(changed, {infoOf(label).structure, frame},
                work::withContour(labels, label, inside));
    });
}

void ContourTool::abandon() {
    grip_.reset();
    pulled_.clear();
}

void ContourTool::paint(const Scene& scene) const {
    if (!grip_) return;
    if (!pulled_.empty()) scene.drawContours({pulled_}, colours::text);
    scene.painter.setPen(QPen(colours::text, 1.5));
    scene.painter.setBrush(labelColour(grip_->label));
    scene.painter.drawEllipse(scene.at((pulled_.empty() ? grip_->contour : pulled_)[grip_->point]),
                              4.0, 4.0);
}

}  // namespace myofield::ui
