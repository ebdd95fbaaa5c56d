#pragma once

#include <QWidget>

namespace myofield::ui {

/// The model's terms and the licences of the libraries, from docs/licences.md.
void showAbout(QWidget& window);

}  // namespace myofield::ui
