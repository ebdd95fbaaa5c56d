#pragma once

#include <QAbstractScrollArea>

#include "ui/workspaces/reading/reading_model.hpp"

namespace myofield::ui {

/// Every slice and phase around the heart, with its labels and flags. A click shows that frame.
class ContactSheet : public QAbstractScrollArea {
public:
    explicit ContactSheet(ReadingModel& model);

    /// In the viewport.
    QRect cellOf(analysis::FrameIndex frame) const;

protected:
    bool viewportEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent*) override { redraw(); }
    void scrollContentsBy(int, int) override { redraw(); }
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    /// Frames run along the rows, by slice or by phase, whichever makes them larger. Where they
    /// would be tiny and leave the width unused, they fill it and scroll.
    struct Grid {
        bool slicesAcross = true;
        bool wrapped = false;  ///< a single slice or phase, in several rows
        int columns = 1;
        int rows = 1;
        int pitch = 1;
    };

    /// A cell's picture, and what it was made from.
    struct Miniature {
        QImage picture;
        std::size_t labels = 0;  ///< their hash
        Region region;
        DisplayWindow window;
    };

    const QImage& miniatureOf(analysis::FrameIndex frame, int side) const;
    void redraw();
    void followFrame();
    Grid grid() const;
    QRect cellOf(analysis::FrameIndex frame, const Grid& layout) const;
    std::optional<analysis::FrameIndex> frameAt(QPoint point) const;
    void paintCells(QPainter& painter, const Grid& layout) const;
    void paintHeaders(QPainter& painter, const Grid& layout) const;

    ReadingModel& model_;
    QPixmap cells_;  ///< null when stale
    DisplayWindow window_;
    mutable std::vector<Miniature> miniatures_;  ///< so that a correction redraws only its own
};

}  // namespace myofield::ui
