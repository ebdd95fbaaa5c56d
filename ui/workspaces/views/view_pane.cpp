#include "ui/workspaces/views/view_pane.hpp"

#include <QMouseEvent>

#include "ui/widgets/theme.hpp"
#include "ui/workspaces/views/pane_painting.hpp"

namespace myofield::ui {
namespace {

/// The whole heart, with its atria, fits a pane of this side.
constexpr double heartSideMm = 185;
constexpr double handleReach = 9;

/// The patient's directions that point to the right of the screen and up it. The short axis is seen
/// with the RV on the left and the anterior wall on top; the other views stand on their apex, with
/// the RV or the anterior wall on the left.
std::pair<Vector3, Vector3> standardDirections(const longaxis::HeartAxes& axes, Vector3 normal) {
    const auto inPlane = [&](Vector3 way) { return way - dot(way, normal) * normal; };
    const auto squareTo = [&](Vector3 way, Vector3 like) {
        const Vector3 square = cross(normal, way);
        return (dot(square, like) < 0 ? -1 : 1) * square;
    };
    if (std::abs(dot(normal, axes.toBase)) > 0.7) {
        const Vector3 right = normalised(inPlane(-1 * axes.toRv));
        return {right, squareTo(right, axes.toAnterior)};
    }
    const Vector3 up = normalised(inPlane(axes.toBase));
    return {squareTo(up, -1 * (axes.toRv + axes.toAnterior)), up};
}

/// Turning and smoothing cost the same for every pixel of the screen. A picture that is much
/// enlarged is therefore turned at half the size and then doubled, which the eye cannot tell.
void drawTurned(const Scene& scene, const QImage& picture) {
    constexpr double muchEnlarged = 6;
    const double ratio = scene.painter.device()->devicePixelRatioF();
    if (ratio * std::sqrt(std::abs(scene.toScreen.determinant())) < muchEnlarged)
        return scene.drawPicture(picture);
    const QSizeF size = scene.viewport.size() * ratio / 2;
    QImage half(qCeil(size.width()), qCeil(size.height()), QImage::Format_RGB32);
    half.fill(colours::backdrop);
    QPainter painter(&half);
    painter.scale(ratio / 2, ratio / 2);
    Scene{painter, scene.stack, scene.slice, scene.phase, scene.toScreen, scene.viewport}
        .drawPicture(picture);
    painter.end();
    scene.painter.save();
    scene.painter.setRenderHint(QPainter::Antialiasing, false);
    scene.painter.drawImage(QRectF({}, QSizeF(half.size()) * 2 / ratio), half);
    scene.painter.restore();
}

}  // namespace

ViewPane::ViewPane(ViewsModel& model, int pane) : model_(model), pane_(pane) {
    setObjectName(QString("View %1").arg(pane + 1));
    setMouseTracking(true);
    setFocusPolicy(Qt::WheelFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(120, 100);
    connect(&model, &ViewsModel::displayChanged, this, [this] { update(); });
    connect(&model.session.view, &ViewState::frameChanged, this, &ViewPane::abandonDrag);
    connect(&model, &ViewsModel::changed, this, [this] {
        abandonDrag();
        const ViewsModel::Plane plane = model_.plane(pane_);
        setVisible(plane.stack != nullptr);
        if (!plane.stack || plane.stack == shown_.lock()) return;
        shown_ = plane.stack;
        // The middle of the image holds the heart, and leaves out the fat near the coil.
        const auto frame = plane.stack->pixels.frame(plane.slice);
        window_ = automaticWindow(crop(frame, {frame.columns / 4, frame.rows / 4,
                                               frame.columns / 2 + 1, frame.rows / 2 + 1}),
                                  plane.stack->inverted);
        zoom_ = 1;
        pan_ = {};
        ruler_.reset();
    });
}

QTransform ViewPane::toScreen() const {
    const ImageGrid grid = model_.plane(pane_).grid();
    const auto& axes = model_.axes();
    Vector3 right = grid.xDirection;
    Vector3 up = -1 * grid.yDirection;
    ImagePoint centre = grid.toImage(grid.centre());
    double sideMm = std::max(grid.columns * grid.spacing.x, grid.rows * grid.spacing.y);
    if (axes) {
        if (model_.standardOrientation())
            std::tie(right, up) = standardDirections(*axes, grid.normal());
        // The middle of the whole heart lies from the LV's towards the base and the RV.
        centre = grid.toImage(axes->centre + 0.6 * axes->radiusMm * (axes->toBase + axes->toRv));
        sideMm = heartSideMm;
    }
    const double scale = zoom_ * std::min(width(), height()) / sideMm;
    const Vector3 x = scale * grid.spacing.x * grid.xDirection;
    const Vector3 y = scale * grid.spacing.y * grid.yDirection;
    return QTransform(dot(x, right), -dot(x, up), dot(y, right), -dot(y, up),
                      width() / 2.0 + pan_.x(), height() / 2.0 + pan_.y())
        .translate(-centre.x, -centre.y);
}

ImagePoint ViewPane::imageAt(QPointF position) const {
    const QPointF at = toScreen().inverted().map(position);
    return {at.x(), at.y()};
}

DisplayWindow ViewPane::greyLevels() const {
    return pane_ == 0 ? model_.session.view.window() : window_;
}

std::optional<longaxis::Handle> ViewPane::handleAt(QPointF position) const {
    const ViewsModel::Plane plane = model_.plane(pane_);
    if (plane.view == nullptr || plane.view->phases.empty() || !model_.session.view.overlaysShown())
        return std::nullopt;
    const QTransform transform = toScreen();
    std::optional<longaxis::Handle> nearest;
    double least = handleReach;
    for (const longaxis::PartInfo& info : longaxis::partTable) {
        const longaxis::Line& line = plane.view->phases[plane.phase].*info.line;
        for (int point = 0; point < std::ssize(line); ++point) {
            // The hinges and the apex are drawn as squares, and win over the points beside them.
            const bool square = info.points <= 2 || (info.part == longaxis::Part::Endocardium &&
                                                     point % longaxis::apexPoint == 0);
            const double away =
                QLineF(position, transform.map(QPointF(line[point].x, line[point].y))).length() -
                (square ? handleReach / 2 : 0);
            if (away >= least) continue;
            least = away;
            nearest = {info.part, point, plane.phase};
        }
    }
    return nearest;
}

void ViewPane::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colours::backdrop);
    const ViewsModel::Plane plane = model_.plane(pane_);
    if (!plane.stack) return;
    painter.setRenderHint(QPainter::Antialiasing);
    const Scene scene{painter, *plane.stack, plane.slice, plane.phase, toScreen(), rect()};
    drawTurned(scene,
               greyPicture(plane.stack->pixels.frame(plane.slice, plane.phase), greyLevels()));
    if (model_.session.view.overlaysShown()) {
        paintSliceLines(scene, model_, pane_);
        const LabelVolume& labels = model_.work().labels;
        if (pane_ == 0 && !labels.empty()) scene.drawLabels(labels.frame(plane.slice, plane.phase));
        if (plane.view != nullptr && !plane.view->phases.empty())
            paintOutline(scene, dragged_ ? *dragged_ : *plane.view);
        if (pane_ > 0) paintCrossings(scene, model_, plane.grid());
        if (const auto& shared = model_.cursor()) paintCursor(scene, plane.grid(), *shared);
    }
    if (ruler_ && rulerSlice_ == plane.slice) paintRuler(scene, (*ruler_)[0], (*ruler_)[1]);
    paintCaptions(scene, model_, pane_);
}

