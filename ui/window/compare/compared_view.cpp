#include "ui/window/compare/compared_view.hpp"

#include "core/base/masks.hpp"
#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

void drawDotted(const Scene& scene, MaskView labels) {
    const Mask blank(labels.columns, labels.rows);
    for (const LabelInfo& info : labelTable) {
        // The wall is drawn as its outer contour.
        const Mask inside = info.label == LvMyocardium ? withStructure(blank, Structure::Lv, labels)
                                                       : maskOfLabel(labels, info.label);
        scene.drawContours(fairOutlines(inside), labelColour(info.label).lighter(130), 0,
                           Qt::DotLine);
    }
}

}  // namespace

ComparedView::ComparedView(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setMinimumSize(240, 240);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void ComparedView::setContents(Contents contents) {
    contents_ = std::move(contents);
    update();
}

void ComparedView::showFrame(int slice, int phase, const QString& caption) {
    slice_ = slice;
    phase_ = phase;
    caption_ = caption;
    update();
}

void ComparedView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colours::backdrop);
    if (!contents_.stack) return;
    painter.setRenderHint(QPainter::Antialiasing);
    const Stack& stack = *contents_.stack;
    const QRectF& heart = contents_.heartMm;
    constexpr double withMargin = 1.2;
    const double unitsPerMm =
        std::min(width() / heart.width(), height() / heart.height()) / withMargin;
    const QTransform toScreen = QTransform::fromTranslate(width() / 2.0, height() / 2.0)
                                    .scale(unitsPerMm, unitsPerMm)
                                    .translate(-heart.center().x(), -heart.center().y())
                                    .scale(stack.geometry.spacing.x, stack.geometry.spacing.y);
    const Scene scene{painter, stack, slice_, phase_, toScreen, rect()};
    scene.drawPicture(greyPicture(stack.pixels.frame(slice_, phase_), contents_.window));
    if (contents_.other) drawDotted(scene, contents_.other->frame(slice_, phase_));
    scene.drawLabels(contents_.own->frame(slice_, phase_));
    scene.drawText({10, 8}, Qt::AlignLeft | Qt::AlignTop, caption_);
}

QRectF labelledAreaMm(const LabelVolume& labels, Spacing spacing) {
    QRect covered;
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const Region own = boundingRegion(labels.frame(slice, phase));
            covered |= QRect(own.x, own.y, own.columns, own.rows);
        }
    }
    if (covered.isEmpty()) covered = {0, 0, labels.columns(), labels.rows()};
    return QTransform::fromScale(spacing.x, spacing.y).mapRect(QRectF(covered));
}

}  // namespace myofield::ui
