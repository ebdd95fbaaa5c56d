#include "ui/workspaces/filters/split_view.hpp"

#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

QRectF visibleImage(const Scene& scene) {
    const QRectF image(-0.5, -0.5, scene.stack.pixels.columns(), scene.stack.pixels.rows());
    return scene.toScreen.mapRect(image) & scene.viewport;
}

}  // namespace

SplitView::SplitView()
    : Tool({"Split", "split", "S", "Drag to move the line between before and after",
            Qt::SplitHCursor}) {}

double SplitView::lineX(const Scene& scene) const {
    const QRectF image = visibleImage(scene);
    return std::round(
        column_ ? std::clamp(scene.at(ImagePoint{*column_, 0}).x(), image.left(), image.right())
                : image.center().x());
}

void SplitView::paintPictures(const Scene& scene, const QImage& before, const QImage& after) const {
    scene.drawPicture(before);
    QRectF right = scene.viewport;
    right.setLeft(lineX(scene));
    scene.painter.setClipRect(right);
    scene.drawPicture(after);
}

void SplitView::paintLine(const Scene& scene) const {
    const QRectF image = visibleImage(scene);
    const double x = lineX(scene);
    scene.painter.setPen(QPen(colours::accent, 2));
    scene.painter.drawLine(QPointF(x, image.top()), QPointF(x, image.bottom()));
    // The handle sits below the heart, and clear of the corner texts.
    const QPointF handle(x, image.top() + 0.85 * image.height());
    scene.painter.setBrush(colours::panel);
    scene.painter.drawEllipse(handle, 7, 7);
    scene.drawText(handle - QPointF(14, 0), Qt::AlignRight | Qt::AlignVCenter, "Before");
    scene.drawText(handle + QPointF(14, 0), Qt::AlignLeft | Qt::AlignVCenter, "After");
}

}  // namespace myofield::ui
