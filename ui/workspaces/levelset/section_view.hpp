#pragma once

#include "ui/workspaces/levelset/voxel_colours.hpp"
#include "ui/workspaces/segment/method_extension.hpp"

namespace myofield::ui {

VoxelColours voxelColoursOf(SegmentHost& host);

/// Dashed lines across `within` that leave a gap around `centre`.
void paintCrosshair(QPainter& painter, const QRectF& within, QPointF centre);

/// A cut through all slices, along the cursor's row or column. A click moves the cursor and the
/// slice on show, and the wheel moves the cut.
class SectionView : public QWidget {
public:
    enum class Along { Row, Column };

    /// The views share `cursor`. Whoever changes it emits Session::repaintNeeded.
    SectionView(SegmentHost& host, PixelIndex& cursor, Along along);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    int& across() const { return along_ == Along::Row ? cursor_.x : cursor_.y; }
    int& depth() const { return along_ == Along::Row ? cursor_.y : cursor_.x; }
    /// The cut in voxels; its top row is the last slice.
    QSize cutSize() const;
    /// From the cut's voxels to the widget, true to the spacing.
    QTransform toScreen() const;

    SegmentHost& host_;
    PixelIndex& cursor_;
    Along along_;
    int wheelRemainder_ = 0;
};

}  // namespace myofield::ui