void ViewPane::mousePressEvent(QMouseEvent* event) {
    if (gesture_ != Gesture::None) return;
    pressed_ = last_ = event->position();
    const Tool* tool = model_.session.tool();
    if (event->button() == Qt::RightButton) {
        gesture_ = Gesture::Window;
    } else if (event->button() != Qt::LeftButton || tool == nullptr) {
        gesture_ = Gesture::Pan;
    } else if (tool == model_.ruler) {
        gesture_ = Gesture::Ruler;
        ruler_.reset();
        update();
    } else if (const auto handle = handleAt(pressed_)) {
        model_.session.view.setPlaying(false);
        gesture_ = Gesture::Handle;
        handle_ = *handle;
    } else {
        gesture_ = Gesture::Cursor;
        follow(pressed_);
    }
}

void ViewPane::follow(QPointF position) {
    const ViewsModel::Plane plane = model_.plane(pane_);
    const QPointF moved = position - std::exchange(last_, position);
    const ImagePoint from = imageAt(pressed_);
    const ImagePoint at = imageAt(position);
    if (gesture_ == Gesture::Cursor) model_.setCursor(plane.grid().toPatient(at));
    if (gesture_ == Gesture::Pan) pan_ += moved;
    if (gesture_ == Gesture::Ruler) {
        ruler_ = {from, at};
        rulerSlice_ = plane.slice;
    }
    // A hand that trembles during a click moves nothing.
    if (gesture_ == Gesture::Handle && (dragged_ || QLineF(pressed_, position).length() > 2)) {
        longaxis::View& view = dragged_.emplace(*plane.view);
        const ImagePoint was =
            (view.phases[handle_.phase].*infoOf(handle_.part).line)[handle_.point];
        drag(view, handle_, {was.x + at.x - from.x, was.y + at.y - from.y});
    }
    if (gesture_ == Gesture::Window) {
        constexpr double unitsPerWidth = 300;
        DisplayWindow levels = greyLevels();
        levels.level += moved.y() / unitsPerWidth * levels.width;
        levels.width *= std::exp(moved.x() / unitsPerWidth);
        if (pane_ == 0) model_.session.view.setWindow(levels);
        window_ = levels;
    }
    update();
}

