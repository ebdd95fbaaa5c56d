#pragma once

#include <QColor>
#include <QIcon>

#include "core/base/structures.hpp"

namespace myofield::ui {

constexpr QColor labelColour(Label label) {
    const auto& colour = infoOf(label).colour;
    return {colour[0], colour[1], colour[2]};
}

namespace colours {
inline constexpr QColor backdrop(0x07, 0x09, 0x0c);  ///< behind images
inline constexpr QColor panel(0x15, 0x19, 0x1f);
inline constexpr QColor raised(0x22, 0x28, 0x31);
inline constexpr QColor line(0x2e, 0x36, 0x42);
inline constexpr QColor text(0xe3, 0xe8, 0xef);
inline constexpr QColor muted(0x93, 0x9e, 0xae);
inline constexpr QColor accent(0x4c, 0xb3, 0xff);
inline constexpr QColor warning(0xff, 0xb4, 0x43);
inline constexpr QColor lv = labelColour(LvCavity);
inline constexpr QColor myocardium = labelColour(LvMyocardium);
inline constexpr QColor rv = labelColour(RvCavity);
}  // namespace colours

/// Gives the whole application its dark look.
void applyTheme();

/// resources/icons/NAME.svg, with `colour` for its currentColor.
QIcon icon(const QString& name, const QColor& colour = colours::text);

}  // namespace myofield::ui
