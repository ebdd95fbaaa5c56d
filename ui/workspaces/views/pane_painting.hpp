#pragma once

#include "ui/widgets/canvas/scene.hpp"
#include "ui/workspaces/views/views_model.hpp"

// What is drawn over the image in a pane of the Views workspace.
namespace myofield::ui {

/// Where the other panes' planes, and every short-axis slice, cut this one.
void paintSliceLines(const Scene& scene, const ViewsModel& model, int pane);
/// Where the short-axis contours of the phase on show pass through a long-axis pane.
void paintCrossings(const Scene& scene, const ViewsModel& model, const ImageGrid& grid);
/// What gives no figure is dashed.
void paintOutline(const Scene& scene, const longaxis::View& view);
void paintCursor(const Scene& scene, const ImageGrid& grid, PatientPoint cursor);
void paintRuler(const Scene& scene, ImagePoint from, ImagePoint to);
/// The title, the orientation letters, and any doubt about the view.
void paintCaptions(const Scene& scene, const ViewsModel& model, int pane);

}  // namespace myofield::ui