void ViewPane::mouseMoveEvent(QMouseEvent* event) {
    if (gesture_ != Gesture::None) return follow(event->position());
    const bool onHandle = model_.session.tool() == model_.pointer && handleAt(event->position());
    setCursor(onHandle ? Qt::SizeAllCursor : Qt::CrossCursor);
}

void ViewPane::mouseReleaseEvent(QMouseEvent*) {
    if (std::exchange(gesture_, Gesture::None) != Gesture::Handle) return;
    const std::optional<longaxis::View> moved = std::exchange(dragged_, {});
    if (!moved) return model_.setCursor(model_.plane(pane_).grid().toPatient(imageAt(pressed_)));
    model_.change("dragging a point", [&](work::Work& after) {
        changeView(after, moved->chambers, [&](longaxis::View& view) { view = *moved; });
    });
}

void ViewPane::mouseDoubleClickEvent(QMouseEvent*) {
    zoom_ = 1;
    pan_ = {};
    update();
}

void ViewPane::abandonDrag() {
    if (gesture_ == Gesture::Handle) gesture_ = Gesture::None;
    dragged_.reset();
}

void ViewPane::wheelEvent(QWheelEvent* event) {
    constexpr int notch = QWheelEvent::DefaultDeltasPerStep;
    const int turn = event->angleDelta().y();
    if (event->modifiers() & Qt::ControlModifier) {
        const double before = zoom_;
        zoom_ = std::clamp(zoom_ * std::pow(1.2, static_cast<double>(turn) / notch), 0.25, 16.0);
        const QPointF fixedPoint = event->position() - QRectF(rect()).center();
        pan_ = fixedPoint + (pan_ - fixedPoint) * zoom_ / before;
        return update();
    }
    // A touchpad sends fractions of a notch.
    wheelRemainder_ += turn;
    const int notches = wheelRemainder_ / notch;
    wheelRemainder_ %= notch;
    ViewState& view = model_.session.view;
    const bool inTime = event->modifiers().testFlag(Qt::ShiftModifier);
    view.showFrame(view.slice() - (inTime ? 0 : notches), view.phase() - (inTime ? notches : 0));
}

void ViewPane::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Escape) return event->ignore();
    abandonDrag();
    ruler_.reset();
    update();
}

}  // namespace myofield::ui
