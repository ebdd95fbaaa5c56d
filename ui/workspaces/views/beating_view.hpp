#pragma once

#include <QWidget>

#include "ui/workspaces/levelset/mesh_picture.hpp"
#include "ui/workspaces/views/views_model.hpp"

namespace myofield::ui {

/// Both cavities in 3D, in the phase on show. It turns while the cine plays, and when it is
/// dragged. The surfaces are made in the background, and only while it can be seen.
class BeatingView : public QWidget {
public:
    explicit BeatingView(ViewsModel& model);

protected:
    void paintEvent(QPaintEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    void rebuild();

    ViewsModel& model_;
    std::shared_ptr<const LabelVolume> labels_;  ///< that the meshes are of
    std::vector<ShadedMesh> meshes_;             ///< by phase
    Orbit orbit_{.turn = 0, .tilt = 0.25};
    QPointF last_;
    JobRunner runner_;
};

}  // namespace myofield::ui
