#include "ui/widgets/canvas/canvas.hpp"

#include <QMouseEvent>

#include "ui/model/workspace.hpp"
#include "ui/widgets/canvas/annotations.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {

Canvas::Canvas(Session& session, QWidget* parent) : QWidget(parent), session_(session) {
    setObjectName("Canvas");
    setMouseTracking(true);
    setFocusPolicy(Qt::WheelFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setMinimumSize(160, 120);

    const auto repaint = [this] { update(); };
    const auto startOver = [this] { abandonGesture(); };
    connect(&session.document, &Document::edited, this, repaint);
    connect(&session.document, &Document::solverStackChanged, this, repaint);
    connect(&session.view, &ViewState::displayChanged, this, repaint);
    connect(&session.jobs, &JobRunner::frameShown, this, repaint);
    connect(&session.jobs, &JobRunner::stateChanged, this, repaint);
    connect(&session, &Session::repaintNeeded, this, repaint);
    connect(&session, &Session::repaintUrgent, this, [this] { QWidget::repaint(); });
    connect(&session, &Session::workspaceChanged, this, repaint);
    connect(&session.document, &Document::stackChanged, this, startOver);
    connect(&session.view, &ViewState::frameChanged, this, startOver);
    connect(&session, &Session::toolChanged, this, startOver);
    abandonGesture();
}

void Canvas::abandonGesture() {
    if (drag_ == Drag::Tool) drag_ = Drag::None;
    Tool* tool = session_.tool();
    if (tool != nullptr) tool->abandon();
    setCursor(tool != nullptr ? tool->info().cursor : Qt::OpenHandCursor);
    update();
}

QTransform Canvas::toScreen() const {
    const Stack& stack = *session_.document.stack();
    const Spacing spacing = stack.geometry.spacing;
    const double unitsPerMm =
        session_.view.zoom() * std::min(width() / (stack.pixels.columns() * spacing.x),
                                        height() / (stack.pixels.rows() * spacing.y));
    return QTransform::fromTranslate(width() / 2.0, height() / 2.0)
        .scale(unitsPerMm * spacing.x, unitsPerMm * spacing.y)
        .translate(-session_.view.centre().x, -session_.view.centre().y);
}

Pointer Canvas::pointerAt(QPointF position, Qt::KeyboardModifiers modifiers) const {
    constexpr double reachUnits = 9;
    const QTransform transform = toScreen();
    const QPointF at = transform.inverted().map(position);
    return {{at.x(), at.y()},
            session_.view.slice(),
            session_.view.phase(),
            modifiers,
            reachUnits / transform.m11() * session_.document.stack()->geometry.spacing.x};
}

void Canvas::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colours::backdrop);
    if (!session_.document.isOpen()) return;
    painter.setRenderHint(QPainter::Antialiasing);
    const ViewState& view = session_.view;
    const Scene scene{painter, *session_.document.stack(), view.slice(), view.phase(), toScreen(),
                      rect()};
    const auto layer = [&](const auto& paint) {
        painter.save();
        paint();
        painter.restore();
    };

    scene.drawPicture(greyPicture(view.picture(), view.window()));
    if (Workspace* workspace = session_.workspace()) {
        layer([&] { workspace->paintImage(scene); });
        if (view.overlaysShown()) layer([&] { workspace->paintOverlay(scene); });
    }
    if (const Tool* tool = session_.tool()) {
        layer([&] { tool->paint(scene); });
        if (tool->info().usesBrush && hovered_) {
            const double radius = view.brushRadiusMm() * scene.unitsPerMm();
            painter.setPen(QPen(colours::text, 1));
            painter.drawEllipse(lastPosition_, radius, radius);
        }
    }
    paintAnnotations(scene, session_,
                     hovered_ ? std::optional(pointerAt(lastPosition_, {}).at) : std::nullopt);
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    if (!session_.document.isOpen() || drag_ != Drag::None) return;
    lastPosition_ = event->position();
    if (event->button() == Qt::RightButton) {
        drag_ = Drag::Window;
    } else if (event->button() != Qt::LeftButton || session_.tool() == nullptr) {
        drag_ = Drag::Pan;
    } else {
        session_.view.setPlaying(false);
        session_.view.setOverlaysShown(true);
        drag_ = Drag::Tool;
        useTool(&Tool::press, *event);
    }
    dragButton_ = event->button();
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    if (!session_.document.isOpen()) return;
    const QPointF moved = event->position() - std::exchange(lastPosition_, event->position());
    hovered_ = true;
    ViewState& view = session_.view;
    if (drag_ == Drag::Pan) {
        const QTransform transform = toScreen();
        view.lookAt({view.centre().x - moved.x() / transform.m11(),
                     view.centre().y - moved.y() / transform.m22()},
                    view.zoom());
    } else if (drag_ == Drag::Window) {
        constexpr double unitsPerWidth = 300;
        DisplayWindow window = view.window();
        window.level += moved.y() / unitsPerWidth * window.width;
        window.width *= std::exp(moved.x() / unitsPerWidth);
        view.setWindow(window);
    } else {
        useTool(drag_ == Drag::Tool ? &Tool::drag : &Tool::hover, *event);
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != dragButton_) return;
    if (std::exchange(drag_, Drag::None) == Drag::Tool) useTool(&Tool::release, *event);
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
    // Two quick dabs of a brush are two strokes, but a double click is not two seeds.
    const Tool* tool = session_.tool();
    const bool finishes =
        event->button() == Qt::LeftButton && tool != nullptr && !tool->info().usesBrush;
    finishes ? finishGesture() : mousePressEvent(event);
}

void Canvas::useTool(void (Tool::*action)(const Pointer&), const QMouseEvent& event) {
    if (Tool* tool = session_.tool()) {
        session_.attempt([&] { (tool->*action)(pointerAt(event.position(), event.modifiers())); });
    }
    update();
}

void Canvas::finishGesture() {
    if (Tool* tool = session_.tool()) session_.attempt([&] { tool->finish(); });
    update();
}

void Canvas::zoomAbout(QPointF position, double factor) {
    ViewState& view = session_.view;
    const ImagePoint fixed = pointerAt(position, {}).at;
    const double before = view.zoom();
    view.lookAt(view.centre(), before * factor);
    const double shrink = before / view.zoom();
    view.lookAt({fixed.x + (view.centre().x - fixed.x) * shrink,
                 fixed.y + (view.centre().y - fixed.y) * shrink},
                view.zoom());
}

void Canvas::wheelEvent(QWheelEvent* event) {
    if (!session_.document.isOpen()) return;
    constexpr int notch = QWheelEvent::DefaultDeltasPerStep;
    const int turn = event->angleDelta().y();
    if (event->modifiers() & Qt::ControlModifier) {
        return zoomAbout(event->position(), std::pow(1.2, static_cast<double>(turn) / notch));
    }
    // A touchpad sends fractions of a notch.
    wheelRemainder_ += turn;
    const int notches = wheelRemainder_ / notch;
    wheelRemainder_ %= notch;
    ViewState& view = session_.view;
    if (event->modifiers() & Qt::ShiftModifier) {
        view.showFrame(view.slice(), view.phase() - notches);
    } else {
        view.showFrame(view.slice() - notches, view.phase());
    }
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) return abandonGesture();
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) return finishGesture();
    event->ignore();
}

void Canvas::leaveEvent(QEvent*) {
    hovered_ = false;
    update();
}

}  // namespace myofield::ui
