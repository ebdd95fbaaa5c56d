#include "ui/workspaces/shape/shape_gallery.hpp"

#include <QPainter>
#include <QPainterPath>

#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

constexpr int tileSide = 41;
constexpr int cellSide = tileSide + 6;
constexpr int tilesInRow = 6;

QPixmap shapeTile(const shape::Shape& shape, double reach, double strength) {
    constexpr int sharpness = 2;
    const double zoom = (tileSide / 2.0 - 1.5) / reach;
    QPainterPath path;
    for (const Contour& outline : shape.outlines) {
        QPolygonF polygon;
        for (const ImagePoint point : outline) polygon << zoom * QPointF(point.x, point.y);
        path.addPolygon(polygon);
        path.closeSubpath();
    }
    QPixmap tile(QSize(tileSide, tileSide) * sharpness);
    tile.setDevicePixelRatio(sharpness);
    tile.fill(Qt::transparent);
    QColor fill = colours::myocardium;
    fill.setAlphaF(static_cast<float>(0.1 + 0.8 * strength));
    QPainter painter(&tile);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(tileSide / 2.0, tileSide / 2.0);
    painter.setPen(QPen(colours::myocardium, 1));
    painter.setBrush(fill);
    painter.drawPath(path);
    return tile;
}

}  // namespace

ShapeGallery::ShapeGallery() {
    setObjectName("Gallery");
    setViewMode(IconMode);
    setMovement(Static);
    setResizeMode(Adjust);
    setSelectionMode(ExtendedSelection);
    setIconSize({tileSide, tileSide});
    setGridSize({cellSide, cellSide});
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ShapeGallery::showShapes(const shape::Library& library, const std::vector<double>& weights) {
    setVisible(!library.empty());
    if (library == library_ && weights == weights_) return;
    library_ = library;
    weights_ = weights;
    double reach = 0;
    for (const shape::Shape& shape : library.shapes()) reach = std::max(reach, shape.reach());
    const bool weighted = !weights.empty() && std::ssize(weights) == library.size();
    const double heaviest = weighted ? *std::max_element(weights.begin(), weights.end()) : 1;
    clear();
    for (int i = 0; i < library.size(); ++i) {
        const shape::Shape& shape = library.shapes()[i];
        QString about = qt(shape.name);
        if (weighted) about += QString(": %1% of the fit").arg(qRound(100 * weights[i]));
        auto* tile = new QListWidgetItem(
            shapeTile(shape, reach, weighted ? weights[i] / heaviest : 0.1), {}, this);
        tile->setSizeHint({cellSide - 2, cellSide - 2});
        tile->setToolTip(plainTip(about));
        tile->setData(Qt::AccessibleTextRole, about);
    }
    const int rows = (library.size() + tilesInRow - 1) / tilesInRow;
    setFixedHeight(std::min(rows, 4) * cellSide + 4);
}

std::vector<int> ShapeGallery::chosen() const {
    std::vector<int> indices;
    for (int i = 0; i < count(); ++i) {
        if (item(i)->isSelected()) indices.push_back(i);
    }
    return indices;
}

}  // namespace myofield::ui
