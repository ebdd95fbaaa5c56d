#pragma once

#include <QAbstractScrollArea>

#include "ui/workspaces/reading/reading_model.hpp"

namespace myofield::ui {

/// The slices around the heart with their labels and flags: at ED and ES in large tiles, or in
/// every phase. A click shows that frame.
class ContactSheet : public QAbstractScrollArea {
public:
    explicit ContactSheet(ReadingModel& model);

    /// Until there are an ED and an ES, every phase is shown anyway.
    void showAllPhases(bool all);
    /// In the viewport; null for a phase that is not shown.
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
        bool paired = false;  ///< ED above ES, in as many pairs of rows as make the tiles largest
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
    bool allPhases_ = false;
    QPixmap cells_;  ///< null when stale
    DisplayWindow window_;
    mutable std::vector<Miniature> miniatures_;  ///< so that a correction redraws only its own
};

}  // namespace myofield::ui
