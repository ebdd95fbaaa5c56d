#pragma once

#include <QImage>

#include <optional>

#include "ui/model/tool.hpp"

namespace myofield::ui {

/// Shows one picture to the left of a line and another to its right; the left button moves the
/// line.
class SplitView final : public Tool {
public:
    SplitView();

    void press(const Pointer& pointer) override { column_ = pointer.at.x; }
    void drag(const Pointer& pointer) override { column_ = pointer.at.x; }
    void centre() { column_.reset(); }

    void paintPictures(const Scene& scene, const QImage& before, const QImage& after) const;
    void paintLine(const Scene& scene) const;

private:
    /// On the screen, within both the image and the view.
    double lineX(const Scene& scene) const;

    std::optional<double> column_;
};

}  // namespace myofield::ui
