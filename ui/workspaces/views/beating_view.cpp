#include "ui/workspaces/views/beating_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "core/heart/surface/patient_surface.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

/// Upright, with the RV on the left of the LV.
ShadedMesh cavitiesOf(const LabelVolume& labels, int phase, const Geometry& geometry,
                      const longaxis::HeartAxes& axes) {
    surface::Mesh both = surface::patientSurface(labels, phase, LvCavity, geometry);
    const surface::Mesh right = surface::patientSurface(labels, phase, RvCavity, geometry);
    const auto first = static_cast<int>(both.vertices.size());
    both.vertices.insert(both.vertices.end(), right.vertices.begin(), right.vertices.end());
    for (const auto& [a, b, c] : right.triangles)
        both.triangles.push_back({first + a, first + b, first + c});
    const Vector3 x = -1 * axes.toRv;
    for (Vector3& vertex : both.vertices)
        vertex = {dot(vertex, x), dot(vertex, cross(axes.toBase, x)), dot(vertex, axes.toBase)};
    ShadedMesh shaded(std::move(both));
    shaded.secondPartFrom = first;
    return shaded;
}

}  // namespace

BeatingView::BeatingView(ViewsModel& model) : model_(model) {
    setObjectName("Beating heart");
    setCursor(Qt::OpenHandCursor);
    setMinimumHeight(230);
    connect(&model, &ViewsModel::changed, this, &BeatingView::rebuild);
    connect(&model.session.view, &ViewState::frameChanged, this, [this] {
        constexpr double radiansPerPhase = 0.03;
        if (model_.session.view.playing()) orbit_.turn += radiansPerPhase;
        update();
    });
}

void BeatingView::showEvent(QShowEvent*) {
    rebuild();
}

void BeatingView::rebuild() {
    const work::Work& work = model_.work();
    if (!isVisible() || (labels_ && *labels_ == work.labels)) return;
    runner_.cancel();
    meshes_.clear();
    labels_.reset();
    update();
    const auto& axes = model_.axes();
    if (!axes || work.labels.empty()) return;
    labels_ = std::make_shared<const LabelVolume>(work.labels);
    runner_.start({"Making the surfaces", [this, labels = labels_, geometry = work.stack->geometry,
                                           upright = *axes](const JobContext& context) {
                       std::vector<ShadedMesh> meshes;
                       for (int phase = 0; phase < labels->phases() && !context.control.cancelled();
                            ++phase) {
                           meshes.push_back(cavitiesOf(*labels, phase, geometry, upright));
                           // One frame for all phases, or the heart would not be seen to shrink.
                           meshes.back().centre = meshes.front().centre;
                           meshes.back().radius = meshes.front().radius;
                       }
                       return [this, made = std::move(meshes)] {
                           meshes_ = made;
                           update();
                       };
                   }});
}

void BeatingView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    if (const int phase = model_.session.view.phase(); phase < std::ssize(meshes_)) {
        painter.drawImage(rect(), meshPicture(meshes_[phase], orbit_, size() * devicePixelRatioF(),
                                              colours::lv, colours::rv));
        return;
    }
    painter.fillRect(rect(), colours::backdrop);
    painter.setPen(colours::muted);
    painter.drawText(rect(), Qt::AlignCenter,
                     labels_ ? "Making the surfaces…" : "It needs both ventricles' contours");
}

void BeatingView::mousePressEvent(QMouseEvent* event) {
    last_ = event->position();
}

void BeatingView::mouseMoveEvent(QMouseEvent* event) {
    constexpr double radiansPerUnit = 0.01;
    const QPointF moved = event->position() - std::exchange(last_, event->position());
    orbit_.turn -= radiansPerUnit * moved.x();
    orbit_.tilt = std::clamp(orbit_.tilt + radiansPerUnit * moved.y(), -1.5, 1.5);
    update();
}

}  // namespace myofield::ui
