#pragma once

#include <QWidget>

#include "core/base/stack.hpp"
#include "ui/model/pictures.hpp"

namespace myofield::ui {

/// One side of a comparison: a frame around the heart, with that side's contours, and dotted under
/// them the other reader's.
class ComparedView : public QWidget {
public:
    struct Contents {
        std::shared_ptr<const Stack> stack;
        std::shared_ptr<const LabelVolume> own;
        std::shared_ptr<const LabelVolume> other;  ///< null for another visit
        QRectF heartMm;                            ///< what must be in sight
        DisplayWindow window;
    };

    explicit ComparedView(const QString& name);

    void setContents(Contents contents);
    void showFrame(int slice, int phase, const QString& caption);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Contents contents_;
    int slice_ = 0;
    int phase_ = 0;
    QString caption_;
};

/// What the labels cover in any frame, in millimetres from the first pixel.
QRectF labelledAreaMm(const LabelVolume& labels, Spacing spacing);

}  // namespace myofield::ui
