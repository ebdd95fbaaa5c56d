#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

inline constexpr const char* disclaimer = "Research software. Not a medical device.";

Prompts dialogPrompts(QWidget& window);

}  // namespace myofield::ui
