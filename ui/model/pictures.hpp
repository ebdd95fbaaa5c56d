#pragma once

#include <QColor>
#include <QImage>

#include "core/base/image.hpp"
#include "core/base/outlines.hpp"

namespace myofield::ui {

/// The range of values that runs from black to white.
struct DisplayWindow {
    double level = 0.5;
    double width = 1;
    bool inverted = false;
    bool operator==(const DisplayWindow&) const = default;
};

/// A window that leaves out the darkest and brightest few pixels.
DisplayWindow automaticWindow(std::span<const float> values, bool inverted = false);
QImage greyPicture(ImageView<const float> image, DisplayWindow window);
/// `colour`, as opaque as `opacity` times the field, which runs from 0 to 1.
QImage tintedPicture(ImageView<const float> field, const QColor& colour, double opacity);

enum class ColourMap {
    Sequential,  ///< dark blue to yellow
    Diverging,   ///< blue through pale grey to red
};
/// `share` is clamped to between 0 and 1.
QColor mapColour(ColourMap map, double share);

}  // namespace myofield::ui
